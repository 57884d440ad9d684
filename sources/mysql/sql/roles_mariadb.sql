-- A role has no host, and everyone has the role PUBLIC.
select concat(user, '@', host), concat(role, '@') from mysql.roles_mapping
union all
select concat(user, '@', host), 'PUBLIC@' from mysql.user
