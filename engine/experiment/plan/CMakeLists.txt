manyrun_library(experiment_plan
  HEADERS check_spec.h experiment_plan.h figures.h message_text.h pilots.h spec.h
  PUBLIC manyrun::model manyrun::parallel)
