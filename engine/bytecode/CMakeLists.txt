manyrun_library(bytecode PUBLIC manyrun::calendar manyrun::diagnostics absl::function_ref
                PRIVATE absl::flat_hash_map absl::strings fmt::fmt)
