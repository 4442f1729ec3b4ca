# PostgreSQL, Pulsar, the trigger service and runners on one machine. See docs/deployment.md.
name: headrace

x-headrace: &headrace
  build: .
  # Any other HEADRACE_ setting can go in .env.
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://postgres@postgres:5432/app
    # Apart from the URL, where some characters would need escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set it in .env, for example to the output of openssl rand -hex 24}
    PULSAR_URL: pulsar://pulsar:6650
    HEADRACE_TOKEN: ${HEADRACE_TOKEN:?Set the admin token in .env, for example to the output of openssl rand -hex 24}
    HEADRACE_MODELS: ${HEADRACE_MODELS:-}
    HEADRACE_PLUGINS: ${HEADRACE_PLUGINS:-}
    HOST: 0.0.0.0
    PORT: 8080
  volumes:
    - ${PLUGINS_DIR:-./deploy/compose/plugins}:/app/plugins:ro
  depends_on:
    postgres:
      condition: service_healthy
    pulsar:
      condition: service_healthy
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  # A draining runner lets its tasks finish, and a task may take 60 s by default.
  stop_grace_period: 90s
  restart: unless-stopped

services:
  trigger:
    <<: *headrace
    command: [trigger]
    ports:
      - 127.0.0.1:${API_PORT:-8080}:8080

  runner:
    <<: *headrace
    command: [runner]
    deploy:
      replicas: ${RUNNERS:-2}

  postgres:
    image: postgres:18
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_DB: app
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql
      - ${INITDB_DIR:-./deploy/compose/initdb}:/docker-entrypoint-initdb.d:ro
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the temporary server that runs the first start's SQL listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres, --dbname=app]
      interval: 5s
      timeout: 5s
      start_period: 60s
    restart: unless-stopped

  pulsar:
    image: apachepulsar/pulsar:4.0.7
    command: [bin/pulsar, standalone, --advertised-address, pulsar, --no-functions-worker, --no-stream-storage]
    environment:
      PULSAR_MEM: -Xms512m -Xmx1g -XX:MaxDirectMemorySize=1g
    volumes:
      - pulsar:/pulsar/data
    healthcheck:
      # The ports open before the default namespace exists.
      test: [CMD-SHELL, 'curl -fsS http://127.0.0.1:8080/admin/v2/namespaces/public | grep -q public/default']
      interval: 5s
      timeout: 5s
      start_period: 120s
    restart: unless-stopped

volumes:
  postgres:
  pulsar:
