manyrun_test(metrics run_model)
