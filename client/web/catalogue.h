// What the page offers a new user: examples, a model to start from, and the built-ins.

#ifndef MANYRUN_CLIENT_WEB_CATALOGUE_H_
#define MANYRUN_CLIENT_WEB_CATALOGUE_H_

#include <string>
#include <string_view>
#include <vector>

namespace manyrun::client {

struct Builtin {
  std::string name;       // "delay", "Resource" or "Resource.use".
  std::string signature;  // "use(duration, amount=1, ...)", without the types.
  std::string help;
};

// The public functions, classes and methods of a Python stub, with the first of any overloads.
std::vector<Builtin> ReadBuiltins(std::string_view stub);

// The members "examples", "starter" and "builtins" of a JSON object.
const std::string& CatalogueJson();

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_CATALOGUE_H_
