add_library(faulty_plugin MODULE fixtures/faulty_plugin.cc)
target_link_libraries(faulty_plugin PRIVATE manyrun::experiment)
add_library(not_a_plugin MODULE fixtures/not_a_plugin.cc)

manyrun_test(plugin manyrun::server_experiments manyrun::experiment)
add_dependencies(plugin_test example_plugin faulty_plugin not_a_plugin)
target_compile_definitions(plugin_test PRIVATE EXAMPLE_PLUGIN="$<TARGET_FILE:example_plugin>"
                           FAULTY_PLUGIN="$<TARGET_FILE:faulty_plugin>"
                           NOT_A_PLUGIN="$<TARGET_FILE:not_a_plugin>")

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_library(crashing_plugin MODULE fixtures/crashing_plugin.cc)
target_link_libraries(crashing_plugin PRIVATE manyrun::experiment)
add_test(NAME server/crash COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/crash_test.py
                                   $<TARGET_FILE:manyrun> $<TARGET_FILE:crashing_plugin>)
