# Two API nodes and three workers on one host, to try a cluster out. See docs/operations.md.
#
#   export POSTGRES_PASSWORD=... STORE_SECRET=...
#   docker compose -f docker/compose.cluster.yaml up -d
#   docker compose -f docker/compose.cluster.yaml exec api-1 kilnd token create --owner admin --scopes admin
name: kilnd-cluster

x-keys: &keys
  AWS_ACCESS_KEY_ID: kilnd
  AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:?choose a secret for the store}

x-settings: &settings
  <<: *keys
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
  KILND_DATABASE: postgres://kilnd@database/kilnd
  KILND_BLOBS: s3://kilnd
  KILND_S3_ENDPOINT: http://store:8333

x-node: &node
  image: kilnd
  build:
    context: ..
    dockerfile: docker/Dockerfile
  depends_on:
    database:
      condition: service_healthy
    bucket:
      condition: service_completed_successfully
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

# Whichever starts first makes the signing key, in the volume that only these two have.
x-api-settings: &api-settings
  <<: *settings
  KILND_ROLE: api
  KILND_SIGNING_KEY: /var/lib/kilnd/kilnd.key

services:
  api-1:
    <<: *node
    environment:
      <<: *api-settings
      KILND_DATA: /var/lib/kilnd/api-1
    ports:
      - "127.0.0.1:8640:8640"
    volumes:
      - api:/var/lib/kilnd

  api-2:
    <<: *node
    environment:
      <<: *api-settings
      KILND_DATA: /var/lib/kilnd/api-2
    ports:
      - "127.0.0.1:8641:8640"
    volumes:
      - api:/var/lib/kilnd

  worker:
    <<: *node
    command: [worker]
    environment:
      <<: *settings
      KILND_JOBS: "1"
    deploy:
      replicas: 3

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: kilnd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=kilnd]
      interval: 2s
      retries: 30
    volumes:
      - database:/var/lib/postgresql/data
    restart: unless-stopped

  store:
    image: chrislusf/seaweedfs:4.18
    command: >-
      server -dir=/data -ip=store -s3 -master.telemetry=false
      -master.volumeSizeLimitMB=1024 -volume.max=0
    environment: *keys
    volumes:
      - store:/data
    restart: unless-stopped

  bucket:
    image: chrislusf/seaweedfs:4.18
    depends_on:
      - store
    entrypoint:
      - sh
      - -c
      - >-
        until printf 's3.bucket.create -name kilnd\n' | weed shell -master=store:9333;
        printf 's3.bucket.list\n' | weed shell -master=store:9333 | grep -q kilnd;
        do sleep 1; done

volumes:
  api:
  database:
  store:
