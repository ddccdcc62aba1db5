manyrun_library(process PUBLIC manyrun::metrics absl::btree absl::flat_hash_map
                               absl::flat_hash_set absl::hash absl::inlined_vector absl::node_hash_map)
