-- A role is an account that is locked.
select concat(user, '@', host) from mysql.user where account_locked = 'N'
