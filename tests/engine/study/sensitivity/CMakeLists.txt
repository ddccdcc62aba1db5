manyrun_test(sensitivity manyrun::study_sensitivity manyrun::random)
