#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/format/json.h"
#include "client/format/labels.h"
#include "client/format/metric_patterns.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr size_t kMaxListed = 100;

std::string FormatNameList(const std::string& noun, std::vector<std::string> names,
                           const char* separator, const CommandContext& context) {
  const Terminal& terminal = context.out_terminal;
  std::string text = "\n" + terminal.Paint(Style::kBold, Counted(names.size(), noun)) + "\n";
  if (names.empty()) return text;
  if (names.size() > kMaxListed && !context.options.all) {
    const std::string rest = Grouped(names.size() - kMaxListed);
    names.resize(kMaxListed);
    names.push_back(fmt::format("and {} more, which --all shows", rest));
  }
  return text + terminal.Paragraph(Printable(absl::StrJoin(names, separator)), Style::kPlain, "  ");
}

std::string DescribeValidation(const v1::Validation& validation, const CommandContext& context) {
  const v1::Header& header = validation.header();
  std::vector<std::string> parameters;
  std::string help;
  for (const v1::Validation::Parameter& parameter : validation.parameters()) {
    const std::string& name = parameter.name();
    const bool varies = std::ranges::count(header.varied_parameters(), name) > 0;
    parameters.push_back(varies || header.scenarios().empty()
                             ? name + " (varies)"
                             : name + "=" + ParameterText(header.scenarios(0).parameters(), name));
    if (parameter.help().empty()) continue;
    help += context.out_terminal.Paragraph(
        Printable(name + ": " + parameter.help() + " (" + parameter.type() + ")"), Style::kPlain,
        "    ");
  }
  std::vector<std::string> scenarios;
  for (const v1::ScenarioHeader& scenario : header.scenarios()) {
    scenarios.push_back(scenario.name());
  }
  return Printable(context.options.file) + " has no errors.\n" +
         FormatNameList("parameter", parameters, ", ", context) + help +
         FormatNameList("scenario", scenarios, "; ", context) +
         FormatNameList("metric", MetricNames(header), ", ", context);
}

// The listing quotes the model's strings, which may hold control characters.
std::string PrintableLines(const std::string& text) {
  return absl::StrJoin(absl::StrSplit(text, '\n'), "\n",
                       [](std::string* out, auto line) { *out += Printable(std::string(line)); });
}

absl::StatusOr<ExitStatus> CheckFile(const CommandContext& context, const SpecFile& file) {
  v1::ValidateRequest request;
  request.set_dump_ir(context.options.dump_ir);
  v1::ExperimentSpec& spec = *request.mutable_spec() = file.spec;
  // A bare model gets its end time from `run --until`, so a missing end is not an error here.
  if (file.is_bare_model && !spec.has_until() && spec.until_duration().empty() &&
      !spec.has_max_events()) {
    spec.set_max_events(std::numeric_limits<int32_t>::max());
  }
  MANYRUN_LET(client, context.ConnectOrEmbed());
  MANYRUN_LET(validation, client.Validate(request, context.interrupts.first()));
  if (request.dump_ir() && validation.ir().empty()) {
    return absl::UnimplementedError("the server is too old for --dump; leave out --server");
  }
  if (context.options.format == Options::Format::kJson) {
    WriteJson(validation, context.out.writer());
  } else if (request.dump_ir()) {
    context.out.Write(PrintableLines(validation.ir()));
  } else {
    context.out.Write(DescribeValidation(validation, context));
  }
  context.NoteOverridden(spec);
  return ExitStatus::kDone;
}

}  // namespace

absl::StatusOr<ExitStatus> CheckCommand(const CommandContext& context) {
  return context.WithFile([&](const SpecFile& file) { return CheckFile(context, file); });
}

}  // namespace manyrun::client
