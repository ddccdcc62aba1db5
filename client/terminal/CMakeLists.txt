manyrun_library(client_terminal
                HEADERS error_text.h experiment_list.h fit_table.h profile_table.h progress_bar.h
                        result_table.h terminal.h trace_writer.h
                PUBLIC manyrun::proto
                PRIVATE manyrun::client_format manyrun::client_input manyrun::client_text
                        absl::strings fmt::fmt)
