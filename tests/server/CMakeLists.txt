find_package(absl CONFIG REQUIRED)
find_package(SQLiteCpp CONFIG REQUIRED)

manyrun_test(server manyrun::server manyrun::server_calls manyrun::server_convert
             manyrun::server_store manyrun::server_transport manyrun::proto manyrun::experiment
             absl::str_format SQLiteCpp)
# The subfolders mirror those of server/. They share one program, as linking gRPC is slow.
# experiments/ has a program of its own, which loads plugins.
foreach(folder base host convert store jobs cluster calls service transport)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  target_sources(server_test PRIVATE ${sources})
endforeach()
set_target_properties(server_test PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(server_test example_plugin)
target_compile_definitions(server_test PRIVATE EXAMPLE_PLUGIN="$<TARGET_FILE:example_plugin>")

add_test(NAME server/grpcurl COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/grpcurl_test.sh
                                     ${PROJECT_BINARY_DIR}/manyrun ${PROJECT_SOURCE_DIR}/docs/service.md)
set_tests_properties(server/grpcurl PROPERTIES SKIP_RETURN_CODE 77)
