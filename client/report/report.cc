// Writes the HTML report: a fixed page with the result embedded as JSON, which page/data.d.ts
// describes. All statistics are rounded here, so the page shows the same digits as the terminal.

#include "client/report/report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/format/estimate_text.h"
#include "client/format/families.h"
#include "client/format/heading.h"
#include "client/format/json.h"
#include "client/format/labels.h"
#include "client/format/metric_patterns.h"
#include "client/format/ranking.h"
#include "client/format/study_text.h"
#include "client/report/shared_spec.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

using Metric = v1::MetricSummary;

// These keep a page small enough to mail. A cell is one metric in one scenario.
constexpr size_t kMaxCells = 25'000;
constexpr size_t kMaxSpreads = 5'000;
constexpr size_t kMaxSeriesPoints = 60'000;
constexpr int kMaxSearchSteps = 2'000;

constexpr size_t kMaxNamedByPattern = 8;

// A JSON object whose values are already JSON text. A member with an empty value is left out.
std::string Object(std::initializer_list<std::pair<const char*, std::string>> members) {
  std::string json = "{";
  for (const auto& [key, value] : members) {
    if (!value.empty()) absl::StrAppend(&json, json.size() > 1 ? ",\"" : "\"", key, "\":", value);
  }
  return json += '}';
}

template <typename Range, typename ToJson>
std::string Array(const Range& items, const ToJson& to_json) {
  std::string json = "[";
  for (const auto& item : items) absl::StrAppend(&json, json.size() > 1 ? "," : "", to_json(item));
  return json += ']';
}

std::string Label(const std::string& text) { return JsonString(Printable(text)); }
std::string IfFinite(double number) { return std::isfinite(number) ? Exact(number) : ""; }
std::string IfTrue(bool truth) { return truth ? "true" : ""; }

template <typename Estimate>
std::string EstimateLabel(const Estimate& estimate) {
  if (!estimate.has_mean()) return JsonString("undefined");
  const auto [mean, margin] = EstimateText(estimate);
  return JsonString(mean + margin);
}

std::string DifferenceJson(const v1::Difference& difference) {
  if (!difference.has_mean()) return "";
  return Object({{"mean", IfFinite(difference.mean())},
                 {"half", difference.has_half_width() ? IfFinite(difference.half_width()) : ""},
                 {"text", EstimateLabel(difference)},
                 {"is_doubtful", IfTrue(difference.doubt() != v1::DOUBT_UNSPECIFIED)},
                 {"is_real", IfTrue(IsSignificant(difference))}});
}

// A result does not say whether every value was a whole number, so this goes by those that it has,
// and by their sum.
bool HasWholeValues(const Metric& metric) {
  const v1::Spread& spread = metric.spread();
  const std::array values = {metric.min(), spread.p1(),  spread.p5(),  spread.p10(),
                             spread.p25(), spread.p50(), spread.p75(), spread.p90(),
                             spread.p95(), spread.p99(), metric.max()};
  const double sum = (metric.has_raw_mean() ? metric.raw_mean() : metric.mean()) * metric.n();
  return spread.histogram().width() >= 1 &&
         std::ranges::all_of(values, [](double value) { return value == std::floor(value); }) &&
         std::abs(sum - std::round(sum)) <= 1e-6 + 1e-12 * std::abs(sum);
}

std::string HistogramJson(const Metric& metric) {
  const v1::Histogram& histogram = metric.spread().histogram();
  if (!std::isfinite(histogram.low() + histogram.width())) return "";
  return Object({{"low", Exact(histogram.low())},
                 {"width", Exact(histogram.width())},
                 {"counts", Array(histogram.counts(), [](uint32_t count) { return count; })},
                 {"min", IfFinite(metric.min())},
                 {"max", IfFinite(metric.max())},
                 {"is_whole", IfTrue(HasWholeValues(metric))}});
}

std::string SpreadJson(const Metric& metric) {
  if (!metric.has_sd() || metric.pooled()) return "";
  const int decimals = DecimalsFor(metric.mean(), metric.sd());
  const auto observed = [&](double value) { return JsonString(Observed(value, decimals)); };
  const auto quantile = [&](double value) { return metric.has_spread() ? observed(value) : ""; };
  const v1::Spread& spread = metric.spread();
  return Object({{"sd", JsonString(Rounded(metric.sd(), decimals))},
                 {"min", observed(metric.min())},
                 {"p5", quantile(spread.p5())},
                 {"p50", quantile(spread.p50())},
                 {"p95", quantile(spread.p95())},
                 {"max", observed(metric.max())},
                 {"histogram", spread.has_histogram() ? HistogramJson(metric) : ""}});
}

// The estimate without control variates, if the result has them.
std::string RawLabel(const Metric& metric) {
  if (!metric.has_raw_half_width()) return "";
  Metric raw = metric;
  raw.set_mean(metric.raw_mean());
  raw.set_half_width(metric.raw_half_width());
  return EstimateLabel(raw);
}

std::string CellJson(const v1::Result& result, const Metric* metric, bool with_spread) {
  if (metric == nullptr) return "null";
  return Object(
      {{"n", std::to_string(metric->n())},
       {"mean", metric->has_mean() ? IfFinite(metric->mean()) : ""},
       {"half", metric->has_half_width() ? IfFinite(metric->half_width()) : ""},
       {"text", EstimateLabel(*metric)},
       {"raw_text", RawLabel(*metric)},
       {"difference", DifferenceJson(metric->difference())},
       {"input", metric->has_input_low() ? Label(InputIntervalText(*metric)) : ""},
       {"sample", metric->has_input_low() ? JsonString(MainSampleOf(result, *metric)) : ""},
       {"spread", with_spread ? SpreadJson(*metric) : ""}});
}

std::string SearchJson(const v1::Result& result) {
  // A long search is thinned from its end, so that its last step stays.
  const auto& steps = result.search().steps();
  std::vector<const v1::Search::Step*> kept;
  for (int i = 0, stride = steps.size() / kMaxSearchSteps + 1; i < steps.size(); ++i) {
    if ((steps.size() - 1 - i) % stride == 0 && steps[i].has_mean()) kept.push_back(&steps[i]);
  }
  const auto step_json = [](const v1::Search::Step* step) {
    return Object({{"at", std::to_string(step->replications())},
                   {"mean", IfFinite(step->mean())},
                   {"text", JsonString(Significant(step->mean(), 5))}});
  };
  return Object({{"summary", JsonString(DescribeSearch(result))},
                 {"spent", std::to_string(result.search().replications())},
                 {"steps", Array(kept, step_json)}});
}

std::string SensitivityJson(const v1::Result& result) {
  const auto share = [](bool has_share, double value, double half) {
    if (!has_share) return std::string();
    return Object({{"mean", IfFinite(value)},
                   {"half", IfFinite(half)},
                   {"text", JsonString(ShareText(true, value, half))}});
  };
  const auto number = [](double value) { return std::isfinite(value) ? Exact(value) : "null"; };
  const auto row_json = [&](const v1::SensitivityIndex& row) {
    return Object({{"metric", Label(row.metric())},
                   {"variable", Label(row.variable())},
                   {"first", share(row.has_first(), row.first(), row.first_half_width())},
                   {"total", share(row.has_total(), row.total(), row.total_half_width())},
                   {"values", Array(row.effect_values(), number)},
                   {"means", Array(row.effect_means(), number)},
                   {"choices", Array(row.choices(), Label)}});
  };
  return Object({{"summary", JsonString(DescribeSensitivity(result))},
                 {"meaning", JsonString(ExplainSensitivity(result))},
                 {"rows", Array(result.sensitivity(), row_json)}});
}

std::string ProvenanceJson(v1::Provenance provenance) {
  if (provenance.has_spec()) PrepareToShare(*provenance.mutable_spec());
  return JsonLine(provenance);
}

std::string FailureJson(v1::Failure failure) {
  PrepareToShare(*failure.mutable_diagnostic());
  return JsonLine(failure);
}

class PageData {
 public:
  PageData(const v1::Result& result, std::span<const std::string> patterns) : result_(result) {
    for (const v1::ScenarioResult& scenario : result.scenarios()) {
      if (scenario.name() == result.selection().winner()) winner_ = indices_.size();
      indices_.emplace(scenario.name(), indices_.size());
    }
    if (result.state() == v1::Result::FAILED && !HasReplications(result)) return;
    ChooseMetrics(patterns);
    ChooseSeries();
  }

  std::string Json() const {
    const bool has_figures = !columns_.empty();
    return Object(
        {{"title", Label(result_.name().empty() ? WithoutFolder(Title(result_)) : Title(result_))},
         {"facts", Array(has_figures ? HeadingFacts(result_) : std::vector<std::string>(), Label)},
         {"savings", Label(ControlSavingsText(result_))},
         {"state", JsonString(v1::Result::State_Name(result_.state()))},
         {"confidence", JsonString(Percent(result_.confidence()))},
         {"warmup", IfFinite(result_.warmup())},
         {"clock", result_.has_clock() ? JsonLine(result_.clock()) : ""},
         {"failure", result_.has_failure() ? FailureJson(result_.failure()) : ""},
         {"selection", result_.has_selection() ? SelectionJson() : ""},
         {"search", result_.has_search() ? SearchJson(result_) : ""},
         {"sensitivity", result_.sensitivity().empty() ? "" : SensitivityJson(result_)},
         {"input_meaning", JsonString(kInputIntervalMeaning)},
         {"notes", Array(result_.notes(), [](const v1::Note& note) { return Label(note.text()); })},
         {"varied", Array(result_.varied_parameters(), JsonString)},
         {"scenarios", Array(result_.scenarios(), [&](const auto& s) { return ScenarioJson(s); })},
         {"metrics", Array(columns_, [&](const Column& c) { return ColumnJson(c); })},
         {"families", Array(families_, [&](const Family& f) { return FamilyJson(f); })},
         {"legend", Array(legend_.Sentences(), Label)},
         {"metrics_left_out", std::to_string(metrics_left_out_)},
         {"series_left_out", std::to_string(series_left_out_)},
         {"provenance", ProvenanceJson(result_.provenance())}});
  }

 private:
  // One metric in every scenario.
  struct Column {
    const Metric* first;  // As the first scenario that has it reports it.
    bool is_headline = false;
    bool is_named = false;  // By the spec or by --metrics.
    bool with_spread = false;
    std::vector<const Metric*> cells;
    Legend legend;
  };

  // Marks the metric of that name, or else the first few that match, with leading ones preferred.
  void MarkAsNamed(const std::string& pattern) {
    std::vector<Column*> matches;
    for (Column& column : columns_) {
      if (Matches(pattern, column.first->name())) matches.push_back(&column);
    }
    const auto narrow_to = [&](const auto& is_preferred) {
      if (std::ranges::any_of(matches, is_preferred))
        std::erase_if(matches, std::not_fn(is_preferred));
    };
    narrow_to([&](const Column* column) { return column->first->name() == pattern; });
    narrow_to([](const Column* column) { return column->is_headline; });
    matches.resize(std::min(matches.size(), kMaxNamedByPattern));
    for (Column* column : matches) column->is_named = column->is_headline = true;
  }

  // Chooses as many metrics as fit in kMaxCells, most important first.
  void ChooseMetrics(std::span<const std::string> patterns) {
    const size_t count = result_.scenarios_size();
    const std::vector<const v1::ScenarioResult*> scenarios(result_.scenarios().pointer_begin(),
                                                           result_.scenarios().pointer_end());
    std::vector<RankedMetric> ranked = RankMetrics(scenarios, result_.provenance().spec());
    families_ = GroupFamilies(ranked, scenarios);
    for (const RankedMetric& metric : ranked) {
      columns_.push_back({.first = metric.first,
                          .is_headline = metric.leads(),
                          .is_named = metric.prominence == Metric::NAMED});
    }
    if (columns_.empty()) return;
    for (const std::string& pattern : patterns) MarkAsNamed(pattern);
    std::ranges::stable_partition(columns_, &Column::is_headline);
    std::ranges::stable_partition(columns_, &Column::is_named);
    metrics_left_out_ = columns_.size();
    columns_.resize(std::clamp<size_t>(kMaxCells / count, 1, columns_.size()));
    metrics_left_out_ -= columns_.size();

    for (Column& column : columns_) {
      places_.emplace(column.first->name(), places_.size());
      column.with_spread = places_.size() * count <= kMaxSpreads;
      column.cells.resize(count);
    }
    for (size_t i = 0; i < count; ++i) {
      for (const Metric& metric : result_.scenarios(i).metrics()) {
        const auto place = places_.find(metric.name());
        if (place == places_.end()) continue;
        Column& column = columns_[place->second];
        column.cells[i] = &metric;
        legend_.Include(metric);
        column.legend.Include(metric);
      }
    }
  }

  // Chooses as many series as fit in kMaxSeriesPoints, starting with the winner's.
  void ChooseSeries() {
    size_t points = 0;
    const auto take = [&](const v1::ScenarioResult& scenario) {
      for (const v1::Series& series : scenario.series()) {
        points += series.time_size();
        if (series_.empty() || points <= kMaxSeriesPoints) {
          series_.insert(&series);
        } else {
          ++series_left_out_;
        }
      }
    };
    if (winner_) take(result_.scenarios(*winner_));
    for (int i = 0; i < result_.scenarios_size(); ++i) {
      if (i != winner_) take(result_.scenarios(i));
    }
  }

  std::string ColumnJson(const Column& column) const {
    // The page opens on the first scenario or the winner, so those have their spreads regardless.
    const Metric* winner = winner_ ? column.cells[*winner_] : nullptr;
    const auto cell = [&](const Metric* metric) {
      return CellJson(result_, metric,
                      column.with_spread || metric == column.cells[0] || metric == winner);
    };
    const std::vector<std::string> sentences = legend_.Sentences();
    const auto index_of = [&](const std::string& sentence) {
      return std::ranges::find(sentences, sentence) - sentences.begin();
    };
    return Object({{"name", Label(column.first->name())},
                   {"legend", Array(column.legend.Sentences(), index_of)},
                   {"is_headline", IfTrue(column.is_headline)},
                   {"is_named", IfTrue(column.is_named)},
                   {"owner", Label(column.first->owner())},
                   {"source", JsonString(v1::MetricSource_Name(column.first->source()))},
                   {"is_pooled", IfTrue(column.first->pooled())},
                   {"cells", Array(column.cells, cell)}});
  }

  // Refers to metrics by index, with null for one that is absent or did not fit in the page.
  std::string FamilyJson(const Family& family) const {
    const auto column_json = [&](const Family::Column& column) {
      const auto index = [&](const std::string& row) {
        const auto place = places_.find(row + column.suffix);
        return place == places_.end() ? "null" : std::to_string(place->second);
      };
      return Object({{"name", Label(column.Title())},
                     {"is_headline", IfTrue(column.leads)},
                     {"metrics", Array(family.rows, index)}});
    };
    return Object({{"shape", Label(family.shape)},
                   {"rows", Array(family.rows, Label)},
                   {"columns", Array(family.columns, column_json)}});
  }

  std::string ScenarioJson(const v1::ScenarioResult& scenario) const {
    const auto setting = [&](const std::string& name) {
      return JsonString(ParameterText(scenario.parameters(), name));
    };
    std::vector<const v1::Series*> kept;
    for (const v1::Series& series : scenario.series()) {
      if (series_.contains(&series)) kept.push_back(&series);
    }
    return Object({{"name", Label(scenario.name())},
                   {"replications", std::to_string(scenario.replications())},
                   {"settings", Array(result_.varied_parameters(), setting)},
                   {"series", Array(kept, [](const auto* series) { return JsonLine(*series); })}});
  }

  // Refers to scenarios by index.
  std::string SelectionJson() const {
    const v1::Selection& selection = result_.selection();
    const auto placing = [&](const RankedScenario& placing) {
      return Object({{"scenario", std::to_string(indices_.at(placing.scenario->name()))},
                     {"standing", JsonString(StandingOf(result_, placing))},
                     {"dropped_after",
                      placing.dropped ? std::to_string(placing.dropped->replications()) : ""}});
    };
    return Object({{"metric", Label(selection.metric())},
                   {"maximize", IfTrue(selection.maximize())},
                   {"winner", winner_ ? std::to_string(*winner_) : ""},
                   {"nearest", selection.nearest().empty() ? "" : Label(selection.nearest())},
                   {"constrained",
                    result_.scenarios().empty() ? "[]" : Array(ConstrainedMetrics(result_), Label)},
                   {"placings", Array(RankScenarios(result_), placing)},
                   {"guarantee", Label(selection.guarantee())}});
  }

  const v1::Result& result_;
  std::unordered_map<std::string_view, size_t> indices_;  // Each scenario's index, by name.
  std::optional<int> winner_;
  std::vector<Column> columns_;
  std::unordered_map<std::string_view, size_t> places_;  // Each metric's index in `columns_`.
  std::vector<Family> families_;
  size_t metrics_left_out_ = 0;
  Legend legend_;
  std::unordered_set<const v1::Series*> series_;
  size_t series_left_out_ = 0;
};

}  // namespace

// The build defines this.
const std::map<std::string_view, std::string_view>& ReportFiles();

std::string ReportData(const v1::Result& result) { return PageData(result, {}).Json(); }

std::string ReportData(const v1::FitResult& result) {
  // The title starts with the path of the data, whose folders are the sender's own business.
  v1::FitResult shared = result;
  if (const size_t end = result.title().find(": "); end != std::string::npos) {
    shared.set_title(WithoutFolder(result.title().substr(0, end)) + result.title().substr(end));
  }
  return JsonLine(shared);
}

void WritePage(std::string_view page, std::string_view json,
               const std::function<void(std::string_view)>& write) {
  constexpr std::string_view kMark = "@DATA@";
  const size_t mark = page.find(kMark);
  write(page.substr(0, mark));
  // Only a '<' can end a script element, and JSON has one only inside a string.
  write(absl::StrReplaceAll({json.data(), json.size()}, {{"<", "\\u003c"}}));
  write(page.substr(mark + kMark.size()));
}

void WriteReport(const v1::Result& result, const std::function<void(std::string_view)>& write,
                 std::span<const std::string> patterns) {
  WritePage(ReportFiles().at("report.html"), PageData(result, patterns).Json(), write);
}

void WriteReport(const v1::FitResult& result, const std::function<void(std::string_view)>& write) {
  WritePage(ReportFiles().at("report.html"), ReportData(result), write);
}

}  // namespace manyrun::client
