// Points that run the same replications, so that they can be compared in pairs.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_PANEL_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_PANEL_H_

#include <cstdint>
#include <map>
#include <vector>

#include "engine/stats/moments.h"
#include "engine/study/search/ledger.h"
#include "engine/study/search/task.h"

namespace manyrun::search {

struct Difference {
  // In standard errors. Huge if there is no noise, unless the mean is 0.
  double z() const;

  double mean = 0;
  double error = 0;
};

// Its replications are new to the search, which must run no others while the panel is in use.
class Panel {
 public:
  using Member = size_t;

  explicit Panel(Ledger& ledger) : ledger_(ledger), first_(ledger.first_unused()) {}

  Member Add(const Point& point);
  // Brings each of these different members up to `count` observations, in one batch. Those that
  // `allowance` cannot pay for, from the last, are left as they are.
  Task Raise(const std::vector<Member>& members, int64_t count, int64_t allowance);

  size_t size() const { return entries_.size(); }
  std::vector<Member> Members() const;
  const Point& point(Member member) const { return entries_[member].point; }
  int64_t count(Member member) const { return entries_[member].rows.size() / ledger_.width(); }
  bool IsBad(Member member) const { return id(member) >= 0 && ledger_.IsBad(id(member)); }
  bool IsKnown(Member member) const { return count(member) > 0 && !IsBad(member); }
  int64_t id(Member member) const { return entries_[member].id; }  // -1 until it has run.

  // These need members that are known.
  const SkewMoments& moments(Member member, size_t column) const {
    return entries_[member].moments[column];
  }
  // `a` less `b`, over the observations that both have.
  Difference Compare(Member a, Member b, size_t column) const;
  // How far above its average a column's mean could be, `z` standard errors out, if it had `count`
  // observations like these. With a negative `z`, how far below.
  double Margin(Member member, size_t column, double z, double count) const;

 private:
  struct Entry {
    Point point;
    int64_t id = -1;
    std::vector<double> rows;
    std::vector<SkewMoments> moments;
  };

  Ledger& ledger_;
  int64_t first_;
  std::vector<Entry> entries_;
  std::map<Point, Member> members_;
};

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_PANEL_H_
