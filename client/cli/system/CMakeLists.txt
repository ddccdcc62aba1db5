manyrun_library(cli_system PUBLIC absl::statusor
                PRIVATE manyrun::client_text manyrun::proto absl::cord fmt::fmt)
