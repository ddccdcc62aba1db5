// Names of metrics and objects, whose keys in brackets may hold any text: "links[Ash,Bray].busy".

#ifndef MANYRUN_CLIENT_TEXT_NAMES_H_
#define MANYRUN_CLIENT_TEXT_NAMES_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace manyrun::client {

// Where the key that opens at `text[start]` closes. Returns `start` if no key opens there, or it
// never closes.
size_t EndOfKey(std::string_view text, size_t start);

// Splits a flag's list of names at the commas outside brackets, and drops the spaces around each.
// A comma with a backslash before it is part of a name.
std::vector<std::string> SplitNames(std::string_view list);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TEXT_NAMES_H_
