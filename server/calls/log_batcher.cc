#include "server/calls/log_batcher.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "engine/replication/model_error.h"
#include "engine/stats/estimate.h"
#include "server/base/valid_utf8.h"

namespace manyrun::server {

LogBatcher::LogBatcher(const LogSchema& schema)
    : schema_(schema), last_text_(schema.header().columns_size(), -1) {}

void LogBatcher::SetReplication(const Scenario& scenario, int64_t replication) {
  scenario_name_ = ValidUtf8(scenario.name);
  places_ = schema_.PlacesIn(scenario);
  replication_ = replication;
}

void LogBatcher::Add(double time, std::span<const LogCell> cells) {
  if (places_ == nullptr) return;
  const int width = schema_.header().columns_size();
  auto& values = *reply_.mutable_batch()->mutable_values();
  values.Resize(values.size() + width, kUndefined);
  bytes_ += width * sizeof(double);
  double* const row = values.mutable_data() + values.size() - width;
  row[LogSchema::kScenario] = IndexOf(LogSchema::kScenario, scenario_name_);
  row[LogSchema::kReplication] = static_cast<double>(replication_);
  row[LogSchema::kTime] = time;
  for (const LogCell& cell : cells) {
    // Only a replication that is about to fail can have another log than its scenario has.
    if (cell.column >= std::ssize(*places_)) continue;
    const int place = (*places_)[cell.column];
    if (schema_.header().columns(place).type() != v1::LogHeader::Column::TEXT) {
      row[place] = cell.number;
    } else if (cell.text) {
      row[place] = IndexOf(place, *cell.text);
    } else if (!std::isnan(cell.number)) {
      row[place] = IndexOf(place, Show(cell.number));
    }
  }
}

double LogBatcher::IndexOf(int place, std::string_view text) {
  int& index = last_text_[place];
  if (index >= 0 && reply_.batch().texts(index) == text) return index;
  if (const auto found = index_of_text_.find(text); found != index_of_text_.end()) {
    return index = found->second;
  }
  index = reply_.batch().texts_size();
  index_of_text_.emplace(*reply_.mutable_batch()->add_texts() = text, index);
  bytes_ += sizeof(std::string) + text.size();
  return index;
}

v1::LogResponse LogBatcher::Take() {
  index_of_text_.clear();
  std::ranges::fill(last_text_, -1);
  bytes_ = 0;
  return std::exchange(reply_, {});
}

}  // namespace manyrun::server
