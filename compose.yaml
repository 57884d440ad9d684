# Two replicas, on ports 8080 and 8081, over one PostgreSQL store and one Valkey.
# This file has not been run by the project's tests.
#
#   export SCHEMAGATE_OPERATOR_KEY=$(openssl rand -hex 24) STORE_PASSWORD=$(openssl rand -hex 24)
#   export SCHEMAGATE_ENCRYPTION_KEY=$(openssl rand -base64 32)   # keep it: the store needs it at every start
#   docker compose up

services:
  schemagate:
    build: .
    deploy: { replicas: 2 }
    ports: ["127.0.0.1:8080-8081:8080"]
    stop_grace_period: 60s
    environment:
      SCHEMAGATE_STORE_URL: postgres://schemagate:${STORE_PASSWORD:?}@store/schemagate
      SCHEMAGATE_CACHE_URL: redis://cache
      SCHEMAGATE_OPERATOR_KEY: ${SCHEMAGATE_OPERATOR_KEY:?}
      SCHEMAGATE_ENCRYPTION_KEY: ${SCHEMAGATE_ENCRYPTION_KEY:?}
    depends_on:
      store: { condition: service_healthy }
      cache: { condition: service_started }

  store:
    image: postgres:17
    environment:
      POSTGRES_USER: schemagate
      POSTGRES_PASSWORD: ${STORE_PASSWORD:?}
    volumes: [store:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username schemagate
      interval: 2s
      retries: 30

  cache:
    image: valkey/valkey:8
    command: [valkey-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]

volumes:
  store:
