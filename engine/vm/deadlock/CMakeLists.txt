manyrun_library(vm_deadlock PUBLIC manyrun::vm_runtime PRIVATE manyrun::vm_execute)
