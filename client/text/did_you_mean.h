#ifndef MANYRUN_CLIENT_TEXT_DID_YOU_MEAN_H_
#define MANYRUN_CLIENT_TEXT_DID_YOU_MEAN_H_

#include <span>
#include <string>
#include <string_view>

namespace manyrun::client {

// "did you mean 'replications'?" for the known word that `typed` most resembles, whether misspelt
// or shortened. Empty if it resembles none.
std::string DidYouMean(std::string_view typed, std::span<const std::string> known);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TEXT_DID_YOU_MEAN_H_
