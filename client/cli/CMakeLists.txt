find_package(CLI11 CONFIG REQUIRED)

manyrun_library(cli EXCLUDE main.cc PUBLIC manyrun::terminal
                PRIVATE manyrun::report absl::cord absl::strings CLI11::CLI11 fmt::fmt)
# Parsing flags takes a long time to optimise fully, and is a twentieth of a start if not at all.
set_source_files_properties(options.cc PROPERTIES COMPILE_OPTIONS $<IF:$<CONFIG:Release>,-O1,-O0>
                            COMPILE_DEFINITIONS MANYRUN_VERSION="${PROJECT_VERSION}")

add_executable(manyrun main.cc)
include(${PROJECT_SOURCE_DIR}/cmake/static_grpc.cmake)
if(MANYRUN_STATIC_GRPC AND CMAKE_BUILD_TYPE STREQUAL "Release")
  manyrun_link_grpc_statically(manyrun)
endif()
target_link_libraries(manyrun PRIVATE manyrun::cli manyrun::server)
set_target_properties(manyrun PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
