find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

add_executable(calibrate_search EXCLUDE_FROM_ALL formula_cases.cc main.cc model_cases.cc)
manyrun_show_test_headers(calibrate_search)
target_compile_definitions(calibrate_search PRIVATE MANYRUN_MODELS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(calibrate_search PRIVATE manyrun::study_sensitivity manyrun::language
                      manyrun::script_model manyrun::random manyrun::stats absl::strings fmt::fmt)
set_target_properties(calibrate_search PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
