// Finds the rows of a table that are totals or averages of other rows, and so are not data.
//
// No one sign is enough: "Total hip replacement" is data, and so is an hour whose rate happens to
// be the sum of the two before it. So a row is a total if its label is just a word for that, or if
// it shows two of three signs:
//
//   - its label has such a word in it;
//   - its label is unlike the others, as a blank or a word is among hours;
//   - its numbers are the sum or the mean of other rows.

#ifndef MANYRUN_COMMON_CSV_TOTAL_ROWS_H_
#define MANYRUN_COMMON_CSV_TOTAL_ROWS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/csv/total_words.h"

namespace manyrun {

struct TotalRow {
  size_t index;  // An index into the rows that were added.
  size_t label;  // The label that marks it as a total.
  bool adds_up;  // Whether it was identified by its sums, and not by its label alone.
};

class TotalRowFinder {
 public:
  static constexpr size_t kMaxLabels = 4;
  // A row's first cells that are not among its numbers. Those that it lacks are empty.
  using Labels = std::array<std::string_view, kMaxLabels>;

  // Labels that the model reads as names may have any form: ICU is no odder than wards 1 and 2.
  explicit TotalRowFinder(bool labels_are_names) : labels_are_names_(labels_are_names) {}

  void AddRow(const Labels& labels);

  // Whether any row has a label.
  bool has_labels() const { return has_labels_; }

  // `numbers` holds the rows that were added, in row-major order. Takes linear time.
  std::vector<TotalRow> Find(std::span<const double> numbers) const;

 private:
  // "08:00" is kNumeric, "Line 2" is kCode, and "North" is kWords.
  enum class Shape : uint8_t { kNumeric, kCode, kWords, kBlank };

  // One byte, as there may be millions of rows.
  struct Label {
    Shape shape : 2 = Shape::kBlank;
    TotalWording wording : 3 = TotalWording::kNone;
    bool repeats_above : 1 = false;
  };

  struct LabelColumn {
    Shape UsualShape() const;
    bool IsUnusual(Shape shape) const;

    std::array<size_t, 4> shape_counts{};
    // The weakest wording in the column. A word that every row has does not mark a total.
    TotalWording least_wording = TotalWording::kTotal;
    std::string latest_text;
    // One for each row, for as long as the column has held nothing but numbers.
    std::vector<double> numbers;
    double sum = 0;
  };

  // A row whose labels suggest that it may be a total.
  struct Suspect {
    size_t index;
    size_t label = 0;
    TotalWording wording = TotalWording::kNone;
    bool is_unusual = false;
  };

  static Shape ShapeOf(std::string_view text);
  Label Classify(const std::string& text);
  Suspect Examine(size_t index) const;
  bool SumsAnotherColumn(size_t index) const;
  bool LabelSuffices(const Suspect& suspect) const;

  std::vector<std::array<Label, kMaxLabels>> rows_;
  std::array<LabelColumn, kMaxLabels> columns_;
  std::unordered_map<std::string, TotalWording> known_names_;
  bool has_labels_ = false;
  bool labels_are_names_;
};

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_TOTAL_ROWS_H_
