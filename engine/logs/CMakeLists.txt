manyrun_library(logs HEADERS log_builder.h PUBLIC manyrun::replication
                PRIVATE absl::btree absl::flat_hash_map absl::inlined_vector)
