manyrun_test(language manyrun::language manyrun::random)
