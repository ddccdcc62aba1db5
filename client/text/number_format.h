// Numbers as text: exactly for programs, and rounded for people.

#ifndef MANYRUN_CLIENT_TEXT_NUMBER_FORMAT_H_
#define MANYRUN_CLIENT_TEXT_NUMBER_FORMAT_H_

#include <cstdint>
#include <optional>
#include <string>

namespace manyrun::client {

// The shortest text that parses back to exactly `value`.
std::string Exact(double value);

// How many decimals to show: enough to give `uncertainty` two significant digits, or if that is
// zero, to give `value` up to six. A negative result rounds to tens, hundreds and so on.
int DecimalsFor(double value, double uncertainty);
// `value` to that many decimals; very large and very small ones with an exponent.
std::string Rounded(double value, int decimals);
// Like Rounded, but a whole number stays as it is, since it is probably a count.
std::string Observed(double value, int decimals);
// To `digits` significant digits, without trailing zeros.
std::string Significant(double value, int digits);

// An estimate, rounded to what its interval supports.
struct IntervalText {
  std::string mean;    // "33.2"
  std::string margin;  // " ± 1.4", or empty if there is none.
};
IntervalText Interval(double mean, std::optional<double> half_width);

std::string Grouped(uint64_t count);                           // "12,000"
std::string Counted(uint64_t count, const std::string& noun);  // "1 metric", "12,000 metrics"
std::string Percent(double share);                             // "99.9%"
std::string Duration(double seconds);                          // "42 s", "3 min 5 s", "2 h 10 min"

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TEXT_NUMBER_FORMAT_H_
