manyrun_library(bytecode PUBLIC manyrun::diagnostics PRIVATE manyrun::random absl::flat_hash_map
                absl::strings)
