manyrun_library(experiment_plan
  HEADERS check_spec.h experiment_plan.h figures.h message_text.h parameter_values.h pilots.h
          spec.h
  PUBLIC manyrun::model manyrun::parallel PRIVATE absl::strings)
