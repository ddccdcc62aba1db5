manyrun_test(native_model manyrun::experiment)
