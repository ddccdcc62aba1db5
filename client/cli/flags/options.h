// The values of every flag and operand, for all commands.

#ifndef MANYRUN_CLIENT_CLI_FLAGS_OPTIONS_H_
#define MANYRUN_CLIENT_CLI_FLAGS_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/flags/spec_flags.h"
#include "client/rpc/connect_options.h"
#include "common/csv/csv_table.h"
#include "manyrun/v1/access.pb.h"
#include "manyrun/v1/fit.pb.h"

namespace manyrun::client {

// A copy of ServerOptions in server/server.h, which holds the defaults and validates each value.
struct ServiceOptions {
  using Limit = std::optional<int64_t>;

  std::string listen;  // Empty for a service that only this process can call.
  int threads = 0;
  std::vector<std::string> plugins;
  bool no_local_work = false;
  std::string data;
  bool tokens_only = false;
  std::string token;
  bool no_auth = false;
  std::string tls_cert;
  std::string tls_key;
  bool plaintext = false;
  std::string metrics_listen;
  std::string web_listen;
  bool logs = false;

  Limit max_request_mb;
  Limit max_scenarios;
  Limit max_stored_outcomes;
  Limit max_running;
  Limit max_queued;
  Limit max_streams;
  Limit max_memory_mb;
};

struct TraceOptions {
  std::string scenario;
  uint64_t replication = 0;
  std::optional<double> from;
  std::optional<double> to;
  std::vector<std::string> processes;  // Function names or process numbers.
};

// `profile` takes its scenario and replications from these too.
struct LogOptions {
  std::string name;
  std::string scenario;
  std::optional<std::pair<uint32_t, uint32_t>> replications;  // The first and the last.
};

struct FitOptions {
  v1::FitRequest request;  // Without its data.
  std::string sheet;
  std::string dates;
  CsvOptions csv;
};

struct TokenOptions {
  std::string name;
  std::optional<v1::Role> role;
};

struct WebOptions {
  int port = 0;
  bool opens_browser = true;
  std::vector<std::string> public_hosts;
};

struct Options {
  enum class Format { kTable, kJson, kCsv, kSeriesCsv, kChrome, kHtml, kBinary };

  std::string file;
  std::string id;
  std::vector<std::string> ids;  // For a command that takes several.
  uint32_t revision = 0;
  std::vector<Override> overrides;
  std::string request_id;

  ConnectOptions connection;
  std::vector<std::string> connection_flags;  // As typed, to repeat in suggested commands.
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
  bool dump_ir = false;
  std::optional<uint64_t> limit;
  std::string search;
  TraceOptions trace;
  LogOptions log;
  FitOptions fit;
  WebOptions web;
  TokenOptions token;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_FLAGS_OPTIONS_H_
