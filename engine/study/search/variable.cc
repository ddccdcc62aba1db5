#include "engine/study/search/variable.h"

#include <algorithm>
#include <cmath>

namespace manyrun::search {

int64_t Variable::levels() const {
  if (!choices.empty()) return std::ssize(choices);
  if (low == high) return 1;
  if (step == 0) return 0;
  // The slack keeps the last level of a range such as 0 to 0.3 by 0.1.
  return static_cast<int64_t>(std::min((high - low) / step + 1e-9, 0x1p53)) + 1;
}

double Variable::ValueAt(int64_t level) const {
  return choices.empty() ? std::min(low + static_cast<double>(level) * step, high) : choices[level];
}

int64_t Variable::LevelOf(double value) const {
  const int64_t last = levels() - 1;
  if (last <= 0) return 0;
  if (choices.empty()) {
    return std::llround(std::clamp((value - low) / step, 0.0, static_cast<double>(last)));
  }
  const int64_t above =
      std::lower_bound(choices.begin() + 1, choices.end() - 1, value) - choices.begin();
  return value - choices[above - 1] <= choices[above] - value ? above - 1 : above;
}

double Variable::Quantile(double share) const {
  const int64_t count = levels();
  if (count == 0) return share >= 1 ? high : std::min(low + share * (high - low), high);
  return ValueAt(std::min(static_cast<int64_t>(share * static_cast<double>(count)), count - 1));
}

}  // namespace manyrun::search
