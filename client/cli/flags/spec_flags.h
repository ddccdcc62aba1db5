// The flags that change a spec.

#ifndef MANYRUN_CLIENT_CLI_FLAGS_SPEC_FLAGS_H_
#define MANYRUN_CLIENT_CLI_FLAGS_SPEC_FLAGS_H_

#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"

namespace manyrun::client {

struct SpecFile;

struct SpecFlag {
  const char* name;
  char letter;             // Of its short form, or '\0'.
  const char* value_name;  // Null if it takes no value.
  const char* help;
  // The path of the field that it sets. A flag that repeats adds to it, with a value NAME=...
  const char* field;
  bool repeats;
  absl::Status (*apply)(const SpecFlag& flag, const std::string& value, SpecFile& file);
};

std::span<const SpecFlag> SpecFlags();

// A flag as it was typed.
struct Override {
  const SpecFlag* flag;
  std::string value;
};

// A flag replaces whatever in the file it contradicts. Flags that contradict each other are
// refused. `overrides` are in the order of SpecFlags().
absl::Status ApplyOverrides(std::span<const Override> overrides, SpecFile& file);

// A server's complaint, in terms of the override that set the field, if one did.
std::optional<absl::Status> Blame(std::span<const Override> overrides,
                                  const absl::Status& complaint);

// "--set 'x=[1, 2]'", ready for a shell.
std::string AsTyped(const Override& override);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_FLAGS_SPEC_FLAGS_H_
