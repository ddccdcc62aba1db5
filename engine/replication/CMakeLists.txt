manyrun_library(replication PUBLIC manyrun::kernel manyrun::stats fmt::fmt)
