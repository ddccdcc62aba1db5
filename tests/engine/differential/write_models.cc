// Usage: write_models FOLDER COUNT
// Writes the generated models of seeds 0 to COUNT - 1, to seed the fuzzer or to compare two builds.

#include <fmt/format.h>

#include <fstream>
#include <string>

#include "tests/engine/differential/grammar.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "Usage: write_models FOLDER COUNT\n");
    return 2;
  }
  const manyrun::Grammar grammar = manyrun::Grammar::OfModels();
  for (int seed = 0; seed < std::stoi(argv[2]); ++seed) {
    const std::string path = fmt::format("{}/generated_{:04}.sim", argv[1], seed);
    if (!(std::ofstream(path) << grammar.Generate(seed))) {
      fmt::print(stderr, "Cannot write {}\n", path);
      return 1;
    }
  }
  return 0;
}
