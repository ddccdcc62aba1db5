#include "proto/trace_words.h"

#include <string>

#include "absl/strings/str_format.h"

namespace manyrun {
namespace {

std::string WordsOf(const v1::TraceEvent& event) {
  using Event = v1::TraceEvent;
  const std::string& object = event.object();
  const double value = event.value();
  if (!event.method().empty()) {
    return absl::StrFormat("%s.%s(%s)", object, event.method(),
                           event.has_argument() ? absl::StrFormat("%g", value) : "");
  }
  switch (event.kind()) {
    case Event::SPAWN:
      return "is spawned";
    case Event::RUN:
      return "runs";
    case Event::WORK:
      return absl::StrFormat("works for %g", value);
    case Event::WAIT:
      return "waits for " + object;
    case Event::END:
      return "ends";
    case Event::GRANT:
      return absl::StrFormat("gets %g of %s", value, object);
    case Event::RELEASE:
      return absl::StrFormat("releases %g of %s", value, object);
    case Event::EVICT:
      return absl::StrFormat("is evicted from %g of %s", value, object);
    case Event::TIMEOUT:
      return "times out";
    case Event::INTERRUPT:
      return absl::StrFormat("is interrupted, with cause %g", value);
    case Event::PUT:
      return absl::StrFormat("puts %g into %s", value, object);
    case Event::GET:
      return absl::StrFormat("takes %g from %s", value, object);
    default:
      return "";
  }
}

}  // namespace

void AddWords(v1::TraceEvent& event) {
  if (event.text().empty()) event.set_text(WordsOf(event));
  event.clear_method();
  event.clear_has_argument();
}

}  // namespace manyrun
