manyrun_test(parallel manyrun::parallel)
