# With libFuzzer (the `fuzz` preset), model_fuzzer searches. Without, it replays the files named.
option(MANYRUN_LIBFUZZER "Link model_fuzzer with libFuzzer" OFF)
find_package(absl CONFIG REQUIRED)

add_executable(model_fuzzer model_fuzzer.cc)
target_link_libraries(model_fuzzer PRIVATE model_agreement)

add_library(model_mutator OBJECT mutator.cc)
target_link_libraries(model_mutator PRIVATE absl::strings)

if(MANYRUN_LIBFUZZER)
  target_compile_options(model_mutator PRIVATE -fno-sanitize=all)
  target_link_libraries(model_fuzzer PRIVATE model_mutator -fsanitize=fuzzer)
else()
  target_sources(model_fuzzer PRIVATE replay.cc)
endif()

file(GLOB inputs CONFIGURE_DEPENDS found/* ${PROJECT_SOURCE_DIR}/tests/cases/*/*.sim)
add_test(NAME fuzz_replay COMMAND model_fuzzer ${inputs})
