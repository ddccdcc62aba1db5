#include "server/convert/spec_from_proto.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/bytecode/datum.h"
#include "proto/mappings.h"
#include "server/base/valid_utf8.h"
#include "server/convert/diagnostic_text.h"
#include "server/convert/frame_reader.h"
#include "server/convert/stacked_rows.h"
#include "server/convert/table_reader.h"

namespace manyrun::server {
namespace {

using google::protobuf::ListValue;
using google::protobuf::Struct;
using google::protobuf::Value;
using ValueMap = google::protobuf::Map<std::string, Value>;

std::string ConvertResult(const Value& value) {
  switch (value.kind_case()) {
    case Value::kNumberValue:
      return std::isnan(value.number_value()) ? "NaN" : "a number";
    case Value::kStringValue:
      return absl::StrCat("the text '", Abridge(value.string_value(), 60), "'");
    case Value::kBoolValue:
      return value.bool_value() ? "true" : "false";
    case Value::kStructValue:
      return "a mapping";
    case Value::kListValue:
      return absl::StrCat("a list of ", value.list_value().values_size());
    default:
      return "nothing";
  }
}

// By rank. The entries that have none come last, alphabetically.
auto InOrder(const ValueMap& map, const std::unordered_map<std::string_view, size_t>& ranks) {
  std::vector<std::tuple<size_t, std::string_view, const Value*>> entries;
  for (const auto& [name, value] : map) {
    const auto rank = ranks.find(name);
    entries.emplace_back(rank == ranks.end() ? ranks.size() : rank->second, name, &value);
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

// Reads the loosely typed parts of a spec. It records the first error, with the path to the field,
// and continues with a placeholder value so that its methods need not return statuses.
class SpecReader {
 public:
  SpecReader(const v1::ExperimentSpec& proto, std::span<const ParameterInfo> parameters,
             const std::optional<ModelClock>& clock)
      : proto_(proto), parameters_(parameters), clock_(clock) {
    for (const ParameterInfo& parameter : parameters) ranks_.emplace(parameter.name, ranks_.size());
  }

  const absl::Status& status() const { return status_; }

  void ReadWarmup(const Value& value, ExperimentSpec& spec) {
    const PathScope step(*this, "warmup");
    spec.auto_warmup = value.string_value() == "auto";
    if (!spec.auto_warmup) spec.warmup = Number(value, "a time, or auto");
  }

  void ReadTables(const v1::ExperimentSpec& proto) {
    const PathScope step(*this, "tables");
    tables_ = Items(proto.tables(), [&](const v1::Table& table) {
      const auto& values = table.values();
      if (std::ranges::any_of(values, [](double x) { return std::isnan(x); })) Fail("holds NaN");
      if (table.columns() > 0 && values.size() % table.columns() != 0)
        Fail("its last row is short");
      return std::optional<ParameterValue>();
    });
  }

  std::vector<ParameterSetting> Parameters(const ValueMap& map) {
    const PathScope step(*this, "parameters");
    return Entries(map, [&](const std::string& name, const Value& value) {
      return ParameterSetting{name, Parameter(value, name)};
    });
  }

  std::vector<ScenarioSpec> Scenarios(const v1::ExperimentSpec& proto) {
    const PathScope step(*this, "scenarios");
    return Items(proto.scenarios(), [&](const v1::Scenario& scenario) {
      return ScenarioSpec{scenario.name(), Parameters(scenario.parameters())};
    });
  }

  std::vector<SweepAxis> Sweep(const ValueMap& map) {
    const PathScope step(*this, "sweep");
    return Entries(map, [&](const std::string& name, const Value& value) {
      if (value.has_struct_value()) return SweepAxis{name, Range(value.struct_value())};
      if (!value.has_list_value()) Expected("a list of values, or {from, to, step}", value);
      return SweepAxis{name, Items(value.list_value().values(),
                                   [&](const Value& item) { return Parameter(item, name); })};
    });
  }

  SampleSpec Sample(const v1::Sample& sample) {
    const PathScope step(*this, "sample.ranges");
    const auto range = [&](const std::string& name, const Value& value) {
      if (value.has_struct_value()) {
        OverRange given = OpenRange(name, value.struct_value().fields());
        if (given.choices.empty() && !(given.from && given.to))
          Fail("a range needs both from and to");
        return SampleRange{name, given.from.value_or(0), given.to.value_or(0), given.step,
                           std::move(given.choices)};
      }
      if (value.list_value().values_size() != 2)
        Expected("[lowest, highest], {from, to, step} or {choices}", value);
      std::vector<double> ends = Numbers(value.list_value());
      ends.resize(2);
      return SampleRange{name, ends[0], ends[1]};
    };
    return {sample.points(), Entries(sample.ranges(), range)};
  }

  std::vector<OverRange> Over(const ValueMap& map) {
    const PathScope step(*this, "over");
    return Entries(map, [&](const std::string& name, const Value& value) {
      if (value.has_list_value())
        return OverRange{.parameter = name, .choices = Choices(name, value)};
      if (!value.has_struct_value() && !value.has_null_value())
        Expected("a list of choices, or {from, to, step}", value);
      return OpenRange(name, value.struct_value().fields());
    });
  }

 private:
  using Key = std::variant<std::string_view, int>;

  // Appends a key to the current path for as long as it exists.
  class PathScope {
   public:
    PathScope(SpecReader& reader, Key key) : path_(reader.path_) { path_.push_back(key); }
    ~PathScope() { path_.pop_back(); }

   private:
    std::vector<Key>& path_;
  };

  void Fail(const std::string& cause) {
    if (!status_.ok()) return;
    std::string path;
    for (const Key& key : path_) {
      if (const int* index = std::get_if<int>(&key)) {
        absl::StrAppend(&path, "[", *index, "]");
      } else {
        path.append(path.empty() ? "" : ".").append(std::get<std::string_view>(key));
      }
    }
    status_ = absl::InvalidArgumentError(absl::StrCat(path, ": ", cause));
  }

  void Expected(const char* wanted, const Value& found) {
    Fail(absl::StrCat("expected ", wanted, ", but found ", ConvertResult(found)));
  }

  template <typename Item, typename Read>
  auto Items(const google::protobuf::RepeatedPtrField<Item>& items, Read read)
      -> std::vector<std::invoke_result_t<Read, const Item&>> {
    std::vector<std::invoke_result_t<Read, const Item&>> results;
    results.reserve(items.size());
    for (int i = 0; i < items.size() && status_.ok(); ++i) {
      const PathScope step(*this, i);
      results.push_back(read(items[i]));
    }
    return results;
  }

  // Reads in the model's order.
  template <typename Read>
  auto Entries(const ValueMap& map, Read read)
      -> std::vector<std::invoke_result_t<Read, const std::string&, const Value&>> {
    std::vector<std::invoke_result_t<Read, const std::string&, const Value&>> results;
    for (const auto& [rank, name, value] : InOrder(map, ranks_)) {
      const PathScope step(*this, name);
      results.push_back(read(std::string(name), *value));
    }
    return results;
  }

  double Number(const Value& value, const char* wanted = "a number") {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (value.has_number_value() && !std::isnan(value.number_value())) return value.number_value();
    if (value.string_value() == "Infinity") return kInfinity;
    if (value.string_value() == "-Infinity") return -kInfinity;
    Expected(wanted, value);
    return 0;
  }

  std::vector<double> Numbers(const ListValue& list) {
    return Items(list.values(), [&](const Value& item) { return Number(item); });
  }

  // A mapping has no order of its own, so its keys are alphabetical unless it lists them.
  ParameterValue Mapping(const ValueMap& fields) {
    std::unordered_map<std::string_view, size_t> ranks;
    if (const auto order = fields.find(kOrderKey); order != fields.end()) {
      for (const Value& key : order->second.list_value().values())
        ranks.emplace(key.string_value(), ranks.size());
    }
    Datum map = {.kind = Datum::kMap};
    for (const auto& [rank, key, value] : InOrder(fields, ranks)) {
      if (key == kOrderKey || value->has_null_value()) continue;
      const PathScope step(*this, key);
      map.keys.push_back(TextValue(std::string(key)));
      map.items.push_back(Data(*value));
    }
    return Share(std::move(map));
  }

  // Protobuf's parser bounds the depth of this recursion.
  ParameterValue Data(const Value& value) {
    if (value.has_struct_value()) return Mapping(value.struct_value().fields());
    if (value.has_string_value()) return TextValue(value.string_value());
    if (value.has_bool_value()) return value.bool_value() ? 1.0 : 0.0;
    if (!value.has_list_value()) return Number(value, "a value");
    return manyrun::ListValue(
        Items(value.list_value().values(), [&](const Value& item) { return Data(item); }));
  }

  // Null for a part, an unknown name, or a C++ model's parameter.
  const ParameterType* TypeNamed(const std::string& name) const {
    const auto rank = ranks_.find(name);
    return rank != ranks_.end() ? parameters_[rank->second].type.get() : nullptr;
  }

  ParameterValue Numbers(size_t index) {
    if (!status_.ok()) return 0.0;
    if (!tables_[index]) tables_[index] = Unpack(proto_.tables(static_cast<int>(index)));
    return *tables_[index];
  }

  static ParameterValue Unpack(const v1::Table& table) {
    const auto& values = table.values();
    const size_t columns = table.columns();
    NumberList list;
    if (columns == 0) {
      list.numbers.assign(values.begin(), values.end());
    } else {
      list.lists.reserve(values.size() / columns);
      for (auto row = values.begin(); row != values.end(); row += columns) {
        list.lists.push_back({.numbers = {row, row + columns}});
      }
    }
    return std::make_shared<const NumberList>(std::move(list));
  }

  // The rows that a table gives the named parameter, or else its numbers.
  ParameterValue FromTable(size_t index, const std::string& name) {
    const v1::Table& table = proto_.tables(static_cast<int>(index));
    const ParameterType* const type = TypeNamed(name);
    if (type == nullptr || type->kind != ParameterType::kTable) {
      if (!ranks_.contains(name)) return Numbers(index);  // An unknown name has its own error.
      if (table.has_sheet()) {
        Fail("this is not a table; for a list from a file, write {csv: FILE, column: NAME}");
      } else if (const absl::Status found = FindNonNumber(table); !found.ok()) {
        Fail(std::string(found.message()) + "; only a table takes text, times and gaps");
      }
      return Numbers(index);
    }
    const auto [rows, is_new] = rows_.try_emplace({index, type}, 0.0);
    if (is_new && status_.ok()) {
      const absl::StatusOr<ParameterValue> read = ReadTable(table, *type, clock_);
      read.ok() ? static_cast<void>(rows->second = *read)
                : Fail(std::string(read.status().message()));
    }
    return rows->second;
  }

  static bool RefersToTable(const Value& value) {
    const ValueMap& fields = value.struct_value().fields();
    return fields.size() == 1 && fields.contains("table");
  }

  // A table's rows may come from several files, one after another.
  ParameterValue FromTables(const ListValue& list, const std::string& name) {
    std::vector<ParameterValue> parts = Items(list.values(), [&](const Value& item) {
      if (RefersToTable(item)) return Parameter(item, name);
      Expected("a file, like the other entries", item);
      return ParameterValue(0.0);
    });
    if (!status_.ok()) return 0.0;
    std::vector<const Datum*> files;
    for (const ParameterValue& part : parts) files.push_back(AsDatum(part, Datum::kRows));
    if (files[0] == nullptr) return manyrun::ListValue(std::move(parts));
    const auto [rows, is_new] = stacks_.try_emplace(std::move(files), 0.0);
    if (is_new) rows->second = StackRows(parts);
    return rows->second;
  }

  ParameterValue Parameter(const Value& value, const std::string& name) {
    if (std::ranges::any_of(value.list_value().values(), RefersToTable)) {
      return FromTables(value.list_value(), name);
    }
    if (!RefersToTable(value)) return Data(value);
    const Value& given = value.struct_value().fields().at("table");
    // A mapping's only key may happen to be "table".
    const ParameterType* const type = TypeNamed(name);
    const bool is_mapping = type != nullptr && (type->kind == ParameterType::kDict ||
                                                type->kind == ParameterType::kRecord);
    const double index = is_mapping ? given.number_value() : Number(given);
    const bool is_there = index >= 0 && index < tables_.size() && index == std::trunc(index);
    if (is_mapping && !is_there) return Data(value);
    if (is_there) return FromTable(static_cast<size_t>(index), name);
    Fail(absl::StrCat("there is no table ", index));
    return 0.0;
  }

  SweepRange Range(const Struct& mapping) {
    const std::string keys[] = {"from", "to", "step"};
    const auto numbers = Entries(mapping.fields(), [&](const auto& key, const Value& value) {
      if (std::ranges::find(keys, key) == std::end(keys)) {
        Fail("a range has only the keys from, to and step" + DidYouMean(key, keys));
      }
      return std::pair(key, Number(value));
    });
    std::unordered_map<std::string, double> range(numbers.begin(), numbers.end());
    if (!range.contains("from") || !range.contains("to")) Fail("a range needs both from and to");
    range.emplace("step", 1);
    return {range["from"], range["to"], range["step"]};
  }

  std::vector<ParameterValue> Choices(const std::string& name, const Value& list) {
    if (list.list_value().values().empty()) Expected("a list of choices", list);
    return Items(list.list_value().values(),
                 [&](const Value& item) { return Parameter(item, name); });
  }

  // A range that may leave out any of its keys.
  OverRange OpenRange(const std::string& name, const ValueMap& fields) {
    const std::string keys[] = {"from", "to", "step", "choices"};
    OverRange range{.parameter = name};
    for (const auto& [rank, key, value] : InOrder(fields, {})) {
      const PathScope step(*this, key);
      if (key == "choices") {
        range.choices = Choices(name, *value);
      } else if (std::ranges::count(keys, key) > 0) {
        (key == "from" ? range.from : key == "to" ? range.to : range.step) = Number(*value);
      } else if (key != kOrderKey) {
        Fail("a range has only the keys from, to and step, or choices" +
             DidYouMean(std::string(key), keys));
      }
    }
    if (!range.choices.empty() && (range.from || range.to || range.step))
      Fail("give either choices or a range, not both");
    return range;
  }

  const v1::ExperimentSpec& proto_;
  const std::span<const ParameterInfo> parameters_;
  const std::optional<ModelClock> clock_;
  std::map<std::pair<size_t, const ParameterType*>, ParameterValue> rows_;  // So each is read once.
  std::map<std::vector<const Datum*>, ParameterValue> stacks_;              // So each is held once.
  std::unordered_map<std::string_view, size_t> ranks_;
  std::vector<std::optional<ParameterValue>> tables_;  // The numbers of those in use as lists.
  std::vector<Key> path_;
  absl::Status status_;
};

PrecisionSpec PrecisionFromProto(const v1::Precision& proto) {
  PrecisionSpec precision{.metrics = {proto.metrics().begin(), proto.metrics().end()}};
  if (proto.has_relative()) precision.relative = proto.relative();
  if (proto.has_absolute()) precision.absolute = proto.absolute();
  if (proto.has_max_replications()) precision.max_replications = proto.max_replications();
  return precision;
}

SelectSpec SelectFromProto(const v1::Select& proto) {
  SelectSpec select{proto.minimize(), proto.maximize(), proto.tolerance()};
  if (proto.has_max_replications()) select.max_replications = proto.max_replications();
  return select;
}

OptimizeSpec OptimizeFromProto(const v1::Optimize& proto) {
  OptimizeSpec optimize{
      .minimize = proto.minimize(),
      .maximize = proto.maximize(),
      .earlier_budgets = {proto.earlier_budgets().begin(), proto.earlier_budgets().end()}};
  if (proto.has_budget()) optimize.budget = proto.budget();
  return optimize;
}

SensitivitySpec SensitivityFromProto(const v1::Sensitivity& proto) {
  SensitivitySpec sensitivity{.metrics = {proto.metrics().begin(), proto.metrics().end()}};
  if (proto.has_budget()) sensitivity.budget = proto.budget();
  return sensitivity;
}

}  // namespace

absl::StatusOr<ExperimentSpec> SpecFromProto(const v1::ExperimentSpec& proto,
                                             std::span<const ParameterInfo> parameters,
                                             const std::optional<ModelClock>& clock) {
  if (const auto& unknown = proto.GetReflection()->GetUnknownFields(proto); !unknown.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the spec has a field numbered ", unknown.field(0).number(),
                     ", which this server does not know; is it older than the client?"));
  }
  ExperimentSpec spec;
  if (proto.has_until()) spec.until = proto.until();
  if (proto.has_max_events()) spec.max_events = proto.max_events();
  if (proto.has_seed()) spec.seed = proto.seed();
  if (proto.has_confidence()) spec.confidence = proto.confidence();
  if (proto.has_replications()) spec.replications = proto.replications();
  if (proto.has_precision()) spec.precision = PrecisionFromProto(proto.precision());
  if (proto.has_select()) spec.select = SelectFromProto(proto.select());
  if (proto.has_optimize()) spec.optimize = OptimizeFromProto(proto.optimize());
  if (proto.has_sensitivity()) spec.sensitivity = SensitivityFromProto(proto.sensitivity());
  spec.subject_to.assign(proto.subject_to().begin(), proto.subject_to().end());
  spec.bootstrap.assign(proto.bootstrap().begin(), proto.bootstrap().end());
  spec.leading_metrics.assign(proto.leading_metrics().begin(), proto.leading_metrics().end());
  if (proto.has_series()) spec.series_every = proto.series().every();
  spec.antithetic = proto.antithetic();
  spec.controls = proto.controls();

  SpecReader reader(proto, parameters, clock);
  if (proto.has_warmup()) reader.ReadWarmup(proto.warmup(), spec);
  reader.ReadTables(proto);
  spec.parameters = reader.Parameters(proto.parameters());
  spec.scenarios = reader.Scenarios(proto);
  spec.sweep = reader.Sweep(proto.sweep());
  if (proto.has_sample()) spec.sample = reader.Sample(proto.sample());
  spec.over = reader.Over(proto.over());
  if (!reader.status().ok()) return reader.status();
  return spec;
}

}  // namespace manyrun::server
