#include "engine/study/search/panel.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace manyrun::search {

double Difference::z() const {
  constexpr double kCertain = 1e6;
  return mean == 0 ? 0 : mean / std::max(error, std::abs(mean) / kCertain);
}

Panel::Member Panel::Add(const Point& point) {
  const auto [entry, is_new] = members_.try_emplace(point, size());
  if (is_new)
    entries_.push_back({.point = point, .moments = std::vector<SkewMoments>(ledger_.width())});
  return entry->second;
}

std::vector<Panel::Member> Panel::Members() const {
  std::vector<Member> members(size());
  std::iota(members.begin(), members.end(), 0);
  return members;
}

Task Panel::Raise(const std::vector<Member>& members, int64_t count, int64_t allowance) {
  std::vector<Ledger::Order> orders;
  std::vector<Member> raised;
  for (const Member member : members) {
    const int64_t had = this->count(member);
    if (had >= count || IsBad(member) || count - had > allowance) continue;
    entries_[member].id = ledger_.Enter(point(member));
    if (IsBad(member)) continue;
    allowance -= count - had;
    orders.push_back({.id = id(member), .first = first_ + had, .count = count - had});
    raised.push_back(member);
  }
  co_await ledger_.Run(orders);
  for (size_t i = 0; i < orders.size(); ++i) {
    Entry& entry = entries_[raised[i]];
    const std::vector<double>& rows = orders[i].rows;
    entry.rows.insert(entry.rows.end(), rows.begin(), rows.end());
    for (size_t k = 0; k < rows.size(); ++k) entry.moments[k % ledger_.width()].Add(rows[k]);
  }
}

Difference Panel::Compare(Member a, Member b, size_t column) const {
  const std::vector<double>& left = entries_[a].rows;
  const std::vector<double>& right = entries_[b].rows;
  Moments differences;
  for (size_t k = column; k < std::min(left.size(), right.size()); k += ledger_.width()) {
    // Sums that are equal but for rounding are a tie.
    const double difference = left[k] - right[k];
    differences.Add(std::abs(difference) > 1e-14 * std::abs(left[k]) ? difference : 0);
  }
  const auto count = static_cast<double>(differences.count());
  return {differences.mean(),
          count > 1 ? differences.sd() / std::sqrt(count) : std::abs(differences.mean())};
}

// A score bound, which uses the variance that the values would have if their mean were at the
// bound. Tilting a distribution raises its variance by sd * skewness for each unit that the mean
// rises. For values of 0 or 1 this is close to Wilson's bound. The skewness is raised by 1, as a
// sample that has missed its tail looks less skewed than it is.
double Panel::Margin(Member member, size_t column, double z, double count) const {
  const SkewMoments& values = moments(member, column);
  const bool varied = values.min() < values.max();
  const double sd = varied ? values.sd() : 0;
  const double jump = varied ? sd * std::max(0.0, (z > 0 ? 1 : -1) * values.skewness() + 1)
                             : ledger_.UnseenJump(column);
  const double half = z * z * jump / (2 * count);
  return half + std::sqrt(half * half + z * z * sd * sd / count);
}

}  // namespace manyrun::search
