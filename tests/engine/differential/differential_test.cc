// Machine code against the interpreter, and optimised code against unoptimised, on models that run
// as users' do: with no trace. To test more models, set MANYRUN_GENERATED_MODELS to their number.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <string>

#include "engine/language/compiler.h"
#include "engine/vm/executable.h"
#include "tests/engine/differential/agreement.h"
#include "tests/engine/differential/grammar.h"
#include "tests/engine/vm/translated.h"

namespace manyrun {
namespace {

TEST(Differential, HasMachineCodeToCompare) {
  EXPECT_EQ(vm::Executable(Compile("").program, vm::JitUse::kOn).jit_code().has_value(),
            kBuildShouldTranslate)
      << "The JIT needs asmjit and a processor with AVX. To test without it, configure with "
         "-DMANYRUN_JIT=OFF.";
}

TEST(Differential, GeneratedModelsAgree) {
  const char* const setting = std::getenv("MANYRUN_GENERATED_MODELS");
  const int count = setting == nullptr ? 500 : std::stoi(setting);
  const Grammar grammar = Grammar::OfModels();
  std::map<Ending, int> endings;
  uint64_t events = 0;
  for (int seed = 0; seed < count; ++seed) {
    const std::string model = grammar.Generate(seed);
    const Agreement found = CheckAgreement(model, {.until = 100, .warmup = seed % 3 * 2.0});
    ASSERT_NE(found.ending, Ending::kNotCompiled)
        << fmt::format("seed {}: {}\n{}", seed, found.error, model);
    ASSERT_TRUE(found.faults.empty())
        << fmt::format("seed {}: {}\n{}", seed, fmt::join(found.faults, "\n"), model);
    ++endings[found.ending];
    events += found.events;
  }
  // Models that all failed at once would agree too.
  EXPECT_GT(endings[Ending::kFinished], count * 3 / 4);
  EXPECT_GT(endings[Ending::kFailed], count / 50);
  EXPECT_GT(events, 50 * count);
}

TEST(Differential, WrittenModelsAgree) {
  int compiled = 0;
  for (const char* folder : {"bench", "examples", "tests"}) {
    const std::filesystem::path root = std::filesystem::path(MANYRUN_SOURCE_DIR) / folder;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
      if (entry.path().extension() != ".sim") continue;
      std::ifstream file(entry.path());
      const std::string model(std::istreambuf_iterator<char>(file), {});
      const Agreement found = CheckAgreement(model, {.until = 500, .max_events = 5'000});
      EXPECT_TRUE(found.faults.empty())
          << fmt::format("{}: {}", entry.path().string(), fmt::join(found.faults, "\n"));
      if (found.ending != Ending::kNotCompiled) ++compiled;
    }
  }
  EXPECT_GT(compiled, 80);
}

}  // namespace
}  // namespace manyrun
