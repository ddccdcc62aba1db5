manyrun_library(vm_values PUBLIC manyrun::bytecode manyrun::process PRIVATE manyrun::random)
