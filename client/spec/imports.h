// Finds the imports in a model's text, without compiling it.

#ifndef MANYRUN_CLIENT_SPEC_IMPORTS_H_
#define MANYRUN_CLIENT_SPEC_IMPORTS_H_

#include <string_view>
#include <vector>

namespace manyrun::client {

// The modules that `import a, b as c` and `from d import e` name, in order, pointing into `text`.
// Leaves out names with dots, and whatever is in a string or a comment. Accepts any text.
std::vector<std::string_view> FindImports(std::string_view text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_IMPORTS_H_
