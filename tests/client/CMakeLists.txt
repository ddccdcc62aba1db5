find_package(Python3 REQUIRED COMPONENTS Interpreter)

manyrun_test(client manyrun::cli)
add_subdirectory(csv)

foreach(suite access backup bad_input commands crash_loop data figures memory one_answer outputs
              overrides released_store report round_trip shared_server)
  add_test(NAME cli_${suite} COMMAND Python3::Interpreter -B -m unittest ${suite}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST cli_${suite} PROPERTY ENVIRONMENT MANYRUN=$<TARGET_FILE:manyrun>
               EXAMPLE_PLUGIN=$<TARGET_FILE:example_plugin>)
endforeach()

add_test(NAME cli_full_disk COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/full_disk_test.py)
set_property(TEST cli_full_disk PROPERTY ENVIRONMENT MANYRUN=$<TARGET_FILE:manyrun>)
set_property(TEST cli_report cli_full_disk PROPERTY SKIP_RETURN_CODE 77)
