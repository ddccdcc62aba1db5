#include "client/cli/flags/spec_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "client/input/document.h"
#include "client/input/file_diagnostics.h"
#include "client/input/source.h"
#include "client/spec/spec_file.h"
#include "client/spec/spec_reader.h"
#include "client/text/display_text.h"
#include "client/text/names.h"
#include "client/text/scalar_parsing.h"
#include "common/text/utf8.h"
#include "manyrun/v1/spec.pb.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

using google::protobuf::Value;
using Spec = v1::ExperimentSpec;

struct Assignment {
  std::string name;
  std::string value;
};

// A parameter's value may hold a '=', and so may a key in its name.
size_t EndOfParameterName(std::string_view text) {
  const size_t first = text.find('=');
  const std::string_view name = text.substr(0, first);
  const bool is_in_key = std::ranges::count(name, '[') > std::ranges::count(name, ']');
  return is_in_key ? text.find('=', text.find(']', first)) : first;
}

// A metric's name may hold a '=' anywhere.
Assignment Split(const SpecFlag& flag, const std::string& text) {
  const size_t mark =
      std::string_view(flag.field) == "precision" ? text.rfind('=') : EndOfParameterName(text);
  Assignment parts{text.substr(0, mark), mark == std::string::npos ? "" : text.substr(mark + 1)};
  absl::StripAsciiWhitespace(&parts.name);
  absl::StripAsciiWhitespace(&parts.value);
  return parts;
}

absl::Status MalformedError(const SpecFlag& flag) {
  return absl::InvalidArgumentError(fmt::format("expected {}", flag.value_name));
}

// Parses a flag's value as YAML. A table or a long list is stored in the spec's `tables`.
absl::StatusOr<Value> ParseValue(const std::string& text, SpecFile& file, bool is_sweep) {
  const Source source{.text = text};
  MANYRUN_LET(root, ParseDocument(source));
  return ReadValue(source, *root, is_sweep, file.spec, file.files_read);
}

absl::StatusOr<std::vector<double>> ParseColonSeparated(const std::string& text) {
  std::vector<double> numbers;
  for (const absl::string_view part : absl::StrSplit(text, ':')) {
    MANYRUN_LET(number, ParseNumber(std::string(part)));
    numbers.push_back(number);
  }
  return numbers;
}

// Removes every value that the file gives a parameter. A value that comes from a scenario, a sweep
// or a sample, and is not simply replaced by `flag`, is recorded in `spec.overridden` so that the
// result can report it.
void ClearParameter(const std::string& name, const SpecFlag& flag, Spec& spec) {
  const std::string_view field = flag.field;
  const auto record = [&]() -> v1::Overridden& {
    v1::Overridden& setting = *spec.add_overridden();
    setting.set_parameter(name);
    return setting;
  };
  spec.mutable_parameters()->erase(name);
  for (v1::Scenario& scenario : *spec.mutable_scenarios()) {
    const auto old = scenario.mutable_parameters()->find(name);
    if (old == scenario.mutable_parameters()->end()) continue;
    v1::Overridden& setting = record();
    setting.set_scenario(scenario.name());
    if (old->second.has_number_value()) setting.set_value(old->second.number_value());
    scenario.mutable_parameters()->erase(old);
  }
  if (spec.mutable_sweep()->erase(name) > 0 && field != "sweep") record().set_sweep(true);
  if (spec.sample().ranges().contains(name)) {
    if (field != "sample.ranges") record().set_sample(true);
    spec.mutable_sample()->mutable_ranges()->erase(name);
    if (spec.sample().ranges().empty()) spec.clear_sample();
  }
}

absl::Status SetField(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  google::protobuf::Message* message = &file.spec;
  const google::protobuf::FieldDescriptor* field = nullptr;
  for (const absl::string_view name : absl::StrSplit(flag.field, '.')) {
    if (field != nullptr) message = message->GetReflection()->MutableMessage(message, field);
    field = message->GetDescriptor()->FindFieldByName(std::string(name));
  }
  return SetScalar(*message, *field, flag.value_name == nullptr ? "true" : text);
}

absl::Status ClearFlag(const SpecFlag& flag, const std::string& /*text*/, SpecFile& file) {
  return SetField({.value_name = "", .field = flag.field}, "false", file);
}

absl::Status SetParameter(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  const Assignment assignment = Split(flag, text);
  MANYRUN_LET(value, ParseValue(assignment.value, file, /*is_sweep=*/false));
  ClearParameter(assignment.name, flag, file.spec);
  (*file.spec.mutable_parameters())[assignment.name] = std::move(value);
  return absl::OkStatus();
}

bool IsRange(const std::string& text) {
  return text.find(':') != std::string::npos && text.find_first_of(",{[") == std::string::npos;
}

// Parses FROM:TO[:STEP], or A,B,C.
absl::StatusOr<Value> ParseRangeOrList(const std::string& text, SpecFile& file) {
  // One mapping is a range or a column of a file, as it is in a spec.
  const bool is_one_mapping = text.starts_with('{') && std::ranges::count(text, '{') == 1;
  if (!IsRange(text))
    return ParseValue(is_one_mapping ? text : "[" + text + "]", file, /*is_sweep=*/true);
  MANYRUN_LET(numbers, ParseColonSeparated(text));
  if (numbers.size() > 3) return absl::InvalidArgumentError("a range is FROM:TO or FROM:TO:STEP");
  Value range;
  auto& fields = *range.mutable_struct_value()->mutable_fields();
  fields["from"].set_number_value(numbers[0]);
  fields["to"].set_number_value(numbers[1]);
  if (numbers.size() == 3) fields["step"].set_number_value(numbers[2]);
  return range;
}

absl::Status SetSweep(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  const Assignment assignment = Split(flag, text);
  MANYRUN_LET(value, ParseRangeOrList(assignment.value, file));
  if (IsRange(assignment.value) && !value.struct_value().fields().contains("step")) {
    (*value.mutable_struct_value()->mutable_fields())["step"].set_number_value(1);
  }
  ClearParameter(assignment.name, flag, file.spec);
  (*file.spec.mutable_sweep())[assignment.name] = std::move(value);
  return absl::OkStatus();
}

absl::Status SetSample(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  const Assignment assignment = Split(flag, text);
  MANYRUN_LET(given, ParseRangeOrList(assignment.value, file));
  if (given.has_list_value() && given.list_value().values_size() < 2) return MalformedError(flag);
  const int points = file.spec.sample().points();
  ClearParameter(assignment.name, flag, file.spec);
  file.spec.mutable_sample()->set_points(points);
  Value& range = (*file.spec.mutable_sample()->mutable_ranges())[assignment.name];
  const auto& fields = given.struct_value().fields();
  if (given.has_list_value()) {
    (*range.mutable_struct_value()->mutable_fields())["choices"] = std::move(given);
  } else if (IsRange(assignment.value) && !fields.contains("step")) {
    for (const char* end : {"from", "to"})
      *range.mutable_list_value()->add_values() = fields.at(end);
  } else {
    range = std::move(given);
  }
  return absl::OkStatus();
}

// The parameter keeps any value that it is given, as that is where a search starts.
absl::Status SetOver(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  const Assignment assignment = Split(flag, text);
  if (assignment.name.empty() || text.ends_with('=')) return MalformedError(flag);
  MANYRUN_LET(value, ParseRangeOrList(assignment.value.empty() ? "{}" : assignment.value, file));
  (*file.spec.mutable_over())[assignment.name] = std::move(value);
  return absl::OkStatus();
}

absl::Status AddConstraint(const SpecFlag& /*flag*/, const std::string& text, SpecFile& file) {
  file.spec.add_subject_to(text);
  return absl::OkStatus();
}

absl::Status AddNames(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  if (text.empty()) return MalformedError(flag);
  auto& names = std::string_view(flag.field) == "bootstrap"
                    ? *file.spec.mutable_bootstrap()
                    : *file.spec.mutable_sensitivity()->mutable_metrics();
  for (const std::string& name : SplitNames(text)) *names.Add() = name;
  return absl::OkStatus();
}

// The field that --minimize or --maximize sets if there is an `over`.
std::string InOptimize(std::string_view field) {
  return "optimize" + std::string(field.substr(field.find('.')));
}

absl::Status SetObjective(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  if (file.spec.over().empty()) return SetField(flag, text, file);
  return SetField({.value_name = flag.value_name, .field = InOptimize(flag.field).c_str()}, text,
                  file);
}

absl::Status SetBudget(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  if (!file.spec.has_optimize() && !file.spec.has_sensitivity()) {
    return absl::InvalidArgumentError(
        "it needs --over, and --minimize, --maximize or --sensitivity");
  }
  if (file.spec.has_optimize()) file.spec.mutable_optimize()->clear_earlier_budgets();
  return SetField({.value_name = flag.value_name,
                   .field = file.spec.has_optimize() ? flag.field : "sensitivity.budget"},
                  text, file);
}

absl::Status SetPrecision(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  const Assignment assignment = Split(flag, text);
  const bool is_relative = assignment.value.ends_with('%');
  MANYRUN_LET(target,
              is_relative ? ParseFraction(assignment.value) : ParseNumber(assignment.value));
  v1::Precision& precision = *file.spec.mutable_precision();
  const double earlier = is_relative ? precision.relative() : precision.absolute();
  if (!precision.metrics().empty() && earlier != target) {
    return absl::InvalidArgumentError("every metric must have the same target");
  }
  is_relative ? precision.set_relative(target) : precision.set_absolute(target);
  for (const std::string& metric : SplitNames(assignment.name)) precision.add_metrics(metric);
  return absl::OkStatus();
}

absl::Status SetTolerance(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  if (file.spec.has_select()) return SetField(flag, text, file);
  return absl::InvalidArgumentError(
      file.spec.has_optimize()
          ? "a search over ranges takes none; --budget says how long it goes on"
          : "it needs --minimize or --maximize");
}

absl::Status SetCap(const SpecFlag& flag, const std::string& text, SpecFile& file) {
  if (!file.spec.over().empty())
    return absl::InvalidArgumentError("with --over, give --budget instead");
  if (!file.spec.has_precision() && !file.spec.has_select()) {
    return absl::InvalidArgumentError("it needs --precision, --minimize or --maximize");
  }
  const SpecFlag cap{.value_name = flag.value_name,
                     .field = file.spec.has_select() ? "select.max_replications" : flag.field};
  return SetField(cap, text, file);
}

constexpr SpecFlag kFlags[] = {
    {"--until", 0, "T", "End each replication at this time", "until", false, SetField},
    {"--warmup", 0, "T|auto", "Start the statistics at this time", "warmup", false, SetField},
    {"--max-events", 0, "N", "End a replication after N events", "max_events", false, SetField},
    {"--seed", 0, "S", "Choose the random numbers (default 1)", "seed", false, SetField},
    {"--set", 0, "NAME=VALUE", "Set a parameter, or a part of one", "parameters", true,
     SetParameter},
    {"--sweep", 0, "NAME=A,B,C", "Try each value; or NAME=FROM:TO[:STEP]", "sweep", true, SetSweep},
    {"--sample", 0, "NAME=LOW:HIGH", "Try points spread over this range", "sample.ranges", true,
     SetSample},
    {"--points", 0, "N", "How many points to sample", "sample.points", false, SetField},
    {"--over", 0, "NAME=FROM:TO", "Search this range; or FROM:TO:STEP, or A,B,C", "over", true,
     SetOver},
    {"--subject-to", 0, "'X <= 1'", "A constraint on parameters, or on means", "subject_to", true,
     AddConstraint},
    {"--bootstrap", 0, "NAME", "Allow for the luck of this observed sample", "bootstrap", true,
     AddNames},
    {"--replications", 'n', "N", "For each scenario (default: chosen for you)", "replications",
     false, SetField},
    {"--precision", 0, "METRIC=1%", "Run until it is known to ±1%; or to ±0.5", "precision", true,
     SetPrecision},
    {"--minimize", 0, "METRIC", "Find the scenario with the least of it", "select.minimize", false,
     SetObjective},
    {"--maximize", 0, "METRIC", "Find the scenario with the most of it", "select.maximize", false,
     SetObjective},
    {"--sensitivity", 0, "METRIC", "Rank the ranges of --over by their effect on it",
     "sensitivity.metrics", true, AddNames},
    {"--budget", 0, "N", "The replications that --over may spend", "optimize.budget", false,
     SetBudget},
    {"--tolerance", 0, "X", "The least difference worth finding", "select.tolerance", false,
     SetTolerance},
    {"--max-replications", 0, "N", "Where those give up (default 100000)",
     "precision.max_replications", false, SetCap},
    {"--confidence", 0, "LEVEL", "Of every interval (default 95%)", "confidence", false, SetField},
    {"--antithetic", 0, nullptr, "Pair replications, with mirrored draws", "antithetic", false,
     SetField},
    {"--controls", 0, nullptr, "Narrow the intervals with control variates", "controls", false,
     SetField},
    {"--no-controls", 0, nullptr, "Do not, although --precision would", "controls", false,
     ClearFlag},
    {"--series", 0, "EVERY", "Show queues and levels over time", "series.every", false, SetField},
};

bool IsObjective(std::string_view field) {
  return field == "select.minimize" || field == "select.maximize";
}

bool IsStoppingRule(const SpecFlag& flag) {
  const std::string_view field = flag.field;
  return field == "replications" || field == "precision" || field == "sensitivity.metrics" ||
         IsObjective(field);
}

// Clears the file's stopping rule. If `new_rule` is of the same kind, its cap and tolerance stay.
void ClearStoppingRule(std::string_view new_rule, Spec& spec) {
  spec.clear_replications();
  if (new_rule == "precision") {
    spec.mutable_precision()->clear_metrics();
    spec.mutable_precision()->clear_relative();
    spec.mutable_precision()->clear_absolute();
  } else {
    spec.clear_precision();
  }
  if (IsObjective(new_rule) && spec.over().empty()) {
    spec.mutable_select()->clear_minimize();
    spec.mutable_select()->clear_maximize();
  } else {
    spec.clear_select();
  }
  if (IsObjective(new_rule) && !spec.over().empty()) {
    spec.clear_sensitivity();
    spec.mutable_optimize()->clear_minimize();
    spec.mutable_optimize()->clear_maximize();
  } else if (new_rule == "sensitivity.metrics") {
    spec.clear_optimize();
    spec.mutable_sensitivity()->clear_metrics();
  }
}

bool NamesParameter(const SpecFlag& flag) {
  return flag.apply == SetParameter || flag.apply == SetSweep || flag.apply == SetSample ||
         flag.apply == SetOver;
}

absl::Status Apply(const Override& override, SpecFile& file) {
  if (ValidUtf8Bytes(override.value) < override.value.size()) {
    return absl::InvalidArgumentError("this is not UTF-8 text");
  }
  if ((NamesParameter(*override.flag) && override.flag->apply != SetOver) ||
      override.flag->apply == SetPrecision) {
    const Assignment assignment = Split(*override.flag, override.value);
    if (assignment.name.empty() || assignment.value.empty()) return MalformedError(*override.flag);
  }
  return override.flag->apply(*override.flag, override.value, file);
}

// Checks that each flag that depends on another, such as --sample on --points, has it from the
// command line or the file.
absl::Status CheckComplete(std::span<const Override> overrides, const Spec& spec) {
  for (const Override& override : overrides) {
    if (IsObjective(override.flag->field) && !spec.has_optimize() &&
        !spec.select().has_tolerance()) {
      return absl::InvalidArgumentError(AsTyped(override) +
                                        " needs --tolerance X, the least difference worth finding");
    }
    if (override.flag->apply == SetOver && !spec.has_optimize() && !spec.has_sensitivity()) {
      return absl::InvalidArgumentError(AsTyped(override) +
                                        " needs --minimize, --maximize or --sensitivity");
    }
    if (override.flag->apply == AddNames && spec.has_sensitivity() && spec.over().empty()) {
      return absl::InvalidArgumentError(AsTyped(override) + " needs --over, to say what may vary");
    }
    if (override.flag->apply == SetSample && spec.sample().points() == 0) {
      return absl::InvalidArgumentError(AsTyped(override) + " needs --points N, with N above 0");
    }
  }
  return absl::OkStatus();
}

absl::Status ContradictionError(const Override& first, const Override& second) {
  return absl::InvalidArgumentError(
      fmt::format("{} contradicts {}; give one of them", AsTyped(second), AsTyped(first)));
}

}  // namespace

std::span<const SpecFlag> SpecFlags() { return kFlags; }

absl::Status ApplyOverrides(std::span<const Override> overrides, SpecFile& file) {
  const Override* rule = nullptr;
  const Override* controls = nullptr;
  std::map<std::pair<bool, std::string>, const Override*> parameters;
  for (const Override& override : overrides) {
    // These replace the file's lists. Its constraints were its search's, so they go with that.
    const std::string_view field = override.flag->field;
    if (field == "subject_to" || (field == "sensitivity.metrics" && file.spec.has_optimize()))
      file.spec.clear_subject_to();
    if (field == "bootstrap") file.spec.clear_bootstrap();
  }
  for (const Override& override : overrides) {
    if (IsStoppingRule(*override.flag)) {
      if (rule != nullptr && rule->flag != override.flag)
        return ContradictionError(*rule, override);
      if (rule == nullptr) ClearStoppingRule(override.flag->field, file.spec);
      rule = &override;
    } else if (std::string_view(override.flag->field) == "controls") {
      if (controls != nullptr && controls->flag != override.flag) {
        return ContradictionError(*controls, override);
      }
      controls = &override;
    } else if (NamesParameter(*override.flag)) {
      const auto [first, is_new] = parameters.emplace(
          std::pair(override.flag->apply == SetOver, Split(*override.flag, override.value).name),
          &override);
      if (!is_new) return ContradictionError(*first->second, override);
    }
    if (const absl::Status status = Apply(override, file); !status.ok()) {
      const std::optional<Diagnostics> in_file = Diagnostics::Of(status);
      const std::string hint = in_file ? in_file->list.diagnostics(0).hint() : "";
      return absl::InvalidArgumentError(AsTyped(override) + ": " + std::string(status.message()) +
                                        (hint.empty() ? "" : "; " + hint));
    }
  }
  return CheckComplete(overrides, file.spec);
}

std::optional<absl::Status> AttributeToFlag(std::span<const Override> overrides,
                                            const absl::Status& error) {
  const Override* cause = nullptr;
  size_t longest = 0;  // A part's path starts with that of its whole.
  int constraints = 0;
  for (const Override& override : overrides) {
    std::string path = override.flag->field;
    if (override.flag->apply == AddConstraint) path += fmt::format("[{}]", constraints++);
    if (path == "bootstrap") path += "." + override.value;
    if (IsObjective(path) && IsAboutField(error, "optimize")) path = InOptimize(path);
    if (override.flag->apply == SetBudget && !IsAboutField(error, "optimize")) {
      path = IsAboutField(error, "budget") ? "budget" : "sensitivity.budget";
    }
    if (NamesParameter(*override.flag)) path += "." + Split(*override.flag, override.value).name;
    if (!IsAboutField(error, path) || path.size() < longest) continue;
    cause = &override;
    longest = path.size();
  }
  if (cause == nullptr) return std::nullopt;
  const std::string message(error.message());
  // An error within a parameter's value still says where.
  const bool is_within = NamesParameter(*cause->flag) && message[longest] != ':';
  return absl::Status(
      error.code(),
      AsTyped(*cause) + (is_within ? ": " + message.substr(std::strlen(cause->flag->field) + 1)
                                   : message.substr(message.find(':', longest))));
}

std::string AsTyped(const Override& override) {
  const SpecFlag& flag = *override.flag;
  std::string name = flag.letter == '\0' ? flag.name : std::string{'-', flag.letter};
  return flag.value_name == nullptr ? name : name + " " + ShellQuote(override.value);
}

}  // namespace manyrun::client
