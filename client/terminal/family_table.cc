#include "client/terminal/family_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/terminal/grid.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

// Unless all metrics are asked for.
constexpr size_t kMaxFamilies = 5;
constexpr size_t kMaxFamilyRows = 15;
constexpr size_t kMaxFamilyBlocks = 2;

constexpr int kMaxQuotedWidth = 36;  // Of a name in a sentence.

class FamilyTable {
 public:
  FamilyTable(const Family& family, const TableView::Scenario& scenario,
              const TableOptions& options)
      : family_(family), scenario_(scenario), options_(options), rows_(family.rows) {
    if (!options.all_metrics) rows_ = rows_.first(std::min(rows_.size(), kMaxFamilyRows));
  }

  // In blocks of as many columns as fit the width.
  std::string Format(Legend& legend) const {
    std::span<const Family::Column> rest = family_.columns;
    if (!options_.all_metrics) {
      rest = rest.first(std::ranges::count_if(rest, &Family::Column::leads));
    }
    std::vector<std::string> blocks;
    size_t shown = 0;
    while (!rest.empty() && (options_.all_metrics || blocks.size() < kMaxFamilyBlocks)) {
      size_t size = 1;
      for (Legend unused; size < rest.size(); ++size) {
        if (Block(rest.first(size + 1), unused).width() > options_.terminal.width) break;
      }
      blocks.push_back(Block(rest.first(size), legend).Render(options_.terminal));
      rest = rest.subspan(size);
      shown += size;
    }
    return absl::StrJoin(blocks, "\n") + options_.terminal.Paragraph(Caption(shown), Style::kFaint);
  }

 private:
  Grid Block(std::span<const Family::Column> columns, Legend& legend) const {
    std::vector<std::string> headings = {Printable(family_.shape)};
    for (const Family::Column& column : columns) headings.push_back(Printable(column.Title()));
    Grid grid(headings);
    for (const std::string& row : rows_) {
      std::vector<GridCell> cells = {GridCell::Text(Printable(row))};
      for (const Family::Column& column : columns) {
        const v1::MetricSummary* const metric = scenario_.Find(row + column.suffix);
        if (metric != nullptr) legend.Include(*metric);
        cells.push_back(EstimateCell(metric));
      }
      grid.Add(cells);
    }
    return grid;
  }

  std::string Caption(size_t columns) const {
    std::string text = fmt::format(
        "Highest {} first.", Abridge(Printable(family_.columns.front().Title()), kMaxQuotedWidth));
    std::vector<std::string> parts;
    const auto count = [&](size_t shown, size_t all, const char* noun) {
      if (shown < all) parts.push_back(fmt::format("{} of {}", shown, Counted(all, noun)));
    };
    count(rows_.size(), family_.rows.size(), "row");
    count(columns, family_.columns.size(), "column");
    if (parts.empty()) return text;
    const std::string pattern = ShellQuote(family_.shape);
    return fmt::format("{} {} shown; {} has all.", text, absl::StrJoin(parts, " and "),
                       Width(pattern) <= kMaxQuotedWidth ? "--metrics " + pattern : "--all");
  }

  const Family& family_;
  const TableView::Scenario& scenario_;
  const TableOptions& options_;
  std::span<const std::string> rows_;
};

}  // namespace

std::string FormatFamilies(const TableView& view, const TableOptions& options, Legend& legend) {
  std::vector<std::string> tables;
  std::vector<std::string> left_out;
  for (const Family& family : view.families) {
    if (options.all_metrics || tables.size() < kMaxFamilies) {
      tables.push_back(FamilyTable(family, view.scenarios.front(), options).Format(legend));
    } else {
      left_out.push_back(Abridge(Printable(family.shape), kMaxQuotedWidth));
    }
  }
  if (!left_out.empty()) {
    tables.push_back(options.terminal.Paragraph(
        fmt::format("--metrics or --all shows {} too.", absl::StrJoin(left_out, ", ")),
        Style::kFaint));
  }
  return absl::StrJoin(tables, "\n");
}

}  // namespace manyrun::client
