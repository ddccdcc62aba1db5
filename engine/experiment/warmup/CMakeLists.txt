manyrun_library(experiment_warmup PUBLIC manyrun::experiment_run)
