manyrun_library(parallel PUBLIC manyrun::process)
