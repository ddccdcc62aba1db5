#include "client/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/cli/command_table.h"
#include "client/rpc/live_server.h"
#include "client/text/scalar_parsing.h"
#include "common/text/did_you_mean.h"

namespace manyrun::client {
namespace {

constexpr char kExamples[] = R"(Examples:
  manyrun init shop && manyrun run shop.yaml
  manyrun run clinic.sim --until 600 --sweep doctors=4,5,6
  manyrun run clinic.yaml --precision stay.mean=1% --report clinic.html
  manyrun trace clinic.yaml --replication 3 --to 60

'manyrun COMMAND --help' lists a command's flags.
Exit status: 0 done, 1 model failed, 2 bad input, 3 no server, 130 interrupted.)";

std::string GetEnv(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : std::string(absl::StripAsciiWhitespace(value));
}

ConnectOptions ConnectionFromEnvironment() {
  return {.address = GetEnv("MANYRUN_SERVER"),
          .token = GetEnv("MANYRUN_TOKEN"),
          .data = DefaultDataFolder(),
          .tls_ca = GetEnv("MANYRUN_TLS_CA"),
          .tls_name = GetEnv("MANYRUN_TLS_NAME")};
}

// Applies $MANYRUN_PLAINTEXT, unless a flag or another variable has already chosen TLS.
void ApplyPlaintextVariable(ConnectOptions& connection) {
  const std::string value = GetEnv("MANYRUN_PLAINTEXT");
  if (connection.security == ConnectOptions::Security::kAuto && connection.tls_ca.empty() &&
      connection.tls_name.empty() && (value == "1" || ParseBool(value).value_or(false))) {
    connection.security = ConnectOptions::Security::kPlaintext;
  }
}

CLI::Option* AddFlag(CLI::App& app, const Flag& flag) {
  const auto parse = [flag](const std::string& value) {
    const absl::Status status = flag.parse(value);
    // An exception is the only way to stop CLI11's parser.
    if (!status.ok()) throw CLI::ValidationError(flag.names, std::string(status.message()));
  };
  if (flag.value_name.empty()) {
    return app.add_flag_callback(flag.names, [parse] { parse(""); }, flag.help);
  }
  const auto parse_each = [parse](const CLI::results_t& values) {
    for (const std::string& value : values) parse(value);
    return true;
  };
  CLI::Option* option = app.add_option(flag.names, parse_each, flag.help);
  option->option_text(flag.value_name);
  return flag.repeats == Flag::Repeats::kLastCounts ? option->take_last() : option->take_all();
}

void AddArguments(CLI::App& app, const Command& command, Options& options) {
  app.footer(std::string("Examples:") + command.examples);
  if (const Operand* operand = command.operand) {
    const auto add = [&](auto target) {
      app.add_option(operand->name, options.*target, operand->help)->type_name("");
    };
    std::visit(add, operand->target);
  }
  for (const auto make_set : command.flag_sets) {
    const FlagSet set = make_set(options);
    for (const Flag& flag : set.flags) AddFlag(app, flag)->group(set.heading);
  }
}

// The error for the first argument that CLI11 did not recognise, with a hint.
absl::Status UnknownArgumentError(const CLI::App& app, const CLI::App* command,
                                  const std::string& word) {
  std::vector<std::string> known;
  std::string cause;
  std::string name = word;
  if (word.starts_with('-')) {
    name = word.substr(0, word.find('='));
    cause = "unknown flag";
    for (const CLI::Option* option : (command != nullptr ? *command : app).get_options()) {
      for (const std::string& flag : option->get_lnames()) known.push_back("--" + flag);
    }
  } else if (command == nullptr) {
    cause = "unknown command";
    for (const Command& each : Commands()) known.emplace_back(each.name);
  } else {
    cause = "unexpected argument";
  }
  std::string hint = DidYouMean(name, known);
  if (name == "--token") hint = "set MANYRUN_TOKEN, since anyone can read a command line";
  if (command == nullptr && name.find('.') != std::string::npos) {
    hint = "try 'manyrun run " + name + "'";
  }
  if (hint.empty()) {
    hint =
        fmt::format("see 'manyrun {}--help'", command != nullptr ? command->get_name() + " " : "");
  }
  return absl::InvalidArgumentError(fmt::format("{} '{}'; {}", cause, name, hint));
}

absl::Status CheckUsage(const CLI::App& app, const CommandLine& line) {
  const Options& options = line.options;
  if (!app.remaining().empty()) return UnknownArgumentError(app, nullptr, app.remaining().front());
  if (line.command == nullptr) {
    return absl::InvalidArgumentError(
        "expected a command, such as init, run or serve; see 'manyrun --help'");
  }
  const CLI::App& command = *app.get_subcommands().front();
  for (const std::string& word : command.remaining()) {
    if (word != "--") return UnknownArgumentError(app, &command, word);
  }
  const Operand* operand = line.command->operand;
  if (operand != nullptr && operand->example != nullptr && options.file.empty() &&
      options.id.empty() && options.ids.empty()) {
    const bool is_vowel = std::string_view("AEIOU").find(*operand->name) != std::string_view::npos;
    return absl::InvalidArgumentError(fmt::format("expected {} {}, as in 'manyrun {} {}'",
                                                  is_vowel ? "an" : "a", operand->name,
                                                  command.get_name(), operand->example));
  }
  for (const std::string& id : options.ids.empty() ? std::vector{options.id} : options.ids) {
    if (std::ranges::all_of(id, absl::ascii_isxdigit)) continue;
    return absl::InvalidArgumentError(
        fmt::format("'{}' is not an experiment's id; 'manyrun list' shows them", id));
  }
  if (options.spread &&
      (options.format == Options::Format::kCsv || options.format == Options::Format::kSeriesCsv)) {
    return absl::InvalidArgumentError("--spread has no place in CSV; use --format table or json");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CommandLine> ParseCommandLine(std::span<const std::string> arguments) {
  CommandLine line{.options = {.connection = ConnectionFromEnvironment()}};
  CLI::App app("Discrete-event simulation with replications and honest error bars.", "manyrun");
  app.allow_extras()->require_subcommand(0, 1)->footer(kExamples);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "manyrun " MANYRUN_VERSION)->description("Print the version");
  for (const Command& command : Commands()) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary)->group(command.group);
    // Only the chosen command gets its flags: registering all of them would slow every start.
    parser->preparse_callback([parser, &command, &line](size_t) {
      line.command = &command;
      AddArguments(*parser, command, line.options);
    });
  }
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return CommandLine{.text = absl::StrReplaceAll(app.help(), {{"\n\n\n", "\n\n"},
                                                                {"[FILE]", "FILE"},
                                                                {"[ACTION]", "ACTION"},
                                                                {"[ID]", "ID"},
                                                                {"[ID...]", "ID..."}})};
  } catch (const CLI::CallForVersion& version) {
    return CommandLine{.text = version.what() + std::string("\n")};
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string message = error.what();
    return absl::InvalidArgumentError(message.ends_with("missing")
                                          ? message.substr(0, message.find(':')) + " needs a value"
                                          : message);
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(error.what());
  }
  if (absl::Status status = CheckUsage(app, line); !status.ok()) return status;
  ApplyPlaintextVariable(line.options.connection);
  return line;
}

}  // namespace manyrun::client
