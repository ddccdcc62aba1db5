// Compiles its input, runs what compiles in every way that the engine can, and aborts on any
// difference.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "tests/engine/differential/agreement.h"

namespace manyrun {
namespace {

// The input's length picks among the ways of ending, so that the input stays a plain model.
RunSettings SettingsFor(size_t size) {
  RunSettings settings = {.warmup = size % 3 == 0 ? 2.0 : 0.0,
                          .max_events = 300,
                          .antithetic = size % 5 == 0,
                          .limits = {.live_processes = 1'000,
                                     .memory_bytes = 4 << 20,
                                     .objects = 200,
                                     .metrics = 1'000,
                                     .steps_per_instant = 100'000}};
  if (size % 2 == 0) settings.until = 60;
  return settings;
}

}  // namespace
}  // namespace manyrun

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const manyrun::Agreement found = manyrun::CheckAgreement(
      {reinterpret_cast<const char*>(data), size}, manyrun::SettingsFor(size));
  for (const std::string& fault : found.faults) std::fprintf(stderr, "Fault: %s\n", fault.c_str());
  if (!found.faults.empty()) std::abort();
  return 0;
}
