#ifndef MANYRUN_ENGINE_REPLICATION_MODEL_ERROR_H_
#define MANYRUN_ENGINE_REPLICATION_MODEL_ERROR_H_

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace manyrun {

// A mistake in a model, found while it runs. It is an exception so that the code that runs for
// every event need not return a status. The replicator catches it and abandons the whole
// replication, so the code that it interrupts need not leave anything consistent.
struct ModelError {
  enum Kind {
    kPlain,
    kUndefined,   // In an @output, it only makes that output undefined.
    kEndless,     // Reported at the loop that is running.
    kOfFunction,  // Reported at the `def` of the running function.
  };

  std::string message;
  std::string hint;
  Kind kind = kPlain;
};

// How a number appears in a message: short, and a whole number has no decimal point.
std::string Show(double number);

namespace model_error_internal {

[[noreturn]] void Throw(std::string_view hint, fmt::string_view format, fmt::format_args values);

inline std::string Formattable(double number) { return Show(number); }
inline std::string_view Formattable(std::string_view text) { return text; }

}  // namespace model_error_internal

// Throws a ModelError. Each {} in `format` stands for a number or a string. The values are passed
// by value, since a reference would force the caller's number out of its register.
// NOLINTBEGIN(performance-unnecessary-value-param)
template <typename... Values>
[[noreturn, gnu::cold, gnu::noinline]] void FailWithHint(const char* hint, const char* format,
                                                         Values... values) {
  [&](const auto&... shown) {
    model_error_internal::Throw(hint, format, fmt::make_format_args(shown...));
  }(model_error_internal::Formattable(values)...);
  __builtin_unreachable();
}

template <typename... Values>
[[noreturn]] void Fail(const char* format, Values... values) {
  FailWithHint("", format, values...);
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_REPLICATION_MODEL_ERROR_H_
