# steadychat on PostgreSQL. docs/deployment.md says how to run it.
services:
  chat:
    build: .
    command: ["--model=${MODEL:-}"]
    environment:
      STEADYCHAT_DB: postgresql://chat@database/chat
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a long random one.}
      STEADYCHAT_TOKEN: # If it is not set, each start makes a new one.
      OPENAI_BASE_URL:
      OPENAI_API_KEY:
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["scratch:/data"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    stop_grace_period: 15s
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: chat
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a long random one.}
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, since the server that first sets up the database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=chat]
      interval: 2s
      retries: 30

volumes:
  database:
  scratch:
