#include "client/terminal/chart_parts.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace manyrun::client {
namespace {

constexpr std::array<const char*, 8> kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

}  // namespace

void Range::Include(double value) {
  if (!std::isfinite(value)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

int Range::Step(double value, int steps) const {
  // Each term is halved so that the difference of two very large numbers cannot overflow.
  const double share = high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0;
  return share > 0 ? static_cast<int>(std::min(share * steps, steps - 1.0)) : 0;
}

size_t EvenWidth(size_t values, size_t room) {
  return values == 0 || values > room ? room : room / values * values;
}

std::string Sparkline(std::span<const double> values, const Range& range) {
  std::string line;
  for (const double value : values) {
    line += std::isnan(value) ? " " : kBars[range.Step(value, kBars.size())];
  }
  return line;
}

}  // namespace manyrun::client
