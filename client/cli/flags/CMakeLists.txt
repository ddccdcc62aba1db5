manyrun_library(cli_flags PUBLIC manyrun::client_rpc
                PRIVATE manyrun::client_spec manyrun::client_text absl::strings fmt::fmt)
