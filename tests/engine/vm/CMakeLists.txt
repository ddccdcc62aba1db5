manyrun_test(vm manyrun::language manyrun::vm)
