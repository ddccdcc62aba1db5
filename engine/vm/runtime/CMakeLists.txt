manyrun_library(vm_runtime PUBLIC manyrun::objects manyrun::vm_values PRIVATE absl::strings)
