// The rows of a file that are data, as `rows:` gives them.

#ifndef MANYRUN_COMMON_CSV_ROW_CHOICE_H_
#define MANYRUN_COMMON_CSV_ROW_CHOICE_H_

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace manyrun {

// Rows are numbered as a spreadsheet shows them: from 1, counting the header and empty rows.
class RowChoice {
 public:
  // These stand for the row under the header, and for the file's last.
  static constexpr size_t kTop = 0;
  static constexpr size_t kBottom = std::numeric_limits<size_t>::max();

  // Both ends are included.
  struct Range {
    size_t first;
    size_t last;
  };

  // Adds "7", "2-13", "2-" or "all", which must come after the rows so far.
  absl::Status Add(std::string_view text);
  // Adds nothing if the range is empty.
  void Add(Range range);

  const std::vector<Range>& ranges() const { return ranges_; }
  bool Contains(size_t row) const;
  // Each range, as Add takes it.
  std::vector<std::string> Texts() const;
  // In a spec's syntax: "2-13" or "[2-5, 7]".
  std::string Text() const;

 private:
  std::vector<Range> ranges_;  // In order.
};

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_ROW_CHOICE_H_
