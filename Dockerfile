ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /src
COPY run ./
RUN ./run setup dpkg-dev file
COPY . .
RUN ./run package

# `--no-cache --build-context packages=build/packages` replaces this stage with packages built
# already.
FROM scratch AS packages
COPY --from=build /src/build/packages/*.deb /

FROM ${BASE_IMAGE}
RUN --mount=from=packages,target=/packages \
    apt-get update -qq && \
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends /packages/forewarn_*.deb && \
    apt-get clean && rm -rf /var/lib/apt/lists/* && \
    useradd --uid 10001 --user-group --no-create-home --home-dir /data forewarn && \
    install -d -o forewarn -g forewarn -m 700 /data

# The first start writes a certificate and an admin token to /data. The last two settings let the
# CLI inside the container use them.
ENV FOREWARN_LISTEN=0.0.0.0:50051 \
    FOREWARN_HEALTH_LISTEN=127.0.0.1:50052 \
    FOREWARN_DB=/data/forewarn.db \
    FOREWARN_SELF_SIGNED=1 \
    FOREWARN_CERTIFICATE=/data/server.crt \
    FOREWARN_TOKEN_FILE=/data/admin.token
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 50051
HEALTHCHECK --interval=15s --start-period=30s CMD ["forewarn-server", "--check-health"]
CMD ["forewarn-server"]
