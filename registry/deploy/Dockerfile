# From the top of the repository: docker build --file registry/deploy/Dockerfile --tag voicemd .
FROM rust:1.95.0-bookworm@sha256:6258907abe69656e41cd992e0b705cdcfabcbbe3db374f92ed2d47121282d4a1 AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package voicemd --bin voicemd

FROM debian:bookworm-slim
# Git fetches the remotes. Its version is left to float, so that a rebuild gets security fixes.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl git openssh-client \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home voicemd \
 && install --directory --owner voicemd /var/lib/voicemd
COPY --from=build /source/target/release/voicemd /usr/local/bin/voicemd
USER 10001
EXPOSE 8770
ENTRYPOINT ["voicemd"]
CMD ["registry", "--help"]
