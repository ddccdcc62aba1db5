manyrun_library(vm_runtime PUBLIC manyrun::objects manyrun::vm_values absl::flat_hash_map
                PRIVATE absl::strings)
