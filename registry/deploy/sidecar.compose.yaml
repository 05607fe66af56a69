# From the top of your project: docker compose --file sidecar.compose.yaml up
# Build the image `voicemd` first; the Dockerfile beside this file says how.
services:
  voice:
    image: voicemd
    command: [serve, --host=0.0.0.0, --start=/contracts, --no-global]
    # A folder, not one file: an editor replaces a file, and its mount would keep the old one.
    volumes: ["./contracts:/contracts:ro"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:8765/health"]
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
    # No port is published: it has no token, so only the other services should reach it.

  agent:
    image: ${AGENT_IMAGE:?name your application's image}
    environment:
      VOICEMD_URL: http://voice:8765
    depends_on:
      voice: {condition: service_healthy}
