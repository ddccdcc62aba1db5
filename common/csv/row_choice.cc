#include "common/csv/row_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"

namespace manyrun {
namespace {

bool ParseRowNumber(std::string_view text, size_t& row) {
  uint32_t number = 0;
  const bool is_number = absl::SimpleAtoi(std::string(text), &number);
  row = number;
  return is_number && row > 0;
}

std::string RangeText(const RowChoice::Range& range) {
  if (range.first == RowChoice::kTop) return "all";
  if (range.first == range.last) return std::to_string(range.first);
  if (range.last == RowChoice::kBottom) return fmt::format("{}-", range.first);
  return fmt::format("{}-{}", range.first, range.last);
}

}  // namespace

absl::Status RowChoice::Add(std::string_view text) {
  Range range{kTop, kBottom};
  if (text != "all") {
    const size_t dash = text.find('-');
    const std::string_view last = dash == std::string_view::npos ? text : text.substr(dash + 1);
    if (!ParseRowNumber(text.substr(0, dash), range.first) ||
        (!last.empty() && !ParseRowNumber(last, range.last))) {
      return absl::InvalidArgumentError("expected a row's number, a range of rows, or all");
    }
  }
  if (range.last < range.first || (!ranges_.empty() && range.first <= ranges_.back().last)) {
    return absl::InvalidArgumentError("rows go from the top down, and each is given once");
  }
  Add(range);
  return absl::OkStatus();
}

void RowChoice::Add(Range range) {
  if (range.last < range.first) return;
  if (!ranges_.empty() && ranges_.back().last + 1 == range.first) {
    ranges_.back().last = range.last;
  } else {
    ranges_.push_back(range);
  }
}

bool RowChoice::Contains(size_t row) const {
  const auto range = std::ranges::lower_bound(ranges_, row, {}, &Range::last);
  return range != ranges_.end() && range->first <= row;
}

std::vector<std::string> RowChoice::Texts() const {
  std::vector<std::string> texts;
  for (const Range& range : ranges_) texts.push_back(RangeText(range));
  return texts;
}

std::string RowChoice::Text() const {
  const std::string list = absl::StrJoin(Texts(), ", ");
  return ranges_.size() == 1 ? list : "[" + list + "]";
}

}  // namespace manyrun
