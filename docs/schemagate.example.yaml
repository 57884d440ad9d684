# Which sources exist, how often each is pulled, what it covers, and whom to call.
#
#   schemagate config check schemagate.yaml     lists every mistake, or prints the plan
#   schemagate serve --config schemagate.yaml   applies it, and again at each SIGHUP
#
# A secret is never written here: {env: NAME} reads a variable, and {file: PATH} a file.
# Every key is described in configuration.md.

# Keys that start with x- are ignored, which makes room for settings that several sources share.
x-production: &production
  engine: postgresql
  host: db.internal.example.com
  user: schemagate
  password: {env: SHOP_PASSWORD}

tenants:
  - slug: acme
    name: Acme Corporation

    # What connections made through the API with this tenant's keys may reach.
    # Those in this file may reach any address.
    allowedNetworks: [10.20.0.0/16]

    connections:
      - name: shop
        <<: *production
        database: shop
        owner: orders-team@example.com
        exclude: ["*_tmp", "audit.*"] # a pattern that starts with * needs quotes
        aliases: [shop-db:5432] # other names by which jobs and BI tools know this server
        pull: hourly

      - name: warehouse
        <<: *production
        database: warehouse
        owner: analytics@example.com
        include: ["analytics.*"]
        pull:
          schedule: "30 2 * * *"
          timezone: Europe/Lisbon
          window: 01:00-05:00 # off-peak hours, which retries keep to as well
          after: [shop] # waits for that pull to end
          maxAge: 36h # older than this, it raises STALE_SNAPSHOT

      # Without pull, a source is pulled daily.
      - name: profiles
        engine: mongodb
        host: mongo.internal.example.com
        database: profiles
        user: schemagate
        password: {env: PROFILES_PASSWORD}
        owner: identity@example.com

      # This one is read only when someone asks. A relative path starts at this file's folder.
      - name: prototype
        engine: sqlite
        database: data/prototype.db
        pull: never

    # Owners and tags by pattern. The last owner that matches wins, and an annotation wins over all.
    assign:
      - tables: ["billing.*", "invoice*"]
        connections: shop
        owner: finance@example.com
        tags: [money]
      - fields: ["*email*", "*phone*"]
        except: "*_verified"
        tags: [personal data]
      - accounts: checkout_* # the statements that these database accounts run
        owner: orders-team@example.com

    biSources:
      - name: superset
        tool: superset
        url: https://superset.example.com
        user: schemagate
        secret: {env: SUPERSET_PASSWORD}
        owner: analytics@example.com

    # Senders of OpenLineage events that should be missed when they fall silent.
    producers:
      - namespace: airflow-production
        owner: platform@example.com
        maxSilence: 6h
        threshold: 5% # of runs that may go missing
        count: # asks the scheduler's own database how many runs there were
          airflow: true
          schedule: hourly
          engine: postgresql
          host: airflow-db.internal.example.com
          database: airflow
          user: run_counter
          password: {env: AIRFLOW_PASSWORD}

    # Each hears once when an alert opens, and once when it clears.
    webhooks:
      - name: slack
        url: {env: SLACK_WEBHOOK_URL}
