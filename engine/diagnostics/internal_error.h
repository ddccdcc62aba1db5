#ifndef MANYRUN_ENGINE_DIAGNOSTICS_INTERNAL_ERROR_H_
#define MANYRUN_ENGINE_DIAGNOSTICS_INTERNAL_ERROR_H_

#include <stdexcept>
#include <string>

#include "engine/diagnostics/diagnostic.h"

namespace manyrun {

// A bug in the compiler or the translator. It is thrown, where other bugs are asserted, because any
// client of a server chooses what these two are given, and must not be able to bring it down.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(const std::string& what, SourceSpan span = {})
      : std::logic_error(what), span_(span) {}

  SourceSpan span() const { return span_; }

 private:
  SourceSpan span_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_DIAGNOSTICS_INTERNAL_ERROR_H_
