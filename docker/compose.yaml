# docker compose -f docker/compose.yaml up -d
# The sandbox needs no privilege here, but the host's kernel must have Landlock (Linux 5.13).
services:
  kilnd:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: kilnd
    ports:
      - "127.0.0.1:8640:8640"
    volumes:
      - data:/var/lib/kilnd
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    init: true
    stop_grace_period: 35s # over kilnd's drain_timeout
    restart: unless-stopped

volumes:
  data:
