# Postgres keeps its first password, so make the secrets once, in the file that Compose reads:
# [ -e .env ] || (umask 077; printf 'POOLSMITH_ADMIN_TOKEN=%s\nPOSTGRES_PASSWORD=%s\n' $(openssl rand -hex 24) $(openssl rand -hex 24) >.env)
# docker compose up
services:
  poolsmith:
    build: .
    environment:
      POOLSMITH_ADMIN_TOKEN: ${POOLSMITH_ADMIN_TOKEN:?set it to 16 or more characters}
      POOLSMITH_DATABASE_URL: postgres://poolsmith@postgres/poolsmith
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    mem_limit: 1g
    # Open requests get 25 seconds to finish.
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: poolsmith
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
    healthcheck:
      # Over TCP, as the server that sets the database up listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, poolsmith]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

volumes:
  postgres:
