// Which optional parts of the language a model uses.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_MODEL_FEATURES_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_MODEL_FEATURES_H_

#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Each flag is set if the feature appears anywhere in the model's text.
struct Features {
  bool has_try = false;
  bool stops = false;
  bool takes_down = false;
  bool hands_over = false;
  bool evicts = false;
  bool reads_counters = false;
  bool reads_tallies = false;
  bool interrupts = false;  // A blocking call may raise Interrupt or Preempted.
};
Features FeaturesOf(const SyntaxTree& tree);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_MODEL_FEATURES_H_
