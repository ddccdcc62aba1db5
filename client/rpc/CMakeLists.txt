manyrun_library(client_rpc PUBLIC manyrun::proto absl::statusor
                PRIVATE manyrun::client_input manyrun::client_text absl::strings fmt::fmt)
