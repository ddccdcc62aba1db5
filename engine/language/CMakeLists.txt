# GCC takes the spare room in a moved absl::InlinedVector for uninitialised data.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# A folder may include only those before it.
foreach(folder syntax library types names check analysis ir lowering passes codegen)
  add_subdirectory(${folder})
endforeach()

manyrun_library(language HEADERS compiler.h
  PUBLIC manyrun::bytecode manyrun::language_passes
  PRIVATE manyrun::language_check manyrun::language_codegen manyrun::language_lowering manyrun::language_names)
