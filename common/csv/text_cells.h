#ifndef MANYRUN_COMMON_CSV_TEXT_CELLS_H_
#define MANYRUN_COMMON_CSV_TEXT_CELLS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace manyrun {

// The texts in one column of a table. Each has a code, which the rows that repeat it usually share,
// so that it is kept and interpreted once.
class TextCells {
 public:
  void Add(std::string_view text);

  bool empty() const { return codes_.empty(); }
  size_t code_count() const { return ends_.size(); }
  // 0 for an empty text, and for a row that was never added.
  uint32_t CodeAt(size_t row) const { return row < codes_.size() ? codes_[row] : 0; }
  std::string_view TextOf(uint32_t code) const;
  std::string_view TextAt(size_t row) const { return TextOf(CodeAt(row)); }

 private:
  std::vector<uint32_t> codes_;
  std::string texts_;               // One after another.
  std::vector<size_t> ends_ = {0};  // By code.
  absl::flat_hash_map<std::string, uint32_t> known_;
};

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_TEXT_CELLS_H_
