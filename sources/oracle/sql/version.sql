SELECT 'Oracle ' || MAX(v.version_full) FROM sys.product_component_version v
