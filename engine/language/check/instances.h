#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_INSTANCES_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_INSTANCES_H_

// Specialisation. A `def` is a pattern, of which a copy is made and checked for each set of
// argument types that it is called with, and a method has copies for each class that it is called
// on.

#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

struct ModelCheck;

class Instances {
 public:
  struct Request {
    const Definition* pattern = nullptr;
    const Class* receiver = nullptr;  // The class of its object, or of its closure.
    std::vector<TypeId> arguments;    // By parameter.
    const Definition* caller = nullptr;
    SourceSpan span;
    std::function<void(Definition&)> then;
  };

  explicit Instances(ModelCheck& model) : model_(model) {}

  // Finds or makes an instance, once the types of the arguments are known. Nothing flows into its
  // parameters: that is left to `then`.
  void Find(Request request);

  // Meets the oldest request that is still waiting for a type. Returns false if there is none.
  bool ForceOne();

  // Makes one only if there is none.
  Definition& AnyOf(const Definition& pattern);

 private:
  struct Instance {
    Definition* function;
    std::vector<TypeId> arguments;  // Those that it was made for.
    bool is_guess;                  // It was made for arguments whose types were not all known.
  };

  // How alike the types of two arguments are, from worst to best.
  enum Match { kClash, kMayClash, kOtherValues, kSame };

  void TryAgain(Request& request);
  void Meet(Request& request, bool is_guess);
  Definition* Choose(const Request& request);
  Definition& Make(const Request& request);
  bool IsWithinOwnInstance(const Request& request) const;
  TypeId FindUnknown(TypeId type, int& budget) const;
  Match Compare(TypeId argument, TypeId earlier, int& budget) const;

  ModelCheck& model_;
  absl::flat_hash_map<std::pair<const Definition*, const Class*>, std::vector<Instance>> instances_;
  // For each instance: its pattern, and the function whose call made it.
  absl::flat_hash_map<const Definition*, std::pair<const Definition*, const Definition*>> origins_;
  std::deque<Request> waiting_;  // Those that have been met have no pattern.
  size_t forced_ = 0;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_INSTANCES_H_
