# Codraft for a team. No secret has a default, and each role holds only its own. docs/operations.md says how to write
# .env, and how to turn on the three-node cluster.
name: codraft

x-confined: &confined
  user: "10001:10001"
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-codraft: &codraft
  <<: *confined
  build: .
  init: true

x-role: &role
  <<: *codraft
  restart: unless-stopped
  # A role waits for NATS by itself, so this is only to start NATS along with it.
  depends_on: [nats]

x-checks: &checks
  interval: 10s
  timeout: 5s
  start_period: 60s

x-ready: &ready "import sys, urllib.request; urllib.request.urlopen(sys.argv[1], timeout=4)"

x-reach: &reach
  CODRAFT_NATS: ${CODRAFT_NATS:-nats://nats:4222}
  CODRAFT_REPLICAS: ${CODRAFT_REPLICAS:-1}
  CODRAFT_STORE_LIMIT: ${CODRAFT_STORE_LIMIT:-0}
  CODRAFT_LOG_LEVEL: ${CODRAFT_LOG_LEVEL:-info}

# Writes a node's configuration, with each role's rights, and exits.
x-nats-config: &nats-config
  <<: *codraft
  network_mode: none
  environment:
    CODRAFT_NATS_PASSWORD_BROKER: ${CODRAFT_NATS_PASSWORD_BROKER:?see docs/operations.md}
    CODRAFT_NATS_PASSWORD_REPLIER: ${CODRAFT_NATS_PASSWORD_REPLIER:?see docs/operations.md}
    CODRAFT_NATS_PASSWORD_DASHBOARD: ${CODRAFT_NATS_PASSWORD_DASHBOARD:?see docs/operations.md}
    CODRAFT_NATS_PASSWORD_RELAY: ${CODRAFT_NATS_PASSWORD_RELAY:?see docs/operations.md}
    CODRAFT_NATS_PASSWORD_GATEWAY: ${CODRAFT_NATS_PASSWORD_GATEWAY:?see docs/operations.md}
    CODRAFT_NATS_PASSWORD_OPERATOR: ${CODRAFT_NATS_PASSWORD_OPERATOR:?see docs/operations.md}
    CODRAFT_NATS_PASSWORD_CLUSTER: ${CODRAFT_NATS_PASSWORD_CLUSTER:-}
    CODRAFT_NATS_PASSWORD_ERASER: ${CODRAFT_NATS_PASSWORD_ERASER:-}
    CODRAFT_NATS_CLUSTER: ${CODRAFT_NATS_CLUSTER:-}

x-nats: &nats
  <<: *confined
  image: nats:${NATS_VERSION:-2.15.1}-alpine
  command: [nats-server, --config, /var/lib/codraft/nats.conf]
  restart: unless-stopped
  healthcheck:
    <<: *checks
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]

services:
  broker:
    <<: *role
    image: &broker-image ${COMPOSE_PROJECT_NAME:-codraft}-broker
    command: [broker, --host, 0.0.0.0, --status-port, "8472"]
    environment:
      <<: *reach
      CODRAFT_NATS_PASSWORD_BROKER: ${CODRAFT_NATS_PASSWORD_BROKER:?see docs/operations.md}
      CODRAFT_NATS_PASSWORD_REPLIER: ${CODRAFT_NATS_PASSWORD_REPLIER:?see docs/operations.md}
      # Optional. Without it no role can erase, and only the operator service can. See docs/erasing.md.
      CODRAFT_NATS_PASSWORD_ERASER: ${CODRAFT_NATS_PASSWORD_ERASER:-}
      CODRAFT_ERASE_AFTER: ${CODRAFT_ERASE_AFTER:-}
      CODRAFT_RETIRE_AFTER: ${CODRAFT_RETIRE_AFTER:-}
      CODRAFT_MCP_URL: http://gateway:8471/mcp
      CODRAFT_ALLOWED_HOSTS: broker
      CODRAFT_PROVIDERS: ${CODRAFT_PROVIDERS:-offline}
      # For the provider `api`. Add its vendors' variables in docker-compose.override.yml.
      CODRAFT_MODELS: ${CODRAFT_MODELS:-}
      CODRAFT_OPENAI_BASE_URL: ${CODRAFT_OPENAI_BASE_URL:-}
      CODRAFT_OPENAI_API_KEY: ${CODRAFT_OPENAI_API_KEY:-}
      CODRAFT_OPENAI_MODELS: ${CODRAFT_OPENAI_MODELS:-}
      # Where the reader keeps its model, if CODRAFT_PROVIDERS names it.
      XDG_CACHE_HOME: /var/lib/codraft
      CODRAFT_CHECKPOINTS: /var/lib/checkpoints
    # The signed checkpoints and their key. No NATS node can reach this volume.
    volumes: ["models:/var/lib/codraft", "checkpoints:/var/lib/checkpoints"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, *ready, "http://127.0.0.1:8472/readyz"]

  dashboard:
    <<: *role
    command: [dashboard, --host, 0.0.0.0, --port, "8470"]
    ports: ["127.0.0.1:8470:8470"]
    environment:
      <<: *reach
      CODRAFT_NATS_PASSWORD_DASHBOARD: ${CODRAFT_NATS_PASSWORD_DASHBOARD:?see docs/operations.md}
      CODRAFT_NATS_PASSWORD_RELAY: ${CODRAFT_NATS_PASSWORD_RELAY:?see docs/operations.md}
      CODRAFT_TOKEN_SECRET: ${CODRAFT_TOKEN_SECRET:?see docs/operations.md}
      CODRAFT_PUBLIC_URL: ${CODRAFT_PUBLIC_URL:-http://127.0.0.1:8470}
      CODRAFT_MCP_URL: ${CODRAFT_MCP_URL:-http://127.0.0.1:8471/mcp}
      CODRAFT_ALLOWED_HOSTS: dashboard
      CODRAFT_ALLOWED_ORIGINS: ${CODRAFT_ALLOWED_ORIGINS:-}
      CODRAFT_EMBED_SECRET: ${CODRAFT_EMBED_SECRET:-}
      CODRAFT_OIDC_ISSUER: ${CODRAFT_OIDC_ISSUER:-}
      CODRAFT_OIDC_CLIENT_ID: ${CODRAFT_OIDC_CLIENT_ID:-}
      CODRAFT_OIDC_CLIENT_SECRET: ${CODRAFT_OIDC_CLIENT_SECRET:-}
      CODRAFT_OIDC_OPERATORS: ${CODRAFT_OIDC_OPERATORS:-}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, *ready, "http://127.0.0.1:8470/readyz"]

  gateway:
    <<: *role
    command: [gateway, --host, 0.0.0.0, --mcp-port, "8471"]
    ports: ["127.0.0.1:8471:8471"]
    environment:
      <<: *reach
      CODRAFT_NATS_PASSWORD_GATEWAY: ${CODRAFT_NATS_PASSWORD_GATEWAY:?see docs/operations.md}
      CODRAFT_MCP_URL: ${CODRAFT_MCP_URL:-http://127.0.0.1:8471/mcp}
      CODRAFT_ALLOWED_HOSTS: gateway
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, *ready, "http://127.0.0.1:8471/readyz"]

  # Any other command: docker compose run --rm operator doctor
  operator:
    <<: *confined
    # Its profile keeps it out of `up --build`, so an image of its own would stay at the release that first ran it.
    image: *broker-image
    pull_policy: never
    init: true
    profiles: [operator]
    command: [doctor]
    environment:
      <<: *reach
      CODRAFT_NATS_PASSWORD_OPERATOR: ${CODRAFT_NATS_PASSWORD_OPERATOR:?see docs/operations.md}
      CODRAFT_TOKEN_SECRET: ${CODRAFT_TOKEN_SECRET:?see docs/operations.md}
      CODRAFT_PUBLIC_URL: ${CODRAFT_PUBLIC_URL:-http://127.0.0.1:8470}
      CODRAFT_MCP_URL: ${CODRAFT_MCP_URL:-http://127.0.0.1:8471/mcp}
      CODRAFT_PROVIDERS: none
      CODRAFT_CHECKPOINTS: /var/lib/checkpoints
    volumes: ["checkpoints:/var/lib/checkpoints:ro"]

  nats:
    <<: *nats
    volumes: ["nats:/var/lib/codraft"]
    depends_on:
      nats-config: {condition: service_completed_successfully}

  nats-config:
    <<: *nats-config
    volumes: ["nats:/var/lib/codraft"]
    command: >-
      nats-config /var/lib/codraft/nats.conf --name nats
      --store /var/lib/codraft/store --host 0.0.0.0 --monitor 127.0.0.1:8222

  nats-2:
    <<: *nats
    profiles: [cluster]
    volumes: ["nats-2:/var/lib/codraft"]
    depends_on:
      nats-2-config: {condition: service_completed_successfully}

  nats-2-config:
    <<: *nats-config
    profiles: [cluster]
    volumes: ["nats-2:/var/lib/codraft"]
    command: >-
      nats-config /var/lib/codraft/nats.conf --name nats-2
      --store /var/lib/codraft/store --host 0.0.0.0 --monitor 127.0.0.1:8222

  nats-3:
    <<: *nats
    profiles: [cluster]
    volumes: ["nats-3:/var/lib/codraft"]
    depends_on:
      nats-3-config: {condition: service_completed_successfully}

  nats-3-config:
    <<: *nats-config
    profiles: [cluster]
    volumes: ["nats-3:/var/lib/codraft"]
    command: >-
      nats-config /var/lib/codraft/nats.conf --name nats-3
      --store /var/lib/codraft/store --host 0.0.0.0 --monitor 127.0.0.1:8222

volumes:
  checkpoints:
  models:
  nats:
  nats-2:
  nats-3:
