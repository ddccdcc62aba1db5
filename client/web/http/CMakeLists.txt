find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

manyrun_library(client_http PUBLIC absl::statusor OpenSSL::SSL
                PRIVATE manyrun::client_format manyrun::client_input manyrun::common_text
                        absl::strings fmt::fmt PkgConfig::HTTPLIB)
