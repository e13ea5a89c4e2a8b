# An image with the five programs.
#
#   docker build .                     builds them from source
#   docker build --target prebuilt .   takes them from dist/bin, and needs only the base image
#
# The base needs nothing but a C library as new as the one that the programs were built against.
ARG BASE_IMAGE=debian:bookworm-slim
ARG RUST_IMAGE=rust:1.95-bookworm

FROM ${BASE_IMAGE} AS base
ENV PATH=/usr/local/bin:/usr/bin:/bin
# A member's own folder is mounted here.
WORKDIR /member
USER 10001:10001
CMD ["covigil", "--help"]

FROM base AS prebuilt
# Without BuildKit this stage runs even for a build from source, when there is no dist. A pattern
# may match nothing as long as one other file is copied.
COPY LICENSE dist* /usr/local/

FROM ${RUST_IMAGE} AS build
WORKDIR /source
COPY scripts/setup.sh scripts/
RUN bash scripts/setup.sh
COPY . .
RUN cargo install --locked --path crates/cli --root /built

FROM base AS source
COPY --from=build /built/bin/ /usr/local/bin/
