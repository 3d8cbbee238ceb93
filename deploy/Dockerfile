# Untested: no container engine was at hand. Build it from the repository's top folder:
#   docker build --file deploy/Dockerfile --tag casebook .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates chromium-headless-shell chromium-sandbox curl \
        fonts-liberation git libssl3 openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 casebook \
    && install --directory --owner casebook /cases /data
COPY --from=build /source/target/release/casebook /usr/local/bin/casebook
USER casebook
ENV CASEBOOK_DIR=/cases CASEBOOK_DATA=/data CASEBOOK_LISTEN=0.0.0.0:8080
WORKDIR /cases
EXPOSE 8080
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["casebook"]
CMD ["serve"]
