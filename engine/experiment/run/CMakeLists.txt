manyrun_library(experiment_run PUBLIC manyrun::experiment_plan)
