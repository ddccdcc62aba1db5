#include "tests/engine/fingerprint/references.h"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include "engine/language/compiler.h"

namespace manyrun {

std::vector<Reference> LoadReferences() {
  const std::filesystem::path tests = std::filesystem::path(MANYRUN_SOURCE_DIR) / "tests";
  std::vector<Reference> references;
  std::ifstream table(tests / "engine/fingerprint/references.txt");
  for (std::string line; std::getline(table, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    Reference& reference = references.emplace_back();
    std::istringstream fields(line);
    fields >> reference.path >> reference.until >> std::hex >> reference.outcomes >>
        reference.fingerprint;
    std::ifstream model(tests / reference.path);
    if (!fields || !model) throw std::runtime_error("bad line in references.txt: " + line);
    reference.text.assign(std::istreambuf_iterator<char>(model), {});
    const Compilation compiled = Compile(reference.text);
    if (compiled.program == nullptr) {
      throw std::runtime_error(reference.path + ": " + compiled.errors.front().message);
    }
    reference.program = compiled.program;
  }
  if (references.empty()) throw std::runtime_error("references.txt lists no model");
  return references;
}

}  // namespace manyrun
