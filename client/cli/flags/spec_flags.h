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
  char letter;             // The short form, as in -n, or '\0'.
  const char* value_name;  // Null if it takes no value.
  const char* help;
  // The path of the spec's field that it sets. A flag that repeats takes NAME=VALUE, and adds an
  // entry to that field.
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

// If the server's `error` is about a field that a flag set, returns it reworded to name that flag.
std::optional<absl::Status> AttributeToFlag(std::span<const Override> overrides,
                                            const absl::Status& error);

// "--set 'x=[1, 2]'", ready for a shell.
std::string AsTyped(const Override& override);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_FLAGS_SPEC_FLAGS_H_
