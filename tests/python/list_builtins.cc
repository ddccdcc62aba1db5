// Prints the compiler's table of built-ins for stub_test.py, as a line of JSON for each overload.

#include <iostream>

#include "engine/language/types/builtins.h"

int main() {
  namespace language = manyrun::language;
  for (const language::Builtin& builtin : language::AllBuiltins()) {
    std::cout << std::boolalpha << R"({"receiver": ")"
              << (builtin.receiver == language::kNoReceiver ? ""
                                                            : language::NameOf(builtin.receiver))
              << R"(", "name": ")" << builtin.name << R"(", "is_attribute": )"
              << (builtin.form == language::Form::kAttribute) << R"(, "positional": )"
              << builtin.positional << R"(, "is_optional": {)";
    const char* separator = "";
    for (const language::BuiltinParameter& parameter : builtin.parameters) {
      std::cout << separator << '"' << parameter.name << R"(": )"
                << parameter.default_value.has_value();
      separator = ", ";
    }
    std::cout << "}}\n";
  }
}
