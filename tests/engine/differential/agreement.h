// Runs one model in every way that the engine can, and looks for a difference.

#ifndef MANYRUN_TESTS_ENGINE_DIFFERENTIAL_AGREEMENT_H_
#define MANYRUN_TESTS_ENGINE_DIFFERENTIAL_AGREEMENT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/replication/outcome.h"

namespace manyrun {

enum class Ending { kNotCompiled, kFailed, kFinished, kCutShort };

struct Agreement {
  Ending ending = Ending::kNotCompiled;  // Of the optimised program, interpreted.
  std::string error;                     // Its message, unless it finished or was cut short.
  uint64_t events = 0;
  std::vector<std::string> faults;  // Empty if all is well.
};

// The baseline is the optimised program, interpreted, with no trace. These must end as it does,
// with the same bits or the same error at the same place and time:
//
//   - the same program as machine code, which must also count the same steps
//   - the same program with a trace and series, which turn the fast paths off
//   - the program compiled with no optimisation, interpreted and as machine code
//
// Accepts any text. A run is cut short after a few slices of work.
Agreement CheckAgreement(std::string_view source, const RunSettings& settings);

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_DIFFERENTIAL_AGREEMENT_H_
