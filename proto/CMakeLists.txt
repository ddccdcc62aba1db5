include(${PROJECT_SOURCE_DIR}/cmake/grpc.cmake)

manyrun_library(proto PUBLIC manyrun::grpc PRIVATE absl::str_format)
manyrun_add_protos(manyrun_proto ${CMAKE_CURRENT_SOURCE_DIR}
                   MESSAGES manyrun/v1/spec manyrun/v1/results manyrun/v1/fit
                            manyrun/internal/records manyrun/internal/tokens
                   SERVICES manyrun/v1/service manyrun/v1/cluster manyrun/v1/access
                            manyrun/v1/document)

# gRPC's standard health service.
find_path(MANYRUN_GRPC_PROTOS grpc/health/v1/health.proto PATH_SUFFIXES share/grpc-proto REQUIRED)
add_library(manyrun_health STATIC)
manyrun_add_protos(manyrun_health ${MANYRUN_GRPC_PROTOS} SERVICES grpc/health/v1/health)
target_link_libraries(manyrun_health PUBLIC manyrun::grpc)
