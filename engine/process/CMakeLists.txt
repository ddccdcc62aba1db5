manyrun_library(process PUBLIC manyrun::metrics absl::btree absl::flat_hash_map
                               absl::inlined_vector)
