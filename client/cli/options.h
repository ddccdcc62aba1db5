// The command line and the environment, taken apart.

#ifndef MANYRUN_CLIENT_CLI_OPTIONS_H_
#define MANYRUN_CLIENT_CLI_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/local_service.h"
#include "client/cli/spec_flags.h"
#include "client/connect_options.h"

namespace manyrun::client {

struct Command;

struct TraceOptions {
  std::string scenario;
  uint64_t replication = 0;
  std::optional<double> from;
  std::optional<double> to;
  std::vector<std::string> processes;  // Functions' names, or numbers.
};

struct Options {
  enum class Format { kTable, kJson, kCsv, kChrome, kBinary };

  const Command* command = nullptr;
  std::string text;  // With no command: what --help or --version asked for.

  std::string file;
  std::string id;
  std::vector<std::string> ids;  // For a command that takes several.
  uint32_t revision = 0;
  std::vector<Override> overrides;
  std::string request_id;

  ConnectOptions connection;
  std::vector<std::string> connection_flags;  // As typed, for the commands that messages suggest.
  ServiceOptions service;
  bool stores = true;
  bool is_private = false;
  bool quiet = false;

  Format format = Format::kTable;
  std::optional<std::string> runs;
  std::optional<std::string> report;
  std::optional<std::string> file_list;
  std::vector<std::string> metrics;
  bool spread = false;
  bool all = false;
  std::optional<uint64_t> limit;
  TraceOptions trace;
};

// `arguments` leaves out the program's name.
absl::StatusOr<Options> ParseOptions(std::span<const std::string> arguments);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_OPTIONS_H_
