find_package(yaml-cpp CONFIG REQUIRED)

manyrun_library(client_input PUBLIC manyrun::common_csv manyrun::proto absl::statusor
                PRIVATE manyrun::client_text absl::cord absl::strings fmt::fmt
                        ${YAML_CPP_LIBRARIES})
