manyrun_library(language_types PUBLIC manyrun::language_syntax absl::inlined_vector
                                      absl::node_hash_map absl::flat_hash_set)
