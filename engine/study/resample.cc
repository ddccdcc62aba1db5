#include "engine/study/resample.h"

#include <utility>
#include <vector>

#include "engine/bytecode/datum.h"
#include "engine/random/site_key.h"

namespace manyrun {

size_t SampleSize(const ParameterValue& sample) {
  if (const Datum* const rows = AsDatum(sample, Datum::kRows)) return rows->row_count;
  const auto items = ItemsOf(sample);
  return items ? items->size() : 0;
}

ParameterValue Resample(const ParameterValue& sample, std::string_view name, uint64_t number,
                        uint64_t seed) {
  const uint64_t key = SubsiteKey(SubsiteKey(NamedSiteKey(name, "bootstrap"), seed), number);
  const auto draw_from = [key]<typename Item>(const std::vector<Item>& items) {
    std::vector<Item> drawn;
    drawn.reserve(items.size());
    for (size_t i = 0; i < items.size(); ++i)
      drawn.push_back(items[SubsiteKey(key, i) % items.size()]);
    return drawn;
  };
  if (const Datum* const rows = AsDatum(sample, Datum::kRows)) {
    Datum table = *rows;
    for (DataColumn& column : table.columns) column.cells = draw_from(column.cells);
    return Share(std::move(table));
  }
  const auto items = ItemsOf(sample);
  return items ? ListValue(draw_from(*items)) : sample;
}

}  // namespace manyrun
