# Runs a model from its text, for the tests of this folder and of the layers below the VM.
add_library(run_model STATIC run_model.cc)
manyrun_show_test_headers(run_model)
target_compile_options(run_model PRIVATE -O0)
target_link_libraries(run_model PUBLIC manyrun::language manyrun::vm GTest::gtest)

manyrun_test(vm run_model)
file(GLOB sources CONFIGURE_DEPENDS *.cc */*.cc)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/run_model.cc)
set_property(TARGET vm_test PROPERTY SOURCES ${sources})
