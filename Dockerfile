# The image of `ksift serve`. Untested: it was written where no Docker engine could run.

FROM node:22-bookworm-slim AS ui
WORKDIR /web
COPY web/package.json web/package-lock.json web/.npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY web .
RUN npm run build

FROM rust:1.95-bookworm AS build
WORKDIR /ksift
COPY . .
COPY --from=ui /web/dist /ui
RUN KSIFT_UI_DIR=/ui cargo build --release --locked

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /ksift/target/release/ksift /usr/local/bin/ksift
# With this address, ksift starts only if it has a login or is given --no-login.
ENV KSIFT_LISTEN=0.0.0.0
EXPOSE 3000
ENTRYPOINT ["/usr/local/bin/ksift"]
CMD ["serve"]
