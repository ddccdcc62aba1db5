// The reference models, whose outcomes are pinned in references.txt.

#ifndef MANYRUN_TESTS_ENGINE_FINGERPRINT_REFERENCES_H_
#define MANYRUN_TESTS_ENGINE_FINGERPRINT_REFERENCES_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/bytecode/program.h"

namespace manyrun {

struct Reference {
  std::string path;  // From tests/.
  double until = 0;
  uint64_t outcomes = 0;  // Their hash.
  uint64_t fingerprint = 0;
  std::string text;
  std::shared_ptr<const Program> program;
};

// Throws if a line is malformed, or its model does not compile.
std::vector<Reference> LoadReferences();

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_FINGERPRINT_REFERENCES_H_
