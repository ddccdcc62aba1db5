# The network: gRPC with TLS and tokens, and HTTP for Prometheus.

find_package(prometheus-cpp CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libevent REQUIRED IMPORTED_TARGET libevent_extra libevent_core libevent_pthreads)

manyrun_library(server_transport
                HEADERS access.h address.h grpc_server.h prometheus_endpoint.h
                PUBLIC manyrun::server_service
                PRIVATE manyrun::grpc_reflection manyrun_health absl::strings OpenSSL::Crypto
                        prometheus-cpp::core PkgConfig::libevent)
