manyrun_test(language manyrun::language manyrun::language_codegen manyrun::language_syntax manyrun::random run_model)
file(GLOB sources CONFIGURE_DEPENDS */*.cc)
target_sources(language_test PRIVATE ${sources})
