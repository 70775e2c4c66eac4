# Two workers behind the router, on one machine. See docs/reference/deploying.md.
name: snipgate

x-restricted: &restricted
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 150s

x-worker: &worker
  <<: *restricted
  image: localhost/snipgate-worker
  pull_policy: never
  command: [serve, --config, /etc/snipgate/serve.toml]
  user: "10001:10001"
  tmpfs: ["/tmp:size=1g,mode=1777"]
  mem_limit: 18g
  pids_limit: 1024
  configs:
    - {source: worker, target: /etc/snipgate/serve.toml}
  secrets:
    - {source: agent, target: /run/tokens/agent}
    - {source: approver, target: /run/tokens/approver}
    - {source: monitor, target: /run/tokens/monitor}
  healthcheck:
    test:
      - CMD
      - python3
      - -ISc
      # Without spaces, at which Podman's service for Compose would split it.
      - __import__("urllib.request").request.urlopen("http://127.0.0.1:8470/readyz")
    interval: 10s
    timeout: 5s
    start_period: 120s

# nginx looks a name up once, as it starts. So the workers' addresses are fixed, and the router
# knows them even while a worker is down.
services:
  snipgate-0:
    <<: *worker
    volumes: ["state-0:/var/lib/snipgate"]
    networks:
      workers:
        ipv4_address: ${SNIPGATE_SUBNET:-172.29.84}.10
  snipgate-1:
    <<: *worker
    volumes: ["state-1:/var/lib/snipgate"]
    networks:
      workers:
        ipv4_address: ${SNIPGATE_SUBNET:-172.29.84}.11
  router:
    <<: *restricted
    image: localhost/snipgate-router
    pull_policy: never
    user: "10002:10002"
    tmpfs: ["/tmp:size=256m,mode=1777"]
    mem_limit: 512m
    pids_limit: 16
    configs:
      - {source: router, target: /etc/router/nginx.conf}
      - {source: routes, target: /etc/router/workers.conf}
    extra_hosts:
      - snipgate-0:${SNIPGATE_SUBNET:-172.29.84}.10
      - snipgate-1:${SNIPGATE_SUBNET:-172.29.84}.11
    ports: ["${SNIPGATE_PUBLISH:-127.0.0.1:8470}:8080"]
    networks:
      callers: {}
      workers:
        ipv4_address: ${SNIPGATE_SUBNET:-172.29.84}.2

networks:
  callers: {}
  workers:
    internal: true
    ipam:
      config:
        - subnet: ${SNIPGATE_SUBNET:-172.29.84}.0/24

volumes:
  state-0: {}
  state-1: {}

configs:
  worker: {file: worker/serve.toml}
  router: {file: router/nginx.conf}
  routes: {file: router/strict.conf}

secrets:
  agent:
    file: ${SNIPGATE_TOKENS:-./tokens}/agent
  approver:
    file: ${SNIPGATE_TOKENS:-./tokens}/approver
  monitor:
    file: ${SNIPGATE_TOKENS:-./tokens}/monitor
