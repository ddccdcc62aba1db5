// Pieces of error messages: spelling suggestions, and lines of a model's source.

#ifndef MANYRUN_SERVER_CONVERT_DIAGNOSTIC_TEXT_H_
#define MANYRUN_SERVER_CONVERT_DIAGNOSTIC_TEXT_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace manyrun::server {

// "; did you mean 'x'?" if one of `candidates` is close to `name`, else nothing.
std::string DidYouMean(std::string_view name, std::span<const std::string> candidates);

// Line `number` of `text`, counting from 1, without its ending or a byte-order mark. Empty if
// there is no such line.
std::string_view LineOf(std::string_view text, int number);
// All its lines, in that form.
std::vector<std::string_view> LinesOf(std::string_view text);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_DIAGNOSTIC_TEXT_H_
