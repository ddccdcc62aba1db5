#ifndef MANYRUN_COMMON_TEXT_DID_YOU_MEAN_H_
#define MANYRUN_COMMON_TEXT_DID_YOU_MEAN_H_

#include <span>
#include <string>
#include <string_view>

namespace manyrun {

// "did you mean 'replications'?" for the known word that `typed` most resembles, whether misspelt
// or shortened. Empty if it resembles none.
std::string DidYouMean(std::string_view typed, std::span<const std::string> known);

}  // namespace manyrun

#endif  // MANYRUN_COMMON_TEXT_DID_YOU_MEAN_H_
