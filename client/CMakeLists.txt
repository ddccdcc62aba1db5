find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_library(MANYRUN_UTF8PROC utf8proc REQUIRED)

include(${PROJECT_SOURCE_DIR}/cmake/pages.cmake)

# Lowest first: each of these uses only those above it.
add_subdirectory(text)
add_subdirectory(input)
add_subdirectory(rpc)
manyrun_library(client PUBLIC manyrun::client_input manyrun::client_rpc manyrun::proto
                PRIVATE manyrun_health fmt::fmt)
add_subdirectory(workbook)
add_subdirectory(spec)
add_subdirectory(format)
add_subdirectory(terminal)
add_subdirectory(report)
add_subdirectory(replay)
add_subdirectory(uploads)
add_subdirectory(web)
add_subdirectory(cli)
add_subdirectory(python)
