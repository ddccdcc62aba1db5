manyrun_test(experiment manyrun::experiment manyrun_calibration)
file(GLOB subfolder_tests CONFIGURE_DEPENDS */*.cc)
target_sources(experiment_test PRIVATE ${subfolder_tests})
