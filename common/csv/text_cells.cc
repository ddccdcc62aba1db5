#include "common/csv/text_cells.h"

namespace manyrun {
namespace {

// A column with more than this is mostly of ids or dates, where looking for repeats would cost more
// than all the rest of the reading.
constexpr size_t kMaxTextsRemembered = 4000;

}  // namespace

void TextCells::Add(std::string_view text) {
  if (text.empty()) return codes_.push_back(0);
  const auto known = known_.find(absl::string_view(text.data(), text.size()));
  if (known != known_.end()) return codes_.push_back(known->second);
  codes_.push_back(static_cast<uint32_t>(ends_.size()));
  ends_.push_back(texts_.append(text).size());
  if (known_.size() < kMaxTextsRemembered) known_.emplace(text, codes_.back());
}

std::string_view TextCells::TextOf(uint32_t code) const {
  const size_t start = code == 0 ? 0 : ends_[code - 1];
  return std::string_view(texts_).substr(start, ends_[code] - start);
}

}  // namespace manyrun
