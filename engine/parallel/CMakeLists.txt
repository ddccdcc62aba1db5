manyrun_library(parallel PUBLIC manyrun::replication)
