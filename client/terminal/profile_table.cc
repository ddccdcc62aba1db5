#include "client/terminal/profile_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr int kProfileLinesShown = 12;
constexpr double kShareToStress = 0.1;
constexpr int kLeastCodeWidth = 20;

struct ProfileRow {
  std::array<std::string, 4> figures;
  std::string code;
  Style style = Style::kPlain;
};

double ShareOf(uint64_t steps, const v1::WorkProfile& profile) {
  return static_cast<double>(steps) / static_cast<double>(std::max<uint64_t>(profile.steps(), 1));
}

ProfileRow RowOfLine(const v1::WorkProfile::Line& line, double share) {
  ProfileRow row = {.figures = {fmt::format("{:.1f}%", 100 * share)},
                    .code = "(starting and ending a replication)",
                    .style = share >= kShareToStress ? Style::kBold : Style::kPlain};
  if (line.times() > 0) {
    row.figures[1] = Grouped(line.times());
    row.figures[2] = Grouped((line.steps() + line.times() / 2) / line.times());
  }
  if (line.line() == 0) return row;
  const std::string file = line.file().substr(line.file().rfind('/') + 1);
  row.figures[3] = fmt::format("{}{}{}", Printable(file), file.empty() ? "" : ":", line.line());
  row.code = Printable(std::string(absl::StripAsciiWhitespace(line.text())));
  return row;
}

// Unlike a Grid, it keeps the figures whole and cuts the last column short.
std::string RenderProfileRows(const std::vector<ProfileRow>& rows, const Terminal& terminal) {
  std::array<int, 4> widths = {};
  for (const ProfileRow& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i)
      widths[i] = std::max(widths[i], Width(row.figures[i]));
  }
  std::string table;
  for (const ProfileRow& row : rows) {
    std::string text;
    for (size_t i = 0; i < widths.size(); ++i) {
      text += Spaces(widths[i] - Width(row.figures[i])) + row.figures[i] + "  ";
    }
    const int room = std::max(terminal.width - Width(text), kLeastCodeWidth);
    text += Width(row.code) <= room ? row.code : std::string(Head(row.code, room - 1)) + "…";
    absl::StripTrailingAsciiWhitespace(&text);
    table += terminal.Paint(row.style, text) + "\n";
  }
  return table;
}

std::string ProfileHeading(const v1::WorkProfile& profile, const std::string& model_name) {
  const uint32_t first = profile.first_replication();
  const uint32_t last = profile.last_replication();
  return fmt::format("{}, scenario {}, {}: {}", model_name, profile.scenario(),
                     first == last ? fmt::format("replication {}", first)
                                   : fmt::format("replications {} to {}", first, last),
                     Counted(profile.steps(), "step"));
}

}  // namespace

std::string FormatProfile(const v1::WorkProfile& profile, const std::string& model_name,
                          bool shows_all, const Terminal& terminal) {
  std::vector<ProfileRow> rows = {{{"share", "times", "steps each", "line"}, "", Style::kFaint}};
  const int shown = shows_all || profile.lines_size() <= kProfileLinesShown + 1
                        ? profile.lines_size()
                        : kProfileLinesShown;
  uint64_t other_steps = profile.steps();
  for (int i = 0; i < shown; ++i) {
    const v1::WorkProfile::Line& line = profile.lines(i);
    rows.push_back(RowOfLine(line, ShareOf(line.steps(), profile)));
    other_steps -= line.steps();
  }
  if (shown < profile.lines_size()) {
    rows.push_back({{fmt::format("{:.1f}%", 100 * ShareOf(other_steps, profile))},
                    Counted(profile.lines_size() - shown, "other line") + ", which --all shows",
                    Style::kFaint});
  }
  return terminal.Paragraph(Printable(ProfileHeading(profile, model_name)), Style::kBold) + "\n" +
         RenderProfileRows(rows, terminal);
}

}  // namespace manyrun::client
