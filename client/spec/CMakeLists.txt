manyrun_library(client_spec
                HEADERS csv_reference.h data_files.h model_files.h spec_file.h spec_reader.h
                        starter.h uploaded_files.h
                PUBLIC manyrun::client_input manyrun::proto
                PRIVATE manyrun::client_text manyrun::client_workbook absl::strings fmt::fmt)
