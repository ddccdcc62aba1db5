// Compiles a model's text and runs one replication of it.

#ifndef MANYRUN_TESTS_ENGINE_VM_RUN_MODEL_H_
#define MANYRUN_TESTS_ENGINE_VM_RUN_MODEL_H_

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "engine/diagnostics/diagnostic.h"
#include "engine/replication/outcome.h"
#include "engine/replication/trace.h"
#include "engine/stats/estimate.h"

namespace manyrun {

struct Program;

// A TraceEvent that owns its texts.
struct KeptEvent {
  double time;
  TraceKind kind;
  uint64_t process;
  std::string object;
  double value;
  std::string text;
  std::string method;
  std::string function;
  int line;
};

struct ModelRun {
  using Place = std::source_location;
  struct Metric {
    const char* name;
    double value;
  };

  // The metric, or NaN if it is undefined. The test fails if the model did, or has no such metric.
  double operator[](const std::string& metric) const;

  // The prints, as "time text".
  std::vector<std::string> Log() const;

  // Each of these fails the test unless the run was so. `log` is Log(), joined by " | ".
  const ModelRun& ExpectLog(std::string_view log, Place place = Place::current()) const;
  const ModelRun& ExpectMetrics(std::initializer_list<Metric> expected,
                                Place place = Place::current()) const;
  const ModelRun& ExpectEnd(StopReason reason, double time, Place place = Place::current()) const;
  const ModelRun& ExpectError(int line, std::string_view part_of_message,
                              Place place = Place::current()) const;

  std::optional<Diagnostic> error;  // From the compiler, the survey or the run.
  bool started = false;             // False if the error came from the compiler or is a refusal.
  double error_time = 0;
  std::vector<double> pauses;  // When each slice of work was used up.
  Outcome outcome;
  std::map<std::string, double> metrics;
  std::vector<std::string> series_names;
  std::vector<KeptEvent> trace;
};

// The model's first line is the first that is not empty, so a raw string may start with a newline.
// It is run with a trace and without, interpreted and as machine code, and the test fails if any
// of these differ.
ModelRun RunModel(std::string_view text, const RunSettings& settings = {},
                  uint64_t replication = 0);

// The same for a model that has been compiled.
ModelRun RunProgram(const std::shared_ptr<const Program>& program, const RunSettings& settings,
                    uint64_t replication);

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_VM_RUN_MODEL_H_
