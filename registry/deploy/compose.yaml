# export POLICY_URL=https://example.com/policy.git VOICEMD_REGISTRY_TOKEN=$(openssl rand -hex 32)
# docker compose --file registry/deploy/compose.yaml up
services:
  registry:
    image: voicemd
    build:
      context: ../..
      dockerfile: registry/deploy/Dockerfile
    command:
      - registry
      - --host=0.0.0.0
      - --mirror-dir=/var/lib/voicemd
      - --repo=policy=${POLICY_URL:?set it to the repository's URL}
    environment:
      VOICEMD_REGISTRY_TOKEN: ${VOICEMD_REGISTRY_TOKEN:?make one with openssl rand -hex 32}
      # With no value here, it is passed on only if it is set.
      VOICEMD_WEBHOOK_SECRET:
    # It speaks plain HTTP: put a proxy with TLS in front before you open this to others.
    ports: ["127.0.0.1:8770:8770"]
    volumes: ["mirrors:/var/lib/voicemd"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:8770/health"]
      start_period: 40s
    # Git leaves helper processes behind, which something must reap.
    init: true
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 35s
    restart: unless-stopped

volumes:
  mirrors:
