find_package(PkgConfig REQUIRED)
find_package(EXPAT REQUIRED)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

manyrun_library(client_workbook PUBLIC manyrun::client_input
                PRIVATE absl::strings absl::time fmt::fmt EXPAT::EXPAT PkgConfig::ZIP)
