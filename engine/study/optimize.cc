#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "engine/experiment/notes/notes.h"
#include "engine/experiment/plan/message_text.h"
#include "engine/model/external/external_model.h"
#include "engine/study/procedure.h"

namespace manyrun {
namespace {

constexpr size_t kMostFailuresDescribed = 3;

// A point that is run on fresh replications.
struct Finalist {
  int64_t id;
  Feasibility feasibility;
};

class Search {
 public:
  Search(const StudyPlan& study, Stages& stages, StudyResult& result)
      : study_(study),
        space_(*study.space),
        stages_(stages),
        result_(result),
        optimizer_(*search::Optimizer::Create(study.problem)) {}

  void Run() {
    result_.search.emplace();
    result_.selection.emplace();
    stages_.Announce("searching", study_.budget);
    bool goes_on = SpendBudget();
    const std::vector<int64_t>& earlier = study_.plan->spec.optimize->earlier_budgets;
    for (size_t i = 0; goes_on && i < earlier.size(); ++i) {
      optimizer_->Extend(i + 1 < earlier.size() ? earlier[i + 1] : study_.budget);
      goes_on = SpendBudget();
    }
    if (goes_on) Confirm();
    Record();
    if (result_.state == ExperimentState::kDone) NoteFailures();
  }

 private:
  // Where a point failed. If `figure` is set, the model ran, and left that figure undefined.
  struct Fault {
    int64_t replication = 0;
    std::optional<size_t> figure;
  };

  search::Point PointOf(int64_t id) const { return space_.Round(optimizer_->trials()[id].point); }
  double Signed(double objective) const {
    return study_.plan->spec.optimize->maximize.empty() ? objective : -objective;
  }

  // Returns whether the study may go on.
  bool SpendBudget() {
    for (Publish(); !optimizer_->Ask().empty(); Publish()) {
      const std::vector<search::Request>& requests = optimizer_->Ask();
      const auto results = stages_.RunTrials(TrialsFor(requests, space_), result_);
      if (!results) return false;
      std::vector<search::Response> responses;
      responses.reserve(requests.size());
      for (size_t i = 0; i < requests.size(); ++i)
        responses.push_back(Respond(requests[i], (*results)[i]));
      optimizer_->Tell(responses);
      if (faults_.contains(0)) {
        FailAtStart();
        return false;
      }
    }
    return true;
  }

  search::Response Respond(const search::Request& request, const TrialResult& trial) {
    const auto count = static_cast<size_t>(request.count);
    const auto undefined =
        std::ranges::find_if(trial.values, [](double x) { return !std::isfinite(x); });
    if (trial.failed_replication) faults_.try_emplace(request.id, Fault{*trial.failed_replication});
    if (const size_t place = undefined - trial.values.begin(); place < trial.values.size()) {
      faults_.try_emplace(request.id, Fault{kFirstTrialReplication + request.first +
                                                static_cast<int64_t>(place % count),
                                            place / count});
    }
    if (faults_.contains(request.id)) return {.failed = true};

    const size_t width = 1 + study_.problem.constraints;
    search::Response response{.values = std::vector<double>(count * width)};
    for (size_t row = 0; row < count; ++row)
      response.values[row * width] = Signed(trial.values[row]);
    const std::vector<Constraint>& constraints = study_.plan->constraints;
    for (size_t i = 0, column = 1; i < constraints.size(); ++i) {
      const Constraint& constraint = constraints[i];
      if (constraint.metrics.empty()) continue;
      std::vector<double> sums(count, space_.linear()[i].At(space_.Round(request.point)));
      for (const Constraint::Term& term : constraint.metrics) {
        const size_t figure = std::ranges::find(study_.figures, term.name) - study_.figures.begin();
        for (size_t row = 0; row < count; ++row)
          sums[row] += term.coefficient * trial.values[figure * count + row];
      }
      for (size_t row = 0; row < count; ++row) {
        const double excess = std::max(constraint.low - sums[row], sums[row] - constraint.high);
        // A metric that is worked out from parameters can lie on the bound, but for rounding.
        const bool is_misjudged = (excess <= 0) != constraint.Allows(sums[row]);
        response.values[row * width + column] = !is_misjudged          ? excess
                                                : constraint.is_strict ? 1e-9
                                                                       : 0;
      }
      ++column;
    }
    return response;
  }

  void Publish() {
    SearchRecord& record = result_.search.emplace();
    if (!optimizer_->milestones().empty()) {
      const search::Milestone& last = optimizer_->milestones().back();
      record.points = {RecordOf(last.id)};
      record.steps = {{last.replications, 0, Signed(last.objective)}};
    }
    stages_.Publish(result_);
  }

  SearchRecord::Point RecordOf(int64_t id) const {
    const search::Trial& trial = optimizer_->trials()[id];
    SearchRecord::Point point{.values = PointOf(id), .replications = trial.replications};
    if (const auto fault = faults_.find(id); fault != faults_.end()) {
      point.failed_replication = fault->second.replication;
    } else if (!trial.means.empty()) {
      point.mean = Signed(trial.means[0]);
    }
    return point;
  }

  void Record() {
    SearchRecord& record = result_.search.emplace();
    for (int64_t id = 0; id < std::ssize(optimizer_->trials()); ++id)
      record.points.push_back(RecordOf(id));
    for (const search::Milestone& step : optimizer_->milestones()) {
      record.steps.push_back({step.replications, step.id, Signed(step.objective)});
    }
  }

  ExperimentFailure FailureAt(int64_t id) {
    const Fault& fault = faults_.at(id);
    if (!fault.figure) return stages_.Diagnose(PointOf(id), fault.replication);
    return {
        .replication = fault.replication,
        .diagnostic = {
            .message = fmt::format("{} is undefined, and optimize needs it",
                                   Quoted(study_.figures[*fault.figure])),
            .hint =
                AsExternal(*study_.plan->model) != nullptr
                    ? ""
                    : "name a pooled figure, or an @output that has a value in every replication"}};
  }

  void FailAtStart() {
    result_.state = ExperimentState::kFailed;
    result_.failure = FailureAt(0);
    if (PointOf(0) == space_.present()) return;
    // The present values were out of bounds, so the replay needs the point that stood in for them.
    const auto plan = std::make_shared<Plan>(*result_.plan);
    plan->scenarios[0].name = space_.NameOf(PointOf(0));
    result_.plan = plan;
  }

  std::vector<Finalist> Finalists() const {
    const search::Answer& answer = optimizer_->answer();
    std::vector<Finalist> finalists;
    const auto add = [&](std::optional<int64_t> id, Feasibility feasibility) {
      if (id && std::ranges::none_of(finalists, [&](const Finalist& other) {
            return PointOf(other.id) == PointOf(*id);
          })) {
        finalists.push_back({*id, feasibility});
      }
    };
    add(answer.winner, Feasibility::kFeasible);
    add(answer.too_close, Feasibility::kUndecided);
    for (const int64_t id : answer.runners_up) {
      if (PointOf(id) != space_.present()) add(id, Feasibility::kFeasible);  // That is run anyway.
    }
    const bool is_infeasible = answer.nearest && optimizer_->trials()[*answer.nearest].verdict ==
                                                     search::Verdict::kInfeasible;
    add(answer.nearest, is_infeasible ? Feasibility::kInfeasible : Feasibility::kUntested);
    return finalists;
  }

  // Runs the finalists on fresh replications. One that fails there is out, like any other point.
  void Confirm() {
    std::vector<Finalist> finalists = Finalists();
    while (true) {
      std::vector<search::Point> points;
      points.reserve(finalists.size());
      for (const Finalist& finalist : finalists) points.push_back(PointOf(finalist.id));
      stages_.RunPoints(points, result_);
      const std::optional<ExperimentFailure>& failure = result_.failure;
      if (!failure || !failure->replication || failure->scenario == 0) break;
      faults_[finalists[failure->scenario - 1].id] = {*failure->replication};
      finalists.erase(finalists.begin() + failure->scenario - 1);
    }
    result_.selection.emplace();
    if (result_.state == ExperimentState::kDone) Choose(finalists);
  }

  // Whether a finalist's fresh replications show that the search was wrong to call it feasible.
  bool IsRefuted(int scenario, const search::Point& point) const {
    const Figures& figures = *result_.plan->scenarios[scenario].figures;
    for (size_t i = 0; i < study_.plan->constraints.size(); ++i) {
      const Constraint& constraint = study_.plan->constraints[i];
      double sum = space_.linear()[i].At(point);
      double half_width = 0;
      for (const Constraint::Term& term : constraint.metrics) {
        const std::optional<int> figure = figures.Find(term.name);
        const Estimate estimate =
            figure ? result_.scenarios[scenario].estimate(*figure) : Estimate();
        sum += term.coefficient * estimate.mean;
        half_width += std::abs(term.coefficient) * estimate.half_width;
      }
      if (!constraint.metrics.empty() && !constraint.Allows(sum - half_width) &&
          !constraint.Allows(sum + half_width))
        return true;
    }
    return false;
  }

  void Choose(std::span<const Finalist> finalists) {
    Selection& selection = *result_.selection;
    const bool is_constrained = study_.problem.constraints > 0;
    for (int scenario = 1; scenario <= std::ssize(finalists); ++scenario) {
      auto [id, feasibility] = finalists[scenario - 1];
      if (IsRefuted(scenario, PointOf(id))) feasibility = Feasibility::kInfeasible;
      if (is_constrained) result_.scenarios[scenario].feasibility = feasibility;
      if (feasibility == Feasibility::kFeasible && !selection.winner) selection.winner = scenario;
      if (feasibility == Feasibility::kUndecided) selection.contenders.push_back(scenario);
      if (id == optimizer_->answer().nearest) selection.nearest = scenario;
    }
    std::vector<Note> notes;
    if (selection.winner) {
      selection.nearest.reset();
      selection.guarantee = "It is the best that the search found, and a better point may exist.";
      if (is_constrained) {
        selection.guarantee += fmt::format(" It meets the constraints, with {:.10g}% confidence.",
                                           100 * study_.problem.confidence);
      }
      NoteEdges(*selection.winner, PointOf(finalists[*selection.winner - 1].id), notes);
    } else if (!finalists.empty()) {
      selection.nearest = selection.nearest.value_or(1);
      if (is_constrained) notes.push_back(NoneFeasibleNote(*result_.plan, *selection.nearest));
    }
    if (!selection.contenders.empty())
      notes.push_back(TooCloseNote(*result_.plan, selection.contenders, "Raise the budget"));
    result_.notes.insert(result_.notes.begin(), notes.begin(), notes.end());
  }

  void NoteEdges(int winner, const search::Point& point, std::vector<Note>& notes) const {
    std::vector<std::string> names;
    for (size_t i = 0; i < point.size(); ++i) {
      const search::Variable& range = space_.axes()[i].range;
      const double reach =
          range.step > 0 ? range.step * (1 - 1e-6) : (range.high - range.low) / 1000;
      if (range.choices.empty() &&
          (point[i] - range.low < reach || range.high - point[i] < reach)) {
        names.push_back(space_.axes()[i].part.name);
      }
    }
    if (names.empty()) return;
    notes.push_back({.kind = NoteKind::kAtEdge,
                     .message = fmt::format("The winner is at the edge of the range of {}. If a "
                                            "wider range makes sense, it may hold a better point.",
                                            ListNames(names, names.size())),
                     .scenarios = {winner},
                     .subjects = names});
  }

  void NoteFailures() {
    if (faults_.empty()) return;
    std::vector<SearchRecord::Failure>& failures = result_.search->failures;
    for (auto fault = faults_.begin();
         fault != faults_.end() && failures.size() < kMostFailuresDescribed; ++fault) {
      failures.push_back({space_.NameOf(PointOf(fault->first)), FailureAt(fault->first)});
    }
    result_.notes.push_back(
        {.kind = NoteKind::kFailedPoints,
         .message =
             fmt::format("{} of the {} points that were tried failed, and count as infeasible. The "
                         "first was {}: {}.",
                         faults_.size(), optimizer_->trials().size(), Quoted(failures[0].point),
                         failures[0].failure.diagnostic.message)});
  }

  const StudyPlan& study_;
  const Space& space_;
  Stages& stages_;
  StudyResult& result_;
  const std::unique_ptr<search::Optimizer> optimizer_;
  std::map<int64_t, Fault> faults_;  // By the point's id.
};

}  // namespace

void Optimize(const StudyPlan& study, Stages& stages, StudyResult& result) {
  Search(study, stages, result).Run();
}

}  // namespace manyrun
