find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

add_library(model_grammar STATIC grammar.cc)
manyrun_show_test_headers(model_grammar)
target_compile_definitions(model_grammar PUBLIC MANYRUN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(model_grammar PRIVATE absl::strings)

add_executable(write_models write_models.cc)
target_link_libraries(write_models PRIVATE model_grammar fmt::fmt)

# The fuzzer uses this too.
add_library(model_agreement STATIC agreement.cc)
manyrun_show_test_headers(model_agreement)
target_link_libraries(model_agreement PUBLIC manyrun::language manyrun::vm)

add_executable(differential_test differential_test.cc)
target_compile_options(differential_test PRIVATE -O0)
target_link_libraries(differential_test PRIVATE model_agreement model_grammar GTest::gtest_main)
add_test(NAME differential COMMAND differential_test --gtest_brief=1)
