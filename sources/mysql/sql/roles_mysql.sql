select concat(to_user, '@', to_host), concat(from_user, '@', from_host) from mysql.role_edges
