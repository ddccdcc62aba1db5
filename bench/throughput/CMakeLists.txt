add_executable(throughput main.cc child_server.cc lending.cc storing.cc)
manyrun_show_test_headers(throughput)
target_compile_definitions(throughput PRIVATE MANYRUN_PROGRAM="$<TARGET_FILE:manyrun>"
                           MANYRUN_BENCH_DIR="${PROJECT_SOURCE_DIR}/bench")
target_link_libraries(throughput PRIVATE manyrun::server manyrun::server_convert manyrun::proto
                                         manyrun::experiment)
set_target_properties(throughput PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(throughput manyrun)

# Its bound on memory means nothing under a sanitizer.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME bench/throughput COMMAND throughput --quick)
endif()
