// The finalists that could still change the answer double their observations in each round. Every
// observation carries an equal part of the risk, which the test after it spends. So a finalist that
// is far from a bound is settled in a few observations, and one that is close has most of the risk.

#include "engine/study/search/playoff.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/stats/student_t.h"
#include "engine/study/search/panel.h"

namespace manyrun::search {
namespace {

constexpr double kClearlyWorse = 3;  // In standard errors.
constexpr double kBeatsFavourite = 1.5;
// Lucky finalists get more tests than others, so only this part of the risk is handed out.
constexpr double kRiskHandedOut = 0.4;
constexpr double kRiskOfRejecting = 0.002;  // A feasible finalist, in one test.
constexpr size_t kMostRunnersUp = 3;

class Playoff {
 public:
  using Member = Panel::Member;

  Playoff(Ledger& ledger, const PlayoffRules& rules)
      : ledger_(ledger), rules_(rules), end_(ledger.spent() + rules.allowance), panel_(ledger) {}

  Task Run(const std::vector<Point>& finalists) {
    const int64_t least = ledger_.width() > 1 ? 8 : 2;
    for (const Point& point : finalists) {
      if (panel_.size() == 0 || std::ssize(panel_) < rules_.allowance / (2 * least))
        panel_.Add(point);
    }
    verdicts_.assign(panel_.size(), Verdict::kTooClose);
    std::vector<Member> round = panel_.Members();
    int64_t count =
        std::min(std::clamp(left() / (3 * std::ssize(round)), least, kFewestObservations), left());
    while (!round.empty()) {
      std::vector<int64_t> before;
      for (const Member member : round) before.push_back(panel_.count(member));
      const int64_t spent = ledger_.spent();
      co_await panel_.Raise(round, count, left());
      if (ledger_.spent() == spent) break;
      for (size_t i = 0; i < round.size(); ++i) Test(round[i], panel_.count(round[i]) - before[i]);
      round = Wanted();
      count = NextCount(round);
    }
  }

  Answer Conclude() {
    Answer answer;
    const std::optional<Member> winner = Winner();
    if (winner) answer.winner = panel_.id(*winner);
    double least_excess = INFINITY;
    int64_t hardest_tested = 0;
    for (const Member member : Ranking()) {
      const int64_t id = panel_.id(member);
      ledger_.trials()[id].verdict = verdicts_[member];

      if (verdicts_[member] == Verdict::kFeasible) {
        if (member != winner && answer.runners_up.size() < kMostRunnersUp)
          answer.runners_up.push_back(id);
      } else if (verdicts_[member] == Verdict::kTooClose && panel_.count(member) > hardest_tested &&
                 (!winner || panel_.Compare(member, *winner, 0).mean < 0)) {
        // Those with fewer observations were set aside as less likely.
        hardest_tested = panel_.count(member);
        answer.too_close = id;
      }
      if (!winner && (!answer.nearest || Excess(member) < least_excess)) {
        least_excess = Excess(member);
        answer.nearest = id;
      }
    }
    if (winner) ledger_.MarkBest(panel_.id(*winner), panel_.moments(*winner, 0).mean());
    return answer;
  }

 private:
  int64_t left() const { return end_ - ledger_.spent(); }

  void Test(Member member, int64_t added) {
    if (!panel_.IsKnown(member) || verdicts_[member] != Verdict::kTooClose) return;
    const int64_t count = panel_.count(member);
    if (ledger_.width() == 1) verdicts_[member] = Verdict::kFeasible;
    if (ledger_.width() == 1 || added == 0 || count < 2) return;
    const double risk = kRiskHandedOut * rules_.risk * added / rules_.allowance;
    const double t = StudentT(2 * risk).CriticalValue(count - 1);
    const double t_to_reject = std::min(t, StudentT(2 * kRiskOfRejecting).CriticalValue(count - 1));
    // A wrong "feasible" needs a wrong test of a broken constraint, so they need not share the
    // risk.
    bool all_met = true;
    for (size_t column = 1; column < ledger_.width(); ++column) {
      const double mean = panel_.moments(member, column).mean();
      all_met = all_met && mean + panel_.Margin(member, column, t, count) <= 0;
      if (mean - panel_.Margin(member, column, -t_to_reject, count) > 0)
        verdicts_[member] = Verdict::kInfeasible;
    }
    if (all_met) verdicts_[member] = Verdict::kFeasible;
  }

  // The known members, best objective first.
  std::vector<Member> Ranking() const {
    std::vector<Member> ranking;
    for (Member member = 0; member < panel_.size(); ++member) {
      if (panel_.IsKnown(member)) ranking.push_back(member);
    }
    if (ranking.empty()) return ranking;
    const Member reference =
        std::ranges::max(ranking, {}, [&](Member m) { return panel_.count(m); });
    std::vector<double> gaps(panel_.size());
    for (const Member member : ranking) gaps[member] = panel_.Compare(member, reference, 0).mean;
    std::ranges::stable_sort(ranking, {}, [&](Member member) { return gaps[member]; });
    return ranking;
  }

  std::optional<Member> Winner() const {
    for (const Member member : Ranking()) {
      if (verdicts_[member] != Verdict::kFeasible) continue;
      const bool favourite_holds = rules_.favours_first && panel_.IsKnown(0) &&
                                   verdicts_[0] == Verdict::kFeasible &&
                                   panel_.Compare(0, member, 0).z() < kBeatsFavourite;
      return favourite_holds ? 0 : member;
    }
    return std::nullopt;
  }

  // Whether what is left would show a member feasible, if its means are `luck` standard errors
  // better than they look.
  bool CouldBeShown(Member member, double luck) const {
    constexpr double kTypicalCriticalValue = 2.5;
    const auto count = static_cast<double>(panel_.count(member));
    for (size_t column = 1; column < ledger_.width(); ++column) {
      const double mean = panel_.moments(member, column).mean() -
                          std::copysign(panel_.Margin(member, column, -luck, count), luck);
      if (mean + panel_.Margin(member, column, kTypicalCriticalValue, count + left() / 2.0) > 0)
        return false;
    }
    return true;
  }

  // The members whose next observations could change the answer.
  std::vector<Member> Wanted() const {
    const std::optional<Member> winner = Winner();
    std::vector<Member> wanted;
    std::optional<Member> long_shot;
    std::optional<Member> surest;
    bool has_safe_bet = false;
    bool winner_has_rival = false;
    for (const Member member : Ranking()) {
      if (member == winner || verdicts_[member] == Verdict::kInfeasible) continue;
      if (winner) {
        const Difference gap = panel_.Compare(member, *winner, 0);
        const bool is_tie = gap.mean == 0 && gap.error == 0;
        if (panel_.count(member) >= kFewestObservations && (is_tie || gap.z() > kClearlyWorse))
          continue;
        winner_has_rival = winner_has_rival || gap.error > 0;
      }
      if (verdicts_[member] == Verdict::kFeasible) {
        wanted.push_back(member);
      } else if (!CouldBeShown(member, 1)) {
        if (!long_shot || Excess(member) < Excess(*long_shot)) long_shot = member;
      } else if (!has_safe_bet) {
        wanted.push_back(member);
        has_safe_bet = CouldBeShown(member, -1);
        if (has_safe_bet || !surest || Excess(member) <= Excess(*surest)) surest = member;
      }
    }
    // Thinly spread, the rest would show none of them feasible.
    if (ledger_.width() > 1 && wanted.size() > 2 && 12 * panel_.count(wanted[0]) > left()) {
      std::ranges::stable_partition(wanted, [&](Member member) { return CouldBeShown(member, 0); });
      wanted.resize(2);
    }
    // Any answer is better than none, so the second half of the allowance goes first to the surest.
    if (!winner && 2 * left() < rules_.allowance && surest) return {*surest};
    if (wanted.empty() && long_shot) wanted.push_back(*long_shot);
    const auto needs_winner = [&](Member member) {
      return panel_.count(member) >= panel_.count(*winner) &&
             panel_.Compare(member, *winner, 0).error > 0;
    };
    if (winner_has_rival && std::ranges::any_of(wanted, needs_winner)) wanted.push_back(*winner);
    return wanted;
  }

  // Twice the fewest observations in the round, or all that is left if no round could follow.
  int64_t NextCount(const std::vector<Member>& round) const {
    if (round.empty()) return 0;
    const auto cost = [&](int64_t count) {
      int64_t total = 0;
      for (const Member member : round) total += std::max<int64_t>(count - panel_.count(member), 0);
      return total;
    };
    const int64_t fewest =
        panel_.count(std::ranges::min(round, {}, [&](Member m) { return panel_.count(m); }));
    if (cost(3 * fewest) <= left()) return 2 * fewest;
    int64_t count = fewest + 1;
    while (cost(count + 1) <= left()) ++count;
    return count;
  }

  // How far its constraints' means are above 0, each as a share of the worst finalist's.
  double Excess(Member member) const {
    double worst = -INFINITY;
    double total = 0;
    for (size_t column = 1; column < ledger_.width(); ++column) {
      double scale = 0;
      for (Member other = 0; other < panel_.size(); ++other) {
        if (panel_.IsKnown(other))
          scale = std::max(scale, std::abs(panel_.moments(other, column).mean()));
      }
      const double excess = scale > 0 ? panel_.moments(member, column).mean() / scale : 0;
      worst = std::max(worst, excess);
      total += std::max(excess, 0.0);
    }
    return total > 0 ? total : worst;
  }

  Ledger& ledger_;
  PlayoffRules rules_;
  int64_t end_;
  Panel panel_;
  std::vector<Verdict> verdicts_;
};

}  // namespace

Task RunPlayoff(Ledger& ledger, const std::vector<Point>& finalists, PlayoffRules rules,
                Answer& answer) {
  Playoff playoff(ledger, rules);
  co_await playoff.Run(finalists);
  answer = playoff.Conclude();
}

}  // namespace manyrun::search
