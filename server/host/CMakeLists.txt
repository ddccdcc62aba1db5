# This process on its machine: its threads, its memory, and the records of how it last crashed.

manyrun_library(server_host
                PUBLIC manyrun::server_base manyrun::experiment
                PRIVATE manyrun::proto absl::strings fmt::fmt)
