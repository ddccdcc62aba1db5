manyrun_test(fingerprint manyrun::experiment manyrun::script_model manyrun::language
             manyrun::language_check manyrun::language_names manyrun::vm)
