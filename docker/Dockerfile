# From the repository's root: docker build -f docker/Dockerfile -t kilnd .
FROM debian:12-slim AS build
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends make && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY mk mk
RUN mk/install-packages.sh client build web deb
COPY . .
RUN make deb

FROM debian:12-slim
# The user is made first, so that it keeps its number, and a volume its owner, in every release.
# hadolint ignore=DL3008
RUN --mount=from=build,source=/src/build,target=/packages \
    groupadd --system --gid 864 kilnd \
    && useradd --system --uid 864 --gid 864 --home-dir /var/lib/kilnd --shell /usr/sbin/nologin kilnd \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates /packages/kilnd_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER 864:864
VOLUME /var/lib/kilnd
EXPOSE 8640
ENTRYPOINT ["kilnd"]
ENV KILND_LISTEN=0.0.0.0:8640 KILND_DATA=/var/lib/kilnd
