#include "engine/metrics/meter.h"

namespace manyrun {

void MetricWriter::AddName(std::string_view suffix) {
  MetricInfo& info = infos_->emplace_back(*owner_);
  if (!suffix.empty()) info.name.append(".").append(suffix);
}

}  // namespace manyrun
