select concat(user, '@', host) from mysql.user where is_role = 'N'
