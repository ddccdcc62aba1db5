# Utilities that know nothing of experiments: options, cancellation, files, text and the log.

find_library(MANYRUN_UTF8PROC utf8proc REQUIRED)

manyrun_library(server_base
                PUBLIC absl::statusor
                PRIVATE manyrun::proto absl::strings absl::time fmt::fmt OpenSSL::Crypto
                        ${MANYRUN_UTF8PROC})
