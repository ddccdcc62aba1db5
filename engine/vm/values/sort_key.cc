#include "engine/vm/values/sort_key.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>

#include "engine/vm/values/string_table.h"

namespace manyrun::vm {
namespace {

constexpr size_t kMaxWordsOfKey = 48;
constexpr int kMaxDepthOfKey = 8;
// The end is less than any word that starts a value, so a shorter sequence comes first.
constexpr uint64_t kEndOfSequence = 0;
constexpr uint64_t kStartOfSequence = 1;

}  // namespace

bool SortKeyWriter::Write(Value value, Comparison comparison, int depth) {
  if (words_.size() > kMaxWordsOfKey || depth > kMaxDepthOfKey) return false;
  if (value.is_number()) {
    words_.push_back(SortWordOf(value.number()));
    return !std::isnan(value.number());
  }
  // Not by its address, as a string may be collected and made again.
  if (value.Is(Value::Kind::kString)) return WriteText(TextOf(value));
  if (value.Is(Value::Kind::kCell) && comparison != Comparison::kIdentity) {
    return WriteCell(*value.pointer<Cell>(), comparison, depth);
  }
  words_.push_back(std::bit_cast<uint64_t>(value));
  return comparison != Comparison::kOrder;
}

// Each word has seven bytes of the text. Its last byte grows with the length that was left.
bool SortKeyWriter::WriteText(std::string_view text) {
  constexpr size_t kBytes = 7;
  if (text.size() > kBytes * kMaxWordsOfKey) return false;
  while (true) {
    uint64_t word = 1 + std::min(text.size(), kBytes + 1);
    for (size_t i = 0; i < std::min(text.size(), kBytes); ++i) {
      word |= uint64_t{static_cast<uint8_t>(text[i])} << (56 - 8 * i);
    }
    words_.push_back(word);
    if (text.size() <= kBytes) return true;
    text.remove_prefix(kBytes);
  }
}

bool SortKeyWriter::WriteCell(const Cell& cell, Comparison comparison, int depth) {
  if (cell.is_dict_or_set()) return false;
  const auto write = [&](Value item) { return Write(item, comparison, depth + 1); };
  const RecordType* const type = context_.ClassOf(cell);
  if (type == nullptr) {
    has_read_contents_ |= cell.shape == kListShape;
    if (depth > 0) words_.push_back(kStartOfSequence);
    if (!std::ranges::all_of(cell.span(), write)) return false;
    words_.push_back(kEndOfSequence);
    return true;
  }
  if (type->equals != kNoFunction) return false;
  if (!type->is_compared_by_fields() && comparison == Comparison::kEquality) {
    return Write(cell.AsValue(), Comparison::kIdentity, depth);
  }
  if (comparison == Comparison::kOrder) {
    if (!type->is_ordered || type->less != kNoFunction) return false;
    form_ = form_ * 0x10001 + cell.shape;
  }
  has_read_contents_ = true;
  if (type->compared_fields.empty()) words_.push_back(kStartOfSequence);
  return std::ranges::all_of(type->compared_fields,
                             [&](int32_t field) { return write(cell.items[field]); });
}

}  // namespace manyrun::vm
