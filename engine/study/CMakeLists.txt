# The methods, which know nothing of specs or models.
add_subdirectory(search)
add_subdirectory(sensitivity)

manyrun_library(study
  HEADERS external_loan.h part_limits.h space.h study.h study_plan.h study_result.h trial_result.h
  PUBLIC manyrun::experiment manyrun::external_model manyrun::study_search
  PRIVATE manyrun::experiment_notes manyrun::study_sensitivity)
