manyrun_library(experiment_notes HEADERS notes.h
  PUBLIC manyrun::experiment_summary manyrun::experiment_warmup)
