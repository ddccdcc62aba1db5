#include "client/cli/flags/flags.h"

#include <fmt/core.h>

#include <limits>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/text/display_text.h"
#include "client/text/names.h"
#include "client/text/scalar_parsing.h"
#include "common/text/utf8.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

using Format = Options::Format;
using Security = ConnectOptions::Security;
using FlagParser = decltype(Flag::parse);

FlagParser Sets(bool& target, bool value = true) {
  return [&target, value](const std::string&) {
    target = value;
    return absl::OkStatus();
  };
}

// An empty value is an error, not the default, since it is most likely a script's unset variable.
template <typename String>
FlagParser StoresText(String& target) {
  return [&target](const std::string& text) {
    target = text;
    return text.empty() ? absl::InvalidArgumentError("it is empty") : absl::OkStatus();
  };
}

FlagParser Appends(std::vector<std::string>& target) {
  return [&target](const std::string& text) {
    target.push_back(text);
    return absl::OkStatus();
  };
}

FlagParser AppendsNames(std::vector<std::string>& target) {
  return [&target](const std::string& text) {
    const std::vector<std::string> names = SplitNames(text);
    target.insert(target.end(), names.begin(), names.end());
    return names.empty() ? absl::InvalidArgumentError("it is empty") : absl::OkStatus();
  };
}

// Wraps a parser of text that goes into a request, where protobuf requires UTF-8.
FlagParser NeedsUtf8(const FlagParser& parse) {
  return [parse](const std::string& text) {
    return ValidUtf8Bytes(text) == text.size()
               ? parse(text)
               : absl::InvalidArgumentError("this is not UTF-8 text");
  };
}

template <typename Integer, typename Target>
FlagParser StoresCount(Target& target, uint64_t least = 0) {
  return [&target, least](const std::string& text) -> absl::Status {
    MANYRUN_LET(count, ParseCount(text, std::numeric_limits<Integer>::max()));
    if (count < least) return absl::InvalidArgumentError(fmt::format("must be {} or more", least));
    target = static_cast<Integer>(count);
    return absl::OkStatus();
  };
}

FlagParser StoresNumber(std::optional<double>& target) {
  return [&target](const std::string& text) -> absl::Status {
    MANYRUN_LET(number, ParseNumber(text));
    target = number;
    return absl::OkStatus();
  };
}

Flag FormatFlag(const std::vector<std::pair<std::string, Format>>& formats, Options& options,
                const char* help = "The first is the default") {
  const std::string names = absl::StrJoin(
      formats, "|", [](std::string* out, const auto& format) { *out += format.first; });
  return {"--format", names, help, [&options, formats, names](const std::string& text) {
            for (const auto& [name, format] : formats) {
              if (name != text) continue;
              options.format = format;
              return absl::OkStatus();
            }
            return absl::InvalidArgumentError(fmt::format("expected {}, not '{}'", names, text));
          }};
}

Flag DumpFlag(Options& options) {
  return {"--dump", "ir", "Print the compiler's optimised form of the model",
          [&options](const std::string& text) {
            if (text != "ir") {
              return absl::InvalidArgumentError(fmt::format("expected ir, not '{}'", text));
            }
            options.dump_ir = true;
            return absl::OkStatus();
          }};
}

Flag OverrideFlag(const SpecFlag& flag, Options& options) {
  return {flag.letter == '\0' ? flag.name : fmt::format("-{},{}", flag.letter, flag.name),
          flag.value_name == nullptr ? "" : flag.value_name, flag.help,
          [&](const std::string& value) {
            options.overrides.push_back({&flag, value});
            return absl::OkStatus();
          },
          flag.repeats ? Flag::Repeats::kEachCounts : Flag::Repeats::kLastCounts};
}

// A parser that chooses TLS or plaintext. It overrides the environment, and refuses to contradict
// another flag.
FlagParser SetsSecurity(Security security, Options& options, const FlagParser& parse = nullptr) {
  return [security, &options, parse](const std::string& value) {
    if (options.connection.security != Security::kAuto && options.connection.security != security) {
      return absl::InvalidArgumentError("it contradicts the flags for TLS; give one or the other");
    }
    options.connection.security = security;
    return parse ? parse(value) : absl::OkStatus();
  };
}

Flag PatienceFlag(ConnectOptions& connection) {
  return {"--patience", "SECONDS", "How long to wait for a lost server (default 300)",
          [&connection](const std::string& text) -> absl::Status {
            MANYRUN_LET(seconds, ParseNumber(text));
            if (seconds < 0) return absl::InvalidArgumentError("must be 0 or more");
            connection.patience = std::chrono::duration<double>(seconds);
            return absl::OkStatus();
          }};
}

auto StoresReplications(LogOptions& log) {
  return [&log](const std::string& text) -> absl::Status {
    constexpr uint64_t kLargest = std::numeric_limits<uint32_t>::max();
    const size_t colon = text.find(':');
    MANYRUN_LET(first, ParseCount(text.substr(0, colon), kLargest));
    MANYRUN_LET(last, ParseCount(text.substr(colon + 1), kLargest));
    if (last < first) return absl::InvalidArgumentError("the last is before the first");
    log.replications.emplace(first, last);
    return absl::OkStatus();
  };
}

}  // namespace

FlagSet OverrideFlags(Options& options) {
  FlagSet set{"The experiment (these override the file)"};
  for (const SpecFlag& flag : SpecFlags()) set.flags.push_back(OverrideFlag(flag, options));
  return set;
}

FlagSet GoalFlags(Options& options) {
  FlagSet set{"The new goal (with none, a stopped experiment carries on)"};
  for (const SpecFlag& flag : SpecFlags()) {
    const std::string_view field = flag.field;
    if (field != "replications" && !field.starts_with("precision") && field != "optimize.budget")
      continue;
    set.flags.push_back(OverrideFlag(flag, options));
    if (field == "replications") set.flags.back().help = "For each scenario, in all";
    if (field == "precision.max_replications") set.flags.back().help = "A higher cap";
    if (field == "optimize.budget")
      set.flags.back().help = "A higher budget, for a study with --over";
  }
  return set;
}

FlagSet LocalFlags(Options& options) {
  ServiceOptions& service = options.service;
  return {"On this machine",
          {{"--threads", "N", "Replications at once (default: one a core)",
            StoresCount<int>(service.threads, 1)},
           {"--max-memory-mb", "N", "For the whole process (default: 3/4 of the machine's)",
            StoresCount<int64_t>(service.max_memory_mb)},
           {"--plugin", "FILE.so", "Load models written in C++", Appends(service.plugins),
            Flag::Repeats::kEachCounts}}};
}

FlagSet ServerFlags(Options& options) {
  ConnectOptions& connection = options.connection;
  FlagSet set{"On a server (its token is $MANYRUN_TOKEN)",
              {{"--server", "HOST:PORT", "Its address (default: $MANYRUN_SERVER)",
                [&connection](const std::string& address) {
                  connection.address = address;
                  return absl::OkStatus();
                }},
               {"--data", "DIR", "Its folder, if it is yours and has the token",
                StoresText(connection.data)},
               {"--tls", "", "Use TLS on loopback too", SetsSecurity(Security::kTls, options)},
               {"--tls-ca", "FILE.pem", "Trust this private authority",
                SetsSecurity(Security::kTls, options, StoresText(connection.tls_ca))},
               {"--tls-name", "NAME", "Its certificate's name, if that is not HOST",
                SetsSecurity(Security::kTls, options, StoresText(connection.tls_name))},
               {"--plaintext", "", "Use no TLS, even to another host",
                SetsSecurity(Security::kPlaintext, options)}}};
  for (Flag& flag : set.flags) {
    flag.parse = [&options, flag](const std::string& value) {
      options.connection_flags.push_back(
          flag.value_name.empty() ? flag.names : flag.names + " " + ShellQuote(value));
      return flag.parse(value);
    };
  }
  set.flags.push_back(PatienceFlag(connection));
  return set;
}

FlagSet ResultFlags(Options& options) {
  return {
      "Output",
      {FormatFlag({{"table", Format::kTable},
                   {"json", Format::kJson},
                   {"csv", Format::kCsv},
                   {"series-csv", Format::kSeriesCsv}},
                  options),
       {"--runs", "FILE.csv", "Also write a row for each replication", StoresText(options.runs)},
       {"--report", "FILE.html", "Also write a page with charts", StoresText(options.report)},
       {"--metrics", "PATTERN,...", "Show only these, as in stay.mean,doctor,*.max",
        AppendsNames(options.metrics), Flag::Repeats::kEachCounts},
       {"--spread", "", "Add quantiles and histograms across replications", Sets(options.spread)},
       {"--all", "", "Leave nothing out of the table", Sets(options.all)}}};
}

FlagSet CheckFlags(Options& options) {
  return {"Output",
          {FormatFlag({{"table", Format::kTable}, {"json", Format::kJson}}, options),
           {"--all", "", "Leave nothing out of the lists", Sets(options.all)},
           DumpFlag(options)}};
}

FlagSet TraceFlags(Options& options) {
  TraceOptions& trace = options.trace;
  return {
      "What to trace",
      {{"--id", "ID", "A stored experiment, in place of FILE", StoresText(options.id)},
       {"--scenario", "NAME", "The default is the first", NeedsUtf8(StoresText(trace.scenario))},
       {"--replication", "N", "Numbered from 0, the default",
        StoresCount<uint64_t>(trace.replication)},
       {"--from", "T", "Leave out earlier events", StoresNumber(trace.from)},
       {"--to", "T", "Leave out later events", StoresNumber(trace.to)},
       {"--process", "NAME|N,...", "Only these, as in patient, patient#17 or 17",
        NeedsUtf8(AppendsNames(trace.processes)), Flag::Repeats::kEachCounts},
       FormatFlag({{"table", Format::kTable},
                   {"json", Format::kJson},
                   {"chrome", Format::kChrome},
                   {"html", Format::kHtml}},
                  options)}};
}

FlagSet LogFlags(Options& options) {
  LogOptions& log = options.log;
  return {
      "What to log",
      {{"NAME", "TEXT", "requests (the default), processes, or a Log of the model",
        NeedsUtf8(StoresText(log.name))},
       {"--id", "ID", "A stored experiment, in place of FILE", StoresText(options.id)},
       {"--scenario", "NAME", "The default is all of them", NeedsUtf8(StoresText(log.scenario))},
       {"--replication", "N|FIRST:LAST", "Numbered from 0; the default is all of them",
        StoresReplications(log)}}};
}

FlagSet ProfileFlags(Options& options) {
  return {"What to profile",
          {{"--id", "ID", "A stored experiment, in place of FILE", StoresText(options.id)},
           {"--scenario", "NAME", "The default is the first",
            NeedsUtf8(StoresText(options.log.scenario))},
           {"--replication", "N|FIRST:LAST", "Numbered from 0, the default",
            StoresReplications(options.log)},
           {"--all", "", "Show every line that ran", Sets(options.all)},
           FormatFlag({{"table", Format::kTable}, {"json", Format::kJson}}, options)}};
}

FlagSet FitFlags(Options& options) {
  v1::FitRequest& fit = options.fit.request;
  const auto stores = [](std::string* field) { return NeedsUtf8(StoresText(*field)); };
  return {
      "What to fit",
      {{"--column", "NAME", "A column of numbers or durations", stores(fit.mutable_column())},
       {"--start", "NAME", "Or the time from this column", stores(fit.mutable_start())},
       {"--end", "NAME", "to this one", stores(fit.mutable_end())},
       {"--arrivals", "NAME", "Or the rate of the times in this column",
        stores(fit.mutable_arrivals())},
       {"--every", "DURATION", "How long each rate lasts, as in 1h", stores(fit.mutable_every())},
       {"--period", "DURATION", "After how long the rates repeat, as in 1d or 1w",
        stores(fit.mutable_period())},
       {"--unit", "UNIT", "The model's unit of time (default: minutes)",
        stores(fit.mutable_unit())},
       {"--by", "NAME", "Fit each value of this column separately", stores(fit.mutable_by())}}};
}

FlagSet DataFileFlags(Options& options) {
  FitOptions& fit = options.fit;
  const auto add_missing = [&fit](const std::string& text) {
    fit.request.add_missing(text);
    return absl::OkStatus();
  };
  const auto parse_decimal = [&fit](const std::string& text) {
    if (text != "." && text != ",")
      return absl::InvalidArgumentError("expected a point or a comma");
    fit.csv.decimal_mark = text[0];
    return absl::OkStatus();
  };
  const auto parse_rows = [&fit](const std::string& text) -> absl::Status {
    RowChoice& rows = fit.csv.rows.emplace();
    for (const auto range : absl::StrSplit(text, ',')) {
      MANYRUN_RETURN_IF_ERROR(rows.Add(std::string(absl::StripAsciiWhitespace(range))));
    }
    return absl::OkStatus();
  };
  return {"Reading the file",
          {{"--missing", "TEXT", "Take this for a blank, as in n/a", NeedsUtf8(add_missing),
            Flag::Repeats::kEachCounts},
           {"--sheet", "NAME", "Of a workbook that has several", StoresText(fit.sheet)},
           {"--dates", "dmy|mdy|serial|none", "How to read dates that are in doubt",
            NeedsUtf8(StoresText(fit.dates))},
           {"--decimal", "MARK", "Whether . or , starts a fraction", parse_decimal},
           {"--rows", "RANGE,...", "Which rows are data, as in 2-13 or all", parse_rows},
           {"--no-header", "", "The first row is data, and columns go by number",
            Sets(fit.csv.lacks_header)}}};
}

FlagSet FitOutputFlags(Options& options) {
  return {"Output",
          {FormatFlag({{"table", Format::kTable}, {"json", Format::kJson}}, options),
           {"--report", "FILE.html", "Also write a page with charts", StoresText(options.report)},
           {"--all", "", "List every distribution that was tried", Sets(options.all)}}};
}

FlagSet SubmitFlags(Options& options) {
  return {
      "Submitting",
      {{"--id", "ID", "A stored experiment to run again, in place of FILE", StoresText(options.id)},
       {"--request-id", "TEXT", "Given again, it gives the same experiment",
        NeedsUtf8(StoresText(options.request_id))}}};
}

FlagSet RevisionFlags(Options& options) {
  return {"Which result",
          {{"--revision", "N", "As it was the Nth time that it was done",
            StoresCount<uint32_t>(options.revision, 1)}}};
}

FlagSet RestoreFlags(Options& options) {
  return {
      "Where to",
      {{"--data", "DIR", "Default ~/.local/share/manyrun", StoresText(options.connection.data)}}};
}

FlagSet ListFlags(Options& options) {
  return {"Output",
          {FormatFlag({{"table", Format::kTable}, {"json", Format::kJson}}, options),
           {"--limit", "N", "Only the newest N", StoresCount<uint64_t>(options.limit, 1)},
           {"--search", "TEXT", "Only those with this in their id, name or owner",
            NeedsUtf8(StoresText(options.search))}}};
}

FlagSet TokenFlags(Options& options) {
  TokenOptions& token = options.token;
  const auto parse_role = [&token](const std::string& text) {
    if (text != "view" && text != "run" && text != "admin") {
      return absl::InvalidArgumentError(fmt::format("expected view, run or admin, not '{}'", text));
    }
    v1::Role_Parse(absl::AsciiStrToUpper(text), &token.role.emplace());
    return absl::OkStatus();
  };
  return {"The token",
          {{"NAME", "TEXT", "Whose token to add or revoke", NeedsUtf8(StoresText(token.name))},
           {"--role", "view|run|admin", "Read results; also run; or do anything", parse_role},
           FormatFlag({{"table", Format::kTable}, {"json", Format::kJson}}, options,
                      "Of the list; the first is the default")}};
}

FlagSet SpecOutputFlags(Options& options) {
  return {"Output",
          {FormatFlag({{"json", Format::kJson}, {"binary", Format::kBinary}}, options),
           {"--list-files", "FILE", "Also write the paths that were read, each ending in NUL",
            StoresText(options.file_list)}}};
}

FlagSet ReportFlags(Options& options) {
  return {
      "Input and output",
      {FormatFlag({{"json", Format::kJson}, {"binary", Format::kBinary}}, options,
                  "Of FILE; the first is the default"),
       {"--output", "FILE.html", "The default is standard output", StoresText(options.report)}}};
}

FlagSet UiFlags(Options& options) {
  return {"The page",
          {{"--port", "N", "On 127.0.0.1; the default is any free one",
            StoresCount<uint16_t>(options.web.port)},
           {"--no-browser", "", "Only print the link", Sets(options.web.opens_browser, false)}}};
}

FlagSet ServeFlags(Options& options) {
  ServiceOptions& service = options.service;
  return {
      "The server",
      {{"--listen", "HOST:PORT", "Default 127.0.0.1:50051; port 0 picks a free one",
        StoresText(service.listen)},
       {"--data", "DIR", "Default ~/.local/share/manyrun", StoresText(service.data)},
       {"--no-store", "", "Have no folder, and keep nothing", Sets(options.stores, false)},
       {"--private", "", "Also log nothing, and end with standard input", Sets(options.is_private)},
       {"--no-local-work", "", "Leave the replications to a cluster", Sets(service.no_local_work)},
       {"--metrics-listen", "HOST:PORT", "Serve Prometheus's /metrics there",
        StoresText(service.metrics_listen)},
       {"--web-listen", "HOST:PORT", "Serve the web page there", StoresText(service.web_listen)},
       {"--web-host", "NAME,...", "The names by which browsers reach that page",
        AppendsNames(options.web.public_hosts), Flag::Repeats::kEachCounts},
       {"--quiet", "", "Log nothing", Sets(options.quiet)}}};
}

FlagSet AccessFlags(Options& options) {
  ServiceOptions& service = options.service;
  return {"Access (the token is $MANYRUN_TOKEN, or is made and kept in the folder)",
          {{"--tls-cert", "FILE.pem", "The certificate, for TLS", StoresText(service.tls_cert)},
           {"--tls-key", "FILE.pem", "Its private key", StoresText(service.tls_key)},
           {"--plaintext", "", "No TLS: a proxy or a private network protects it",
            Sets(service.plaintext)},
           {"--no-auth", "", "Ask for no token; on loopback only", Sets(service.no_auth)}}};
}

FlagSet LimitFlags(Options& options) {
  const auto limit = [](const char* name, const char* help, ServiceOptions::Limit& target) {
    return Flag{name, "N", help, StoresCount<int64_t>(target)};
  };
  ServiceOptions& service = options.service;
  return {"Limits",
          {limit("--max-request-mb", "The size of a spec with its data", service.max_request_mb),
           limit("--max-scenarios", "In one experiment", service.max_scenarios),
           limit("--max-stored-outcomes", "Of one experiment", service.max_stored_outcomes),
           limit("--max-running", "Experiments that share the threads", service.max_running),
           limit("--max-queued", "Experiments that wait for their turn", service.max_queued),
           limit("--max-streams", "Open at once", service.max_streams)}};
}

}  // namespace manyrun::client
