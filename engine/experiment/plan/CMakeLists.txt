manyrun_library(experiment_plan
  HEADERS check_spec.h constraints.h design.h experiment_plan.h figures.h message_text.h
          parameter_parts.h parameter_values.h pilots.h spec.h sweep_values.h
  PUBLIC manyrun::model manyrun::parallel PRIVATE absl::strings)
