manyrun_library(objects PUBLIC manyrun::process manyrun::random absl::function_ref
                               absl::node_hash_map)
