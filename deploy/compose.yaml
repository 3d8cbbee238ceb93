# Untested: no container engine was at hand. See docs/install.md.

name: casebook

services:
  casebook:
    build: {context: .., dockerfile: deploy/Dockerfile}
    # Reaps the browser's processes.
    init: true
    restart: unless-stopped
    stop_grace_period: 2m
    shm_size: 1gb
    ports: ["127.0.0.1:8080:8080"]
    environment:
      DATABASE_URL: postgres://casebook:${POSTGRES_PASSWORD:?choose one of letters and digits}@postgres/casebook
      CASEBOOK_PUBLIC_URL: ${CASEBOOK_PUBLIC_URL:-http://127.0.0.1:8080}
      CASEBOOK_BROWSER_SANDBOX: ${CASEBOOK_BROWSER_SANDBOX:-on}
    volumes:
      - ${CASES:-../cases}:/cases
      - data:/data
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: casebook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one of letters and digits}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, casebook]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
