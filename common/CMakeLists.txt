# What the client and the server both use.

find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_library(MANYRUN_UTF8PROC utf8proc REQUIRED)

add_subdirectory(text)
add_subdirectory(csv)
