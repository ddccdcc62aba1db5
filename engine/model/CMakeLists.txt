manyrun_library(model PUBLIC manyrun::bytecode manyrun::diagnostics manyrun::process)

add_subdirectory(native)
add_subdirectory(script)
