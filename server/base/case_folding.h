// Comparing text without regard to letter case.

#ifndef MANYRUN_SERVER_BASE_CASE_FOLDING_H_
#define MANYRUN_SERVER_BASE_CASE_FOLDING_H_

#include <string>
#include <string_view>

namespace manyrun::server {

// Unicode's case folding, with accents composed: "STRASSE" and "Straße" give the same.
std::string FoldCase(std::string_view text);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_CASE_FOLDING_H_
