manyrun_test(bytecode manyrun::language)
