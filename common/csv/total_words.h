// The words with which spreadsheets and people label totals and averages, in many languages.

#ifndef MANYRUN_COMMON_CSV_TOTAL_WORDS_H_
#define MANYRUN_COMMON_CSV_TOTAL_WORDS_H_

#include <cstdint>
#include <string_view>

namespace manyrun {

// How strongly a label's words say that its row sums up others, weakest first.
enum class TotalWording : uint8_t {
  kNone,
  kFaint,       // "All sites", but also "All others".
  kSuggestive,  // "All" or "Total calls", but also "Total hip replacement".
  kAverage,     // "Average" and nothing else. It may also be a grade.
  kTotal,       // "Subtotal" or "Grand total", and nothing else.
};

TotalWording TotalWordingOf(std::string_view label);

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_TOTAL_WORDS_H_
