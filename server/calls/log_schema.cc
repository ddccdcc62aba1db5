#include "server/calls/log_schema.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "server/convert/diagnostic_text.h"

namespace manyrun::server {
namespace {

absl::Status UnknownLogError(const std::string& name, const std::set<std::string>& names) {
  constexpr size_t kMostListed = 20;
  std::vector<std::string> known(names.begin(), names.end());
  std::string hint = DidYouMean(name, known);
  if (known.size() > kMostListed) {
    known.resize(kMostListed);
    known.emplace_back("...");
  }
  if (hint.empty()) hint = "; there are " + absl::StrJoin(known, ", ");
  return absl::InvalidArgumentError(absl::StrCat("no log is named '", name, "'", hint));
}

}  // namespace

absl::StatusOr<LogSchema> LogSchema::Find(const Plan& plan, const std::string& name) {
  using enum LogColumn::Type;
  LogSchema schema;
  schema.AddColumns(
      {{"scenario", kText}, {"replication", kInteger}, {"time", LogColumn::Type::kTime}});
  std::set<const std::vector<LogInfo>*> seen;
  std::set<std::string> names;
  for (const Scenario& scenario : plan.scenarios) {
    const std::vector<LogInfo>* const logs = scenario.model->logs.get();
    if (logs == nullptr) return absl::InvalidArgumentError("a model written in C++ has no logs");
    if (!seen.insert(logs).second) continue;
    for (const LogInfo& log : *logs) {
      names.insert(log.name);
      if (log.name == name) schema.places_[logs] = schema.AddColumns(log.columns);
    }
  }
  if (!schema.places_.empty()) {
    schema.new_builder_ = std::bind_front(NewModelLog, name);
    return schema;
  }
  for (const auto& [log, new_builder] : {std::pair(DescribeRequestLog(), &NewRequestLog),
                                         std::pair(DescribeProcessLog(), &NewProcessLog)}) {
    names.insert(log.name);
    if (log.name != name) continue;
    const std::vector<int> places = schema.AddColumns(log.columns);
    for (const std::vector<LogInfo>* logs : seen) schema.places_[logs] = places;
    schema.new_builder_ = new_builder;
    return schema;
  }
  // The top level may have failed before it made the log. Replaying it then reports that failure.
  if (std::ranges::any_of(plan.scenarios, [](const Scenario& each) {
        return each.model->startup_error.has_value();
      })) {
    schema.new_builder_ = std::bind_front(NewModelLog, name);
    return schema;
  }
  return UnknownLogError(name, names);
}

const std::vector<int>* LogSchema::PlacesIn(const Scenario& scenario) const {
  const auto found = places_.find(scenario.model->logs.get());
  return found != places_.end() ? &found->second : nullptr;
}

std::vector<int> LogSchema::AddColumns(const std::vector<LogColumn>& columns) {
  using Column = v1::LogHeader::Column;
  // The protocol lists the engine's types in the engine's order, after UNSPECIFIED.
  static_assert(static_cast<int>(LogColumn::Type::kText) + 1 == Column::TEXT);
  std::vector<int> places;
  for (const auto& [name, type] : columns) {
    const auto [entry, is_new] = place_of_column_.emplace(name, header_.columns_size());
    if (is_new) header_.add_columns()->set_name(name);
    Column& column = *header_.mutable_columns(entry->second);
    column.set_type(std::max(column.type(), static_cast<Column::Type>(static_cast<int>(type) + 1)));
    places.push_back(entry->second);
  }
  return places;
}

}  // namespace manyrun::server
