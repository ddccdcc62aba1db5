#include "client/terminal/fit_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_split.h"
#include "client/terminal/error_text.h"
#include "client/terminal/grid.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr size_t kFitsShown = 5;
constexpr size_t kFitsShownInGroups = 3;

std::string FitFacts(const v1::FitGroup& group, const std::string& unit) {
  const auto number = [](double value) { return Significant(value, 4); };
  if (group.rates().empty()) {
    return fmt::format("{}{}: mean {}, sd {}, from {} to {}", Counted(group.count(), "value"),
                       unit.empty() ? "" : " in " + unit, number(group.mean()), number(group.sd()),
                       number(group.min()), number(group.max()));
  }
  const auto [least, greatest] = std::ranges::minmax(group.rates());
  const std::string per = unit.empty() ? "unit of time" : unit.substr(0, unit.size() - 1);
  if (least == greatest)
    return fmt::format("{}: {} per {}", Counted(group.count(), "arrival"), number(least), per);
  return fmt::format("{}: {}, from {} to {} per {}", Counted(group.count(), "arrival"),
                     Counted(group.rates_size(), "rate"), number(least), number(greatest), per);
}

std::string FitRanking(const v1::FitResult& result, const v1::FitGroup& group, size_t most,
                       const Terminal& terminal) {
  Grid grid({"distribution", "BIC", "distance", "mean", "fits"});
  const v1::FittedDistribution* best = nullptr;
  size_t place = 0;
  for (const v1::FittedDistribution& fit : result.fits()) {
    const bool is_chosen = fit.distribution() == group.distribution();
    if (fit.group() != group.group() || (place++ >= most && !is_chosen)) continue;
    if (best == nullptr) best = &fit;
    grid.Add(
        {GridCell::Text(Printable(fit.distribution()), is_chosen ? Style::kBold : Style::kPlain),
         GridCell::Number(&fit == best ? "0.0" : fmt::format("+{:.1f}", fit.bic() - best->bic())),
         GridCell::Number(fmt::format("{:.1f}%", 100 * fit.distance())),
         GridCell::Number(std::isinf(fit.mean()) ? "inf" : Significant(fit.mean(), 4)),
         GridCell::Text(fit.acceptable() ? "yes" : "no")});
  }
  return best == nullptr ? "" : "\n" + grid.Render(terminal);
}

std::string FitNotes(const google::protobuf::RepeatedPtrField<v1::FitNote>& notes,
                     const Terminal& terminal) {
  std::string text;
  for (const v1::FitNote& note : notes) text += FormatNote(note.message(), terminal);
  return text;
}

}  // namespace

std::string FormatFits(const v1::FitResult& result, bool shows_all, const Terminal& terminal) {
  const size_t usual = result.groups_size() > 1 ? kFitsShownInGroups : kFitsShown;
  std::string text = terminal.Paragraph(Printable(result.title()), Style::kBold) +
                     FitNotes(result.notes(), terminal);
  for (const v1::FitGroup& group : result.groups()) {
    if (!group.group().empty())
      text += "\n" + terminal.Paragraph(Printable(group.group()), Style::kBold);
    text += terminal.Paragraph(Printable(FitFacts(group, result.unit())));
    if (group.rates().empty())
      text += FitRanking(result, group, shows_all ? result.fits_size() : usual, terminal);
    text +=
        "\n" + terminal.Paragraph(Printable(group.verdict())) + FitNotes(group.notes(), terminal);
  }
  for (const auto line : absl::StrSplit(result.code(), '\n'))
    text += "\n" + Printable(std::string(line));
  return text;
}

}  // namespace manyrun::client
