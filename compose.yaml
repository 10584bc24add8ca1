# Two launchers, each with a web process and a worker, behind Caddy. See docs/deployment.md for .env.
name: samepage

x-site: &site
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  environment:
    DATABASE_URL: postgres://samepage:${POSTGRES_PASSWORD:?set it in .env}@postgres/samepage
    REDIS_URL: redis://valkey:6379/0
    SAMEPAGE_SITE_URL: https://${DOMAIN:?set it in .env}
    SAMEPAGE_SECRET_KEY: ${SECRET_KEY:?set it in .env}
    SAMEPAGE_METRICS_TOKEN: ${METRICS_TOKEN:-}
    SAMEPAGE_ALLOWED_HOSTS: site1,site2
  volumes: [models:/models]
  depends_on:
    postgres: {condition: service_healthy}
    valkey: {condition: service_healthy}

services:
  site1: *site
  site2: *site

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    # Failed statements and their details quote users' data.
    command: postgres -c max_connections=250 -c jit=off -c log_min_error_statement=panic -c log_error_verbosity=terse
    shm_size: 256mb
    environment:
      POSTGRES_USER: samepage
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U samepage
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --save, ""]
    healthcheck:
      test: valkey-cli ping
      interval: 2s
      retries: 30

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN:?set it in .env}
      UPSTREAMS: site1:8000 site2:8000
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]

volumes:
  postgres:
  models:
  certificates:
