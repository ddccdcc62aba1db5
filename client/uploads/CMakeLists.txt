manyrun_library(client_uploads HEADERS quota.h upload_converter.h PUBLIC manyrun::proto
                PRIVATE manyrun::client_spec manyrun::client_terminal absl::cleanup fmt::fmt)
