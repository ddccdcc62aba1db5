manyrun_library(cli_flags PUBLIC manyrun::client_rpc manyrun::common_csv
                PRIVATE manyrun::client_spec manyrun::client_text absl::strings fmt::fmt)
