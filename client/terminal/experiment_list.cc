#include "client/terminal/experiment_list.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/terminal/grid.h"
#include "client/terminal/progress_bar.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr int kMinNameWidth = 12;

std::string StateName(const v1::ExperimentInfo& info) {
  return absl::AsciiStrToLower(v1::Result::State_Name(info.state()));
}

Style StateStyle(const v1::ExperimentInfo& info) {
  if (info.state() == v1::Result::FAILED) return Style::kError;
  if (info.state() == v1::Result::CANCELLED) return Style::kWarning;
  return info.state() == v1::Result::DONE ? Style::kPlain : Style::kGood;
}

// A search stores no outcomes, so only its progress has a count, and only while it runs.
bool LacksCount(const v1::ExperimentInfo& info) {
  return info.state() == v1::Result::DONE && info.outcomes() == 0;
}

GridCell ReplicationsCell(const v1::ExperimentInfo& info) {
  const v1::Progress& progress = info.progress();
  if (LacksCount(info)) return {"–"};
  const uint64_t count =
      info.outcomes() > 0 || progress.piloting() ? info.outcomes() : progress.done();
  const bool is_short =
      info.state() != v1::Result::DONE && !progress.piloting() && progress.expected() > count;
  return {Grouped(count), is_short ? " of " + Grouped(progress.expected()) : ""};
}

std::string LocalTime(std::time_t time) {
  std::tm parts{};
  return localtime_r(&time, &parts) == nullptr ? "" : fmt::format("{:%Y-%m-%d %H:%M}", parts);
}

Grid ExperimentGrid(const v1::ListResponse& list, int name_width) {
  const bool has_owners = std::ranges::any_of(
      list.experiments(), [](const v1::ExperimentInfo& info) { return !info.owner().empty(); });
  std::vector<std::string> headings = {"id", "state", "replications", "submitted"};
  if (has_owners) headings.emplace_back("owner");
  headings.emplace_back("name");
  Grid grid(std::move(headings));
  for (const v1::ExperimentInfo& info : list.experiments()) {
    std::vector<GridCell> row = {
        GridCell::Text(Printable(info.id())), GridCell::Text(StateName(info), StateStyle(info)),
        ReplicationsCell(info), GridCell::Text(LocalTime(info.submit_time().seconds()))};
    if (has_owners)
      row.push_back(GridCell::Text(info.owner().empty() ? "-" : Printable(info.owner())));
    row.push_back(GridCell::Text(Abridge(Printable(info.name()), name_width)));
    grid.Add(std::move(row));
  }
  return grid;
}

std::string RenderUnabridged(const Grid& grid, Terminal terminal) {
  terminal.width = grid.width();
  return grid.Render(terminal);
}

}  // namespace

std::string FormatExperimentList(const v1::ListResponse& list, const Terminal& terminal) {
  const int room = terminal.width - ExperimentGrid(list, kMinNameWidth).width();
  return RenderUnabridged(ExperimentGrid(list, kMinNameWidth + std::max(room, 0)), terminal);
}

std::string FormatTokenList(const v1::ListTokensResponse& list, const Terminal& terminal) {
  Grid grid({"name", "role", "added"});
  for (const v1::TokenInfo& info : list.tokens()) {
    grid.Add({GridCell::Text(Printable(info.name())),
              GridCell::Text(absl::AsciiStrToLower(v1::Role_Name(info.role()))),
              GridCell::Text(LocalTime(info.add_time().seconds()))});
  }
  return RenderUnabridged(grid, terminal);
}

std::string DescribeExperiment(const v1::ExperimentInfo& info) {
  if (LacksCount(info)) return Printable(info.id()) + " is done";
  const GridCell count = ReplicationsCell(info);
  return fmt::format(
      "{} {} {}, with {}{} replications", Printable(info.id()),
      info.state() == v1::Result::FAILED ? "has" : "is",
      info.state() == v1::Result::QUEUED ? PlaceInQueue(info.progress()) : StateName(info),
      count.before, count.after);
}

}  // namespace manyrun::client
