#include "common/csv/total_rows.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "common/csv/csv_number.h"

namespace manyrun {
namespace {

// The relative error allowed in a total. A spreadsheet saves numbers as rounded for display, so
// they may not add up exactly.
constexpr double kRoundingTolerance = 0.01;
// Without labels, a sum needs this many terms before a match is taken to be more than chance.
constexpr size_t kMinUnlabelledAddends = 4;
constexpr size_t kMaxNamesRemembered = 10'000;

bool IsNear(double shown, double exact) {
  return exact != 0 && std::isfinite(exact) &&
         std::abs(shown - exact) <= kRoundingTolerance * std::abs(exact);
}

// Whether `shown` equals `exact` to its last digit. Means need this stricter test, because ordinary
// data often lies near its mean.
bool IsRoundingOf(double shown, double exact) {
  for (double scale = 1; scale < 1e10; scale *= 10) {
    if (std::round(exact * scale) / scale == shown) return IsNear(shown, exact);
  }
  return std::abs(shown - exact) < 1e-9 * std::abs(exact);
}

// The sum of each column over some rows.
class RowSums {
 public:
  explicit RowSums(size_t columns) : sums_(columns), varies_(columns) {}

  void Add(std::span<const double> row) {
    if (rows_++ == 0) first_ = row;
    for (size_t i = 0; i < row.size(); ++i) {
      sums_[i] += row[i];
      if (row[i] != first_[i]) varies_[i] = true;
    }
  }

  // The number of columns in which `row` equals the sum of these rows. A sum needs at least two.
  size_t CountSums(std::span<const double> row) const {
    return rows_ < 2 ? 0 : Count([&](size_t i) { return IsNear(row[i], sums_[i]); });
  }
  // Like CountSums, for a `row` that is one of these rows: compares it with the sum of the others.
  size_t CountSumsOfRest(std::span<const double> row) const {
    return rows_ < 3 ? 0 : Count([&](size_t i) { return IsNear(row[i], sums_[i] - row[i]); });
  }
  size_t CountMeans(std::span<const double> row) const {
    const auto is_mean = [&](size_t i) {
      return varies_[i] && IsRoundingOf(row[i], sums_[i] / rows_);
    };
    return rows_ < 3 ? 0 : Count(is_mean);
  }

 private:
  template <typename Predicate>
  size_t Count(const Predicate& holds) const {
    size_t count = 0;
    for (size_t i = 0; i < sums_.size(); ++i) count += holds(i);
    return count;
  }

  size_t rows_ = 0;
  std::span<const double> first_;
  std::vector<double> sums_;
  std::vector<bool> varies_;
};

class NumberRows {
 public:
  NumberRows(std::span<const double> numbers, size_t rows)
      : numbers_(numbers), rows_(rows), columns_(numbers.size() / rows) {}

  size_t size() const { return rows_; }
  size_t columns() const { return columns_; }
  std::span<const double> operator[](size_t row) const {
    return numbers_.subspan(row * columns_, columns_);
  }

  void AddTo(RowSums& sums, size_t begin, size_t end) const {
    for (size_t row = begin; row < end; ++row) sums.Add((*this)[row]);
  }
  RowSums Sum(size_t begin, size_t end) const {
    RowSums sums(columns_);
    AddTo(sums, begin, end);
    return sums;
  }

 private:
  std::span<const double> numbers_;
  size_t rows_;
  size_t columns_;
};

// The first or last row, if it has the sum of the rest in each of several columns.
std::vector<TotalRow> FindUnlabelledTotal(const NumberRows& rows) {
  if (rows.columns() < 2 || rows.size() <= kMinUnlabelledAddends) return {};
  const RowSums all = rows.Sum(0, rows.size());
  for (const size_t index : {rows.size() - 1, size_t{0}}) {
    if (all.CountSumsOfRest(rows[index]) == rows.columns()) return {{index, 0, true}};
  }
  return {};
}

enum class Match { kNone, kGroup, kWholeTable };

// What each of the `suspects`, which are indices of rows, is the sum or mean of. The suspects cut
// the other rows into groups, and a subtotal is above or below its group.
std::vector<Match> MatchSums(const NumberRows& rows, std::span<const size_t> suspects) {
  const auto group_begin = [&](size_t group) { return group == 0 ? 0 : suspects[group - 1] + 1; };
  const auto group_end = [&](size_t group) {
    return group == suspects.size() ? rows.size() : suspects[group];
  };
  const RowSums all = rows.Sum(0, rows.size());
  RowSums plain(rows.columns());
  for (size_t group = 0; group <= suspects.size(); ++group) {
    rows.AddTo(plain, group_begin(group), group_end(group));
  }
  // A row of totals may hold other figures too, such as a weighted mean.
  const auto is_enough = [&](size_t columns) { return 2 * columns >= rows.columns(); };

  std::vector<Match> matches;
  RowSums above = rows.Sum(group_begin(0), group_end(0));
  for (size_t i = 0; i < suspects.size(); ++i) {
    const std::span<const double> row = rows[suspects[i]];
    RowSums below = rows.Sum(group_begin(i + 1), group_end(i + 1));
    const bool is_outside_data =
        suspects[i] == i || rows.size() - suspects[i] == suspects.size() - i;
    const size_t means = is_outside_data ? plain.CountMeans(row) : 0;
    if (is_enough(plain.CountSums(row) + means) || is_enough(all.CountSumsOfRest(row))) {
      matches.push_back(Match::kWholeTable);
    } else if (is_enough(above.CountSums(row)) || is_enough(below.CountSums(row))) {
      matches.push_back(Match::kGroup);
    } else {
      matches.push_back(Match::kNone);
    }
    above = std::move(below);
  }
  return matches;
}

}  // namespace

void TotalRowFinder::AddRow(const Labels& labels) {
  std::array<Label, kMaxLabels> row;
  for (size_t i = 0; i < kMaxLabels; ++i) {
    LabelColumn& column = columns_[i];
    const std::string_view text = labels[i];
    if (!rows_.empty() && text == column.latest_text) {
      row[i] = rows_.back()[i];
      row[i].repeats_above = true;
    } else {
      column.latest_text = text;
      row[i] = Classify(column.latest_text);
      if (labels_are_names_ && !text.empty()) row[i].shape = Shape::kWords;
    }
    // Skip the first column, whose numbers are row names: "3" is not the total of "1" and "2".
    if (i > 0 && column.numbers.size() == rows_.size()) {
      std::optional<double> number = ParseCell(text, '.');
      if (!number) number = ParseCell(text, ',');
      if (number) column.numbers.push_back(*number);
      column.sum += number.value_or(0);
    }
    ++column.shape_counts[static_cast<size_t>(row[i].shape)];
    if (row[i].wording < column.least_wording) column.least_wording = row[i].wording;
    has_labels_ |= !text.empty();
  }
  rows_.push_back(row);
}

std::vector<TotalRow> TotalRowFinder::Find(std::span<const double> numbers) const {
  if (rows_.empty()) return {};
  const NumberRows rows(numbers, rows_.size());
  if (!has_labels_) return FindUnlabelledTotal(rows);

  std::vector<size_t> suspects;
  for (size_t index = 0; index < rows_.size(); ++index) {
    const Suspect suspect = Examine(index);
    if (suspect.is_unusual || suspect.wording != TotalWording::kNone) suspects.push_back(index);
  }
  if (suspects.empty()) return {};
  const std::vector<Match> matches = MatchSums(rows, suspects);
  // In a long log with many labels missing, a few of those rows add up by chance.
  const bool has_subtotals =
      2 * static_cast<size_t>(std::ranges::count(matches, Match::kNone)) <= matches.size();

  std::vector<TotalRow> totals;
  for (size_t i = 0; i < suspects.size(); ++i) {
    const Suspect suspect = Examine(suspects[i]);
    if (LabelSuffices(suspect)) {
      totals.push_back({suspect.index, suspect.label, false});
    } else if (matches[i] == Match::kWholeTable || (matches[i] == Match::kGroup && has_subtotals) ||
               SumsAnotherColumn(suspect.index)) {
      totals.push_back({suspect.index, suspect.label, true});
    }
  }
  return totals;
}

TotalRowFinder::Shape TotalRowFinder::ShapeOf(std::string_view text) {
  if (text.empty()) return Shape::kBlank;
  const auto digit = std::ranges::find_if(text, absl::ascii_isdigit);
  if (digit == text.end()) return Shape::kWords;
  return std::any_of(text.begin(), digit, absl::ascii_isalpha) ? Shape::kCode : Shape::kNumeric;
}

// Words, unlike times and codes, tend to recur, so their classification is cached.
TotalRowFinder::Label TotalRowFinder::Classify(const std::string& text) {
  Label label;
  label.shape = ShapeOf(text);
  if (label.shape != Shape::kWords) {
    label.wording = TotalWordingOf(text);
    return label;
  }
  if (known_names_.size() == kMaxNamesRemembered) known_names_.clear();
  const auto [known, is_new] = known_names_.try_emplace(text);
  if (is_new) known->second = TotalWordingOf(text);
  label.wording = known->second;
  return label;
}

TotalRowFinder::Shape TotalRowFinder::LabelColumn::UsualShape() const {
  return static_cast<Shape>(std::ranges::max_element(shape_counts) - shape_counts.begin());
}

bool TotalRowFinder::LabelColumn::IsUnusual(Shape shape) const {
  const Shape usual = UsualShape();
  // Nothing stands out in a column that is mostly empty, and names may have digits in them.
  if (usual == Shape::kBlank || (usual == Shape::kWords && shape == Shape::kCode)) return false;
  return shape != usual;
}

// Collects the signs that a row is a total. A row's name is its labels up to the first that differs
// from its neighbours': "9" in "9, rain", and both in "Monday, 9". Later labels may be remarks, so
// they count for less.
TotalRowFinder::Suspect TotalRowFinder::Examine(size_t index) const {
  Suspect suspect{index};
  bool is_named = false;
  for (size_t i = 0; i < kMaxLabels; ++i) {
    const LabelColumn& column = columns_[i];
    const Label label = rows_[index][i];
    TotalWording wording =
        label.wording > column.least_wording ? label.wording : TotalWording::kNone;
    if (is_named) {
      if (wording < TotalWording::kSuggestive) continue;
      wording = TotalWording::kSuggestive;
    }
    const bool is_unusual = column.IsUnusual(label.shape);
    const bool is_first_sign =
        is_unusual && !suspect.is_unusual && suspect.wording == TotalWording::kNone;
    if (wording > suspect.wording || is_first_sign) suspect.label = i;
    suspect.wording = std::max(suspect.wording, wording);
    suspect.is_unusual |= is_unusual;

    const bool is_shared =
        label.repeats_above || (index + 1 < rows_.size() && rows_[index + 1][i].repeats_above);
    is_named |= !is_shared && label.shape != Shape::kBlank && column.UsualShape() != Shape::kBlank;
  }
  return suspect;
}

// Whether the row is the sum of the rest in a column that was not requested. In the requested
// columns, a row of totals may hold only weighted means.
bool TotalRowFinder::SumsAnotherColumn(size_t index) const {
  return rows_.size() > 2 && std::ranges::any_of(columns_, [&](const LabelColumn& column) {
           return column.numbers.size() == rows_.size() &&
                  IsNear(column.numbers[index], column.sum - column.numbers[index]);
         });
}

bool TotalRowFinder::LabelSuffices(const Suspect& suspect) const {
  return suspect.wording == TotalWording::kTotal ||
         (suspect.wording == TotalWording::kAverage && suspect.index + 1 == rows_.size()) ||
         (suspect.wording >= TotalWording::kSuggestive && suspect.is_unusual);
}

}  // namespace manyrun
