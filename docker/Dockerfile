# From the repository's root: docker build --file docker/Dockerfile --tag manyrun .

ARG BASE=docker.io/library/debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
COPY scripts/packages.txt scripts/
RUN apt-get update && \
    sed -n 's/^build  *//p' scripts/packages.txt | \
    DEBIAN_FRONTEND=noninteractive xargs apt-get install -qq --no-install-recommends ca-certificates
COPY . .
RUN cmake --preset release -DMANYRUN_BUILD_TESTS=OFF && \
    cmake --build build --target manyrun --parallel "$(nproc)" && \
    cmake --install build --component program --strip --prefix /usr/local
# The program, enough of a shell to read the token, the libraries that they load, and licences.
# glibc loads its converter for UTF-16 only on demand, so ldd does not list it.
RUN programs="/usr/local/bin/manyrun /bin/sh /bin/cat" && \
    install -d -m 700 /volume/data && install -d -m 1777 /image/tmp && \
    { ldd $programs | grep -oE '/[^ :]+' && find /usr/share/doc -path '*/lib*/copyright'; } | \
    sort -u | xargs cp --dereference --parents --target-directory /image \
        /usr/lib/*/gconv/gconv-modules /usr/lib/*/gconv/UTF-16.so \
        /etc/ssl/certs/ca-certificates.crt /usr/local/share/doc/manyrun/LICENSE

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=10001:10001 /volume /

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV PATH=/usr/local/bin:/bin MANYRUN_DATA=/data
VOLUME /data
EXPOSE 50051 8080
HEALTHCHECK --interval=10s --timeout=10s --start-period=30s \
    CMD ["manyrun", "health", "--server", "localhost:50051"]
ENTRYPOINT ["manyrun"]
# The container's network is private. Publish the ports on loopback only, or give the server TLS.
CMD ["serve", "--listen", "0.0.0.0:50051", "--web-listen", "0.0.0.0:8080", "--plaintext"]
