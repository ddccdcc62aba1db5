# Reading the result of a stored experiment.

manyrun_library(server_results
                HEADERS format1_upgrader.h outcome_summarizer.h result_reader.h
                PUBLIC manyrun::server_jobs
                PRIVATE absl::strings)
