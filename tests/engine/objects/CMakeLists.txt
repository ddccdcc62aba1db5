manyrun_test(objects run_model)
