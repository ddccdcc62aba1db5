#ifndef MANYRUN_ENGINE_REPLICATION_MODEL_ERROR_H_
#define MANYRUN_ENGINE_REPLICATION_MODEL_ERROR_H_

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace manyrun {

// A mistake in a model, found while it runs. It is thrown, so that the paths that run for every
// event carry no status, and never gets past Machine. The replication is then abandoned whole, so
// nothing that it interrupts has to be left consistent.
struct ModelError {
  enum Kind {
    kPlain,
    kUndefined,   // In an @output, it only makes that output undefined.
    kEndless,     // The place to name is the loop that is running.
    kOfFunction,  // The place to name is the `def` of the function.
  };

  std::string message;
  std::string hint;
  Kind kind = kPlain;
};

// How a number appears in a message: short, and a whole number has no decimal point.
std::string Show(double number);

namespace process_internal {

[[noreturn]] void Throw(std::string_view hint, fmt::string_view format, fmt::format_args values);

inline std::string Shown(double number) { return Show(number); }
inline std::string_view Shown(std::string_view text) { return text; }

}  // namespace process_internal

// Throws a ModelError. Each {} in `format` stands for a number or a text. They are passed by value,
// as a reference would keep a caller's number out of its register.
// NOLINTBEGIN(performance-unnecessary-value-param)
template <typename... Values>
[[noreturn, gnu::cold, gnu::noinline]] void FailWithHint(const char* hint, const char* format,
                                                         Values... values) {
  [&](const auto&... shown) {
    process_internal::Throw(hint, format, fmt::make_format_args(shown...));
  }(process_internal::Shown(values)...);
  __builtin_unreachable();
}

template <typename... Values>
[[noreturn]] void Fail(const char* format, Values... values) {
  FailWithHint("", format, values...);
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_REPLICATION_MODEL_ERROR_H_
