# The classes that threads share, under ThreadSanitizer: see scripts/test-races.
#
# Only those are compiled again. A replication shares nothing mutable, so the VM and what lies below
# it come from the ordinary build. ThreadSanitizer cannot follow oneTBB or gRPC, so these tests use
# plain threads, and call what the service would.

# With that macro, Protobuf's headers would lay maps out otherwise than its library does.
set(sanitized -fsanitize=thread -U__SANITIZE_THREAD__ -g1)

add_executable(races_test EXCLUDE_FROM_ALL server_test.cc
               ${PROJECT_SOURCE_DIR}/tests/engine/experiment/run/runner_test.cc)
set_target_properties(races_test PROPERTIES UNITY_BUILD OFF)
manyrun_show_test_headers(races_test)
target_compile_options(races_test PRIVATE ${sanitized} -O0)
target_link_options(races_test PRIVATE ${sanitized})
target_link_libraries(races_test PRIVATE manyrun::server_service manyrun_calibration
                                         GTest::gtest_main)

# sanitized_copy(TARGET)
#
# Compiles TARGET's sources again. The linker then has no need of the library's own objects.
function(sanitized_copy target)
  get_target_property(folder ${target} SOURCE_DIR)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  set(copy ${target}_tsan)
  add_library(${copy} OBJECT EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${copy} PROPERTIES UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${copy} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${copy} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_options(${copy} PRIVATE ${sanitized} -O0 -ffp-contract=off -w)
  add_dependencies(${copy} manyrun_proto) # For the headers that protoc makes.
  target_link_libraries(races_test PRIVATE ${copy})
endfunction()

sanitized_copy(manyrun_stats)
sanitized_copy(manyrun_parallel)
sanitized_copy(manyrun_script_model)
foreach(part IN ITEMS "" _plan _run _warmup _summary _notes)
  sanitized_copy(manyrun_experiment${part})
endforeach()
sanitized_copy(manyrun_study)
foreach(folder base host convert store experiments jobs results cluster calls service)
  sanitized_copy(manyrun_server_${folder})
endforeach()
