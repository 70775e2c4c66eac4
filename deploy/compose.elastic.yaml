# Any number of workers that share PostgreSQL, on one machine. See docs/reference/deploying.md.
name: snipgate

services:
  worker:
    extends: {file: compose.yaml, service: snipgate-0}
    scale: ${SNIPGATE_WORKERS:-2}
    environment:
      SNIPGATE_STORE: postgresql://snipgate:${SNIPGATE_STORE_PASSWORD:?set it in deploy/.env}@store/snipgate
    # The state folder holds only a lock file.
    volumes: !override []
    tmpfs: ["/var/lib/snipgate:size=1m,mode=1777"]
    networks: !override [workers]
    depends_on:
      store: {condition: service_healthy}

  # Only one container can have the published port.
  balancer:
    extends: {file: compose.yaml, service: router}
    configs: !override
      - {source: balancer, target: /etc/router/nginx.conf}
    extra_hosts: !override []
    networks: !override [callers, workers]
    # So that it stops first, and their last answers still pass.
    depends_on: [worker]

  store:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: snipgate
      POSTGRES_PASSWORD: ${SNIPGATE_STORE_PASSWORD:?set it in deploy/.env}
    volumes: ["store:/var/lib/postgresql/data"]
    networks: [workers]
    healthcheck:
      # Over TCP, on which the server does not listen while the database is being made.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=snipgate]
      interval: 5s
      start_period: 60s

networks:
  callers: {}
  workers: {internal: true}

volumes:
  store: {}

configs:
  worker: {file: worker/serve.toml}
  balancer: {file: router/balancer.conf}

secrets:
  agent:
    file: ${SNIPGATE_TOKENS:-./tokens}/agent
  approver:
    file: ${SNIPGATE_TOKENS:-./tokens}/approver
  monitor:
    file: ${SNIPGATE_TOKENS:-./tokens}/monitor
