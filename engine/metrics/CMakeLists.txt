manyrun_library(metrics PUBLIC manyrun::replication)
