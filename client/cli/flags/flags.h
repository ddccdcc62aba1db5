// The definitions of all flags except those of spec_flags.h, grouped in sets that commands share.

#ifndef MANYRUN_CLIENT_CLI_FLAGS_FLAGS_H_
#define MANYRUN_CLIENT_CLI_FLAGS_FLAGS_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/flags/options.h"

namespace manyrun::client {

struct Flag {
  enum class Repeats { kLastCounts, kEachCounts };

  std::string names;       // "-n,--replications"
  std::string value_name;  // Empty if it takes no value.
  std::string help;
  std::function<absl::Status(const std::string& value)> parse;
  Repeats repeats = Repeats::kLastCounts;
};

// Flags under one heading of --help. They are applied in the order in which they are defined, not
// the order in which they were typed.
struct FlagSet {
  std::string heading;
  std::vector<Flag> flags;
};

// Each set writes to `options`, which must outlive it.
FlagSet OverrideFlags(Options& options);
FlagSet GoalFlags(Options& options);  // The overrides that `extend` accepts.
FlagSet LocalFlags(Options& options);
FlagSet ServerFlags(Options& options);
FlagSet ResultFlags(Options& options);
FlagSet CheckFlags(Options& options);
FlagSet TraceFlags(Options& options);
FlagSet LogFlags(Options& options);
FlagSet ProfileFlags(Options& options);
FlagSet FitFlags(Options& options);
FlagSet DataFileFlags(Options& options);
FlagSet FitOutputFlags(Options& options);
FlagSet SubmitFlags(Options& options);
FlagSet RevisionFlags(Options& options);
FlagSet RestoreFlags(Options& options);
FlagSet ListFlags(Options& options);
FlagSet TokenFlags(Options& options);
FlagSet SpecOutputFlags(Options& options);
FlagSet ReportFlags(Options& options);
FlagSet UiFlags(Options& options);
FlagSet ServeFlags(Options& options);
FlagSet AccessFlags(Options& options);
FlagSet LimitFlags(Options& options);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_FLAGS_FLAGS_H_
