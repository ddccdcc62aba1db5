// All points run the same replications, and each is judged by its difference from the centre. A
// pass tries the changes of one variable, and then the changes of several that their sums make
// promising, such as moving an agent from one shift to another. Only the challengers that lead get
// more observations. When a pass finds nothing, the next looks twice as closely.

#include "engine/study/search/local_search.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "engine/study/search/panel.h"

namespace manyrun::search {
namespace {

// In standard errors.
constexpr double kWorthMoving = 1;
constexpr double kWorthRunning = -1;
constexpr double kRefuted = -3;

constexpr int64_t kMostChoicesTried = 24;
constexpr int kCombinationsDrawn = 1500;
constexpr size_t kMostFinalists = 10;

class LocalSearch {
 public:
  using Member = Panel::Member;
  using Effects = std::vector<Difference>;  // On each column.

  LocalSearch(const Region& region, Ledger& ledger, Stream& stream, const LocalSearchRules& rules)
      : region_(region),
        ledger_(ledger),
        stream_(stream),
        rules_(rules),
        end_(ledger.spent() + rules.allowance),
        panel_(ledger) {}

  Task Run(const std::vector<Point>& seeds) {
    for (const Point& seed : seeds) panel_.Add(seed);
    std::vector<Member> challengers = panel_.Members();
    count_ = std::clamp<int64_t>(left() / (60 * std::ssize(rules_.variables) + 60), 2, 16);
    co_await panel_.Raise(challengers, count_, left());
    const auto known =
        std::ranges::find_if(challengers, [&](Member m) { return panel_.IsKnown(m); });
    if (known == challengers.end()) co_return;
    centre_ = *known;
    co_await Challenge(challengers);

    // Noise can lead in a circle through points that cost nothing to visit again.
    for (int free_passes = 0; left() >= count_ && free_passes < 4 && panel_.IsKnown(centre_);) {
      const Member before = centre_;
      const int64_t spent = ledger_.spent();
      std::vector<Move> moves = Moves();
      challengers.clear();
      for (const Move& move : moves) {
        if (move.member) challengers.push_back(*move.member);
      }
      co_await Screen(challengers);
      if (!panel_.IsKnown(centre_)) break;
      AddCombinations(moves, challengers);
      co_await Challenge(challengers);
      if (centre_ == before || ledger_.spent() == spent)
        count_ += std::min(count_, std::max<int64_t>(left() / 64, 1));
      free_passes = ledger_.spent() == spent ? free_passes + 1 : 0;
    }
  }

  // The centre, and in turn the most promising and the best of those that are ever safer.
  std::vector<Point> Finalists() {
    std::vector<Member> known = panel_.Members();
    std::erase_if(known, [&](Member m) { return !panel_.IsKnown(m); });
    if (known.empty()) return {};
    if (!panel_.IsKnown(centre_))
      centre_ = std::ranges::max(known, {}, [&](Member m) { return panel_.count(m); });
    MeasureCentre();
    std::erase(known, centre_);
    std::vector<Standing> promising = Standings(known);
    std::vector<Standing> cheapest = promising;
    std::ranges::stable_sort(cheapest, {},
                             [](const Standing& s) { return std::pair(s.gap, s.worst); });
    std::vector<Member> safer;
    double worst = Worst(Effects(ledger_.width())).mean;
    for (const Standing& standing : cheapest) {
      if (ledger_.width() == 1 || standing.worst >= std::min(worst, 0.0)) continue;
      safer.push_back(standing.member);
      worst = standing.worst;
    }
    std::vector<Point> finalists = {panel_.point(centre_)};
    for (size_t i = 0; i < promising.size() && finalists.size() < kMostFinalists; ++i) {
      if (i < safer.size() && i < 4) finalists.push_back(panel_.point(safer[i]));
      finalists.push_back(panel_.point(promising[i].member));
    }
    return finalists;
  }

 private:
  struct Move {
    size_t variable = 0;
    double value = 0;
    std::optional<Member> member;  // Unless the linear constraints forbid it by itself.
  };
  struct Standing {
    Member member = 0;
    double promise = 0;
    double gap = 0;    // In the objective.
    double worst = 0;  // Of the constraints.
  };

  int64_t left() const { return end_ - ledger_.spent(); }
  size_t Pick(size_t size) { return static_cast<size_t>(stream_.Uniform() * size); }

  void MeasureCentre() {
    levels_.assign(ledger_.width(), 0);
    scales_.resize(ledger_.width());
    for (size_t c = 1; c < ledger_.width(); ++c) {
      const SkewMoments& values = panel_.moments(centre_, c);
      levels_[c] = values.mean() + panel_.Margin(centre_, c, 2.5, rules_.proof_count);
      // It is kept from one centre to the next, so that they are all judged alike.
      if (scales_[c] == 0) scales_[c] = std::abs(values.mean()) + panel_.Margin(centre_, c, 1, 1);
    }
  }

  Effects EffectsOf(Member member) const {
    Effects effects;
    for (size_t c = 0; c < ledger_.width(); ++c)
      effects.push_back(panel_.Compare(member, centre_, c));
    return effects;
  }

  Difference Scaled(const Effects& effects, size_t c) const {
    const double scale = scales_[c] > 0 ? scales_[c] : 1;
    return {(levels_[c] + effects[c].mean) / scale, effects[c].error / scale};
  }

  // The sum of the constraints that would be broken, or else the nearest to breaking.
  Difference Worst(const Effects& effects) const {
    Difference nearest{-INFINITY, 0};
    Difference broken;
    for (size_t c = 1; c < effects.size(); ++c) {
      const Difference level = Scaled(effects, c);
      if (level.mean > nearest.mean) nearest = level;
      if (level.mean > 0) broken = {broken.mean + level.mean, std::max(broken.error, level.error)};
    }
    return broken.mean > 0 ? broken : nearest;
  }

  // By how many standard errors a point with these effects improves on the centre.
  double Promise(const Effects& effects) const {
    const bool is_tie = effects[0].mean == 0 && effects[0].error == 0;
    if (effects.size() == 1) return is_tie ? kWorthRunning : -effects[0].z();
    const double now = Worst(Effects(effects.size())).mean;
    // At an equal objective, more slack may pay for a later saving.
    if (now > 0 || is_tie) {
      const Difference then = Worst(effects);
      return Difference{now - then.mean, then.error}.z();
    }
    double promise = -effects[0].z();
    for (size_t c = 1; c < effects.size(); ++c) {
      const Difference level = Scaled(effects, c);
      if (level.mean > 0 || level.error > 0) promise = std::min(promise, kWorthMoving - level.z());
    }
    return promise;
  }

  // Of those that are known, the most promising first.
  std::vector<Standing> Standings(const std::vector<Member>& members) const {
    std::vector<Standing> standings;
    for (const Member member : members) {
      if (member == centre_ || !panel_.IsKnown(member)) continue;
      const Effects effects = EffectsOf(member);
      standings.push_back({member, Promise(effects), effects[0].mean, Worst(effects).mean});
    }
    // Among clear improvements, the largest leads.
    const bool is_feasible = Worst(Effects(ledger_.width())).mean <= 0;
    std::ranges::stable_sort(standings, {}, [&](const Standing& s) {
      return std::tuple(-std::min(s.promise, -kRefuted),
                        is_feasible ? s.gap : std::max(s.worst, 0.0), s.gap, s.worst);
    });
    return standings;
  }

  bool IsRefuted(Member member) const {
    if (!panel_.IsKnown(member)) return panel_.IsBad(member);
    return panel_.count(member) >= 8 && Promise(EffectsOf(member)) < kRefuted;
  }

  // Gives the challengers their first observations, and the centre more, since all rest on it.
  Task Screen(std::vector<Member> challengers) {
    const std::vector<Member> centre = {centre_};
    co_await panel_.Raise(centre, std::min(8 * count_, panel_.count(centre_) + left() / 4), left());
    if (!panel_.IsKnown(centre_)) co_return;
    MeasureCentre();
    std::erase_if(challengers, [&](Member m) { return m == centre_ || IsRefuted(m); });
    co_await panel_.Raise(challengers, count_, left());
  }

  // Successive halving. The centre moves to the last one left, if that is an improvement.
  Task Challenge(std::vector<Member> challengers) {
    co_await Screen(challengers);
    if (!panel_.IsKnown(centre_)) co_return;
    for (int64_t count = 2 * count_; count <= 8 * count_; count *= 2) {
      const size_t kept = challengers.size() / 4 + 1;
      const std::vector<Standing> standings = Standings(challengers);
      challengers.clear();
      for (const Standing& standing : standings) {
        if (challengers.size() < kept && standing.promise >= kWorthRunning)
          challengers.push_back(standing.member);
      }
      co_await panel_.Raise(challengers, count, left());
    }
    const std::vector<Standing> standings = Standings(challengers);
    if (standings.empty() || standings[0].promise < kWorthMoving) co_return;
    centre_ = standings[0].member;
    MeasureCentre();
    if (Worst(Effects(ledger_.width())).mean <= 0)
      ledger_.MarkBest(panel_.id(centre_), panel_.moments(centre_, 0).mean());
  }

  std::vector<Move> Moves() {
    std::vector<Move> moves;
    for (const size_t i : rules_.variables) {
      const Variable& variable = region_[i];
      const int64_t now = variable.LevelOf(panel_.point(centre_)[i]);
      std::set<int64_t> levels = {now - 1, now + 1};
      for (int64_t k = 0; !variable.ordered && k < std::min(variable.levels(), kMostChoicesTried);
           ++k) {
        levels.insert(variable.levels() <= kMostChoicesTried
                          ? k
                          : static_cast<int64_t>(Pick(variable.levels())));
      }
      for (const int64_t level : levels) {
        if (level < 0 || level >= variable.levels() || level == now) continue;
        Point point = panel_.point(centre_);
        point[i] = variable.ValueAt(level);
        moves.push_back(
            {i, point[i], region_.Allows(point) ? std::optional(panel_.Add(point)) : std::nullopt});
      }
    }
    // The allowance may not reach the last of them.
    for (size_t i = moves.size(); i > 1; --i) std::swap(moves[i - 1], moves[Pick(i)]);
    return moves;
  }

  // Adds the combinations of moves that look best if their effects add up, give or take a third.
  void AddCombinations(const std::vector<Move>& moves, std::vector<Member>& challengers) {
    if (moves.size() < 2) return;
    std::vector<Effects> effects;
    std::vector<std::pair<double, size_t>> gains;
    for (const Move& move : moves) {
      const bool is_known = move.member && panel_.IsKnown(*move.member);
      effects.push_back(is_known ? EffectsOf(*move.member) : Effects());
      if (is_known && Promise(effects.back()) > kWorthMoving)
        gains.emplace_back(effects.back()[0].mean, effects.size() - 1);
    }
    std::ranges::sort(gains);
    std::set<std::vector<size_t>> combinations;
    std::vector<size_t> best;
    for (const auto& [gain, move] : gains) {
      best.push_back(move);
      if (best.size() > 1) combinations.insert(best);
    }
    for (int draw = 0;
         draw < std::min<int64_t>(kCombinationsDrawn, moves.size() * moves.size() * 4); ++draw) {
      std::vector<size_t> combination(draw % 2 == 0 ? 2 : 3 + draw / 2 % 2);
      for (size_t& move : combination) move = Pick(moves.size());
      std::ranges::sort(combination);
      combinations.insert(combination);
    }

    std::vector<std::tuple<double, double, Point>> ranked;
    for (const std::vector<size_t>& combination : combinations) {
      Point point = panel_.point(centre_);
      Effects sum(ledger_.width());
      bool is_predicted = true;
      for (const size_t m : combination) {
        const size_t i = moves[m].variable;
        const Variable& variable = region_[i];
        const int64_t shift =
            variable.LevelOf(moves[m].value) - variable.LevelOf(panel_.point(centre_)[i]);
        point[i] = variable.ordered
                       ? variable.ValueAt(std::clamp<int64_t>(variable.LevelOf(point[i]) + shift, 0,
                                                              variable.levels() - 1))
                       : moves[m].value;
        is_predicted = is_predicted && !effects[m].empty();
        for (size_t c = 0; c < effects[m].size(); ++c) {
          const Difference& effect = effects[m][c];
          sum[c].mean += effect.mean;
          // An objective without noise is nearly always a sum of costs.
          if (c > 0 || effect.error > 0) sum[c].error += effect.error + std::abs(effect.mean) / 3;
        }
      }
      if (point == panel_.point(centre_) || !region_.Allows(point)) continue;
      ranked.emplace_back(is_predicted ? -Promise(sum) : 0, stream_.Uniform(), std::move(point));
    }
    std::ranges::sort(ranked);
    const size_t most = challengers.size() + std::max<size_t>(moves.size(), 16);
    for (const auto& [promise, luck, point] : ranked) {
      if (challengers.size() >= most) break;
      const Member member = panel_.Add(point);
      if (std::ranges::find(challengers, member) == challengers.end() && !IsRefuted(member))
        challengers.push_back(member);
    }
  }

  const Region& region_;
  Ledger& ledger_;
  Stream& stream_;
  const LocalSearchRules& rules_;
  int64_t end_;
  Panel panel_;
  Member centre_ = 0;
  int64_t count_ = 0;           // The observations that a challenger starts with.
  std::vector<double> levels_;  // The centre's constraints, with their margins.
  std::vector<double> scales_;
};

}  // namespace

Task SearchLocally(const Region& region, Ledger& ledger, Stream& stream,
                   const LocalSearchRules& rules, std::vector<Point>& points) {
  LocalSearch search(region, ledger, stream, rules);
  co_await search.Run(points);
  std::vector<Point> finalists = search.Finalists();
  if (!finalists.empty()) points = std::move(finalists);
}

}  // namespace manyrun::search
