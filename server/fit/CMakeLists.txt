# Answers a FitRequest.

manyrun_library(server_fit HEADERS fitting.h
                PUBLIC manyrun::proto absl::function_ref absl::statusor
                PRIVATE manyrun::common_csv manyrun::fit manyrun::server_convert absl::strings
                        absl::time fmt::fmt)
