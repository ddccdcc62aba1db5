# Conversions between the engine's types and Protobuf messages.

find_path(MANYRUN_XXHASH xxhash.h REQUIRED)

manyrun_library(server_convert
                PUBLIC manyrun::diagnostics manyrun::proto manyrun::study
                PRIVATE manyrun::common_csv manyrun::language_library manyrun::server_base
                        absl::strings absl::time)
target_include_directories(manyrun_server_convert SYSTEM PRIVATE ${MANYRUN_XXHASH})
