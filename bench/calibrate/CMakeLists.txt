# The tests run quick versions of the same studies.
add_library(manyrun_calibration STATIC cases.cc control_cases.cc studies.cc)
manyrun_show_test_headers(manyrun_calibration)
target_link_libraries(manyrun_calibration PUBLIC manyrun::experiment manyrun::language
                                          manyrun::script_model)

add_executable(calibrate main.cc)
target_link_libraries(calibrate PRIVATE manyrun_calibration)
set_target_properties(calibrate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(search)
