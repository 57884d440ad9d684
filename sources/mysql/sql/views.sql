select table_name, view_definition from information_schema.views where {scope} order by table_name
