manyrun_library(cli_commands HEADERS command_context.h commands.h local_service.h
                PUBLIC manyrun::cli_flags manyrun::cli_system manyrun::client manyrun::client_spec
                       manyrun::client_terminal
                PRIVATE manyrun::client_format manyrun::client_replay manyrun::client_report
                        manyrun::client_text manyrun::client_web absl::strings fmt::fmt)
