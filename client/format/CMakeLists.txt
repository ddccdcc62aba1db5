manyrun_library(client_format PUBLIC manyrun::client_text manyrun::proto
                PRIVATE absl::strings absl::time fmt::fmt)
