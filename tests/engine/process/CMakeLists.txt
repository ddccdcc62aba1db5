manyrun_test(process manyrun::process run_model)
