# Askwire on PostgreSQL. docs/setup.md has the steps.
services:
  askwire:
    build: .
    init: true
    restart: unless-stopped
    # The server drains for up to 20 seconds.
    stop_grace_period: 25s
    environment:
      DATABASE_URL: postgres://askwire:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to random letters and digits}@postgres/askwire
      # Each is passed on only if it is set. Otherwise what `askwire setup` kept applies.
      SLACK_BOT_TOKEN:
      SLACK_APP_TOKEN:
      SLACK_SIGNING_SECRET:
      SLACK_CHANNEL:
      ASKWIRE_ADMIN_TOKEN:
      ASKWIRE_WEBHOOK_ALLOW:
      LOG_LEVEL:
    ports:
      - 127.0.0.1:8787:8787
    volumes:
      - askwire:/data
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: askwire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while the image first initialises, it runs a server that listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, askwire]
      interval: 2s
      retries: 30

volumes:
  askwire:
  postgres:
