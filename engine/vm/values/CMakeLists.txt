manyrun_library(vm_values PUBLIC manyrun::bytecode manyrun::process absl::flat_hash_set absl::hash
                PRIVATE manyrun::random absl::fixed_array absl::inlined_vector absl::strings utf8proc)
