find_package(CLI11 CONFIG REQUIRED)

add_subdirectory(system)
add_subdirectory(flags)
add_subdirectory(commands)

manyrun_library(cli EXCLUDE main.cc PUBLIC manyrun::cli_commands
                PRIVATE manyrun::client_text absl::strings CLI11::CLI11 fmt::fmt)
# CLI11 is slow to compile when fully optimised, and is 5% of the start-up time when not optimised.
set_source_files_properties(command_line.cc PROPERTIES
                            COMPILE_OPTIONS $<IF:$<CONFIG:Release>,-O1,-O0>
                            COMPILE_DEFINITIONS MANYRUN_VERSION="${PROJECT_VERSION}")

add_executable(manyrun main.cc)
include(${PROJECT_SOURCE_DIR}/cmake/static_grpc.cmake)
if(MANYRUN_STATIC_GRPC AND CMAKE_BUILD_TYPE STREQUAL "Release")
  manyrun_link_grpc_statically(manyrun)
endif()
target_link_libraries(manyrun PRIVATE manyrun::cli manyrun::client_uploads manyrun::server)
set_target_properties(manyrun PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
