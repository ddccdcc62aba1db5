#include "client/cli/system/output_paths.h"

#include <fmt/core.h>

#include <filesystem>
#include <vector>

#include "client/cli/system/output.h"
#include "client/text/display_text.h"

namespace manyrun::client {
namespace {

// A file that an output may create or replace.
struct Destination {
  const OutputPath* output;
  std::string path;
  bool is_partial;
};

std::vector<Destination> ListDestinations(std::span<const OutputPath> outputs) {
  std::vector<Destination> destinations;
  for (const OutputPath& output : outputs) {
    if (!output.path) continue;
    std::error_code missing;
    const std::filesystem::file_status status = std::filesystem::status(*output.path, missing);
    if (exists(status) && !is_regular_file(status)) continue;
    const std::string target = Output::Resolve(*output.path);
    destinations.push_back({&output, target, false});
    if (output.may_be_partial) destinations.push_back({&output, Output::PartialName(target), true});
  }
  return destinations;
}

bool AreOneFile(const std::string& a, const std::string& b) {
  std::error_code missing;
  return std::filesystem::equivalent(a, b, missing);
}

absl::Status RefuseDestination(const Destination& destination, const std::string& cause) {
  return absl::InvalidArgumentError(
      fmt::format("{} {}{} {}; give another name", destination.output->flag,
                  ShellQuote(*destination.output->path),
                  destination.is_partial ? ", if the run were cut short," : "", cause));
}

}  // namespace

absl::Status CheckOutputPaths(std::span<const OutputPath> outputs,
                              std::span<const std::string> inputs) {
  const std::vector<Destination> destinations = ListDestinations(outputs);
  for (const Destination& destination : destinations) {
    for (const std::string& input : inputs) {
      if (!AreOneFile(destination.path, input)) continue;
      return RefuseDestination(destination,
                               fmt::format("would replace '{}', which this command reads", input));
    }
    for (const Destination& other : destinations) {
      if (other.output == destination.output || other.is_partial > destination.is_partial) continue;
      if (other.path != destination.path && !AreOneFile(other.path, destination.path)) continue;
      return RefuseDestination(destination,
                               fmt::format("would write the same file as {}", other.output->flag));
    }
  }
  return absl::OkStatus();
}

}  // namespace manyrun::client
