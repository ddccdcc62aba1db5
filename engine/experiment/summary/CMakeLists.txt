manyrun_library(experiment_summary
  HEADERS aggregator.h constraint_checks.h default_count.h leading_metrics.h pooled_data.h result.h
          scenario_state.h summarize.h totals.h
  PUBLIC manyrun::experiment_run)
