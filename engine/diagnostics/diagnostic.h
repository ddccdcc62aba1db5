#ifndef MANYRUN_ENGINE_DIAGNOSTICS_DIAGNOSTIC_H_
#define MANYRUN_ENGINE_DIAGNOSTICS_DIAGNOSTIC_H_

#include <string>
#include <vector>

namespace manyrun {

// A stretch of one line of a model. Lines and columns count from 1, columns in code points.
// Line 0 means that there is no place to name.
struct SourceSpan {
  int line = 0;
  int column = 0;
  int length = 0;
  int file = 0;  // 0 for the model itself, and 1 + its index for one of its modules.
};

// One of the calls that led to a run-time error.
struct CallSite {
  std::string function;  // The function that `span` lies in. Empty for the top level.
  SourceSpan span;
  int omitted_calls = 0;  // How many were cut from a long chain, between the previous one and this.
};

// Another place that helps to explain an error.
struct RelatedPlace {
  SourceSpan span;
  std::string message;
};

// What is wrong with a model, found while compiling or running it.
struct Diagnostic {
  SourceSpan span;
  std::string message;                // The cause, in a modeller's words.
  std::string hint;                   // What to write instead. May be empty.
  std::vector<CallSite> calls;        // Run-time errors only: innermost first, starting at `span`.
  std::vector<RelatedPlace> related;  // Such as the way by which a value of the wrong type came.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_DIAGNOSTICS_DIAGNOSTIC_H_
