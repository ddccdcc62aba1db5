// The types that annotations such as `list[Job]` name.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_ANNOTATIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_ANNOTATIONS_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/check/type_solver.h"

namespace manyrun::language {

class AnnotationReader {
 public:
  // The tree's records must have their types already.
  AnnotationReader(const SyntaxTree& tree, TypeSolver& solver);

  TypeId Read(const Expr& annotation);

 private:
  // `parts` are the types in the square brackets after the name.
  TypeId FromTypeName(const std::string& name, std::vector<TypeId> parts, SourceSpan span);

  const SyntaxTree& tree_;
  TypeSolver& solver_;
  TypeTable& types_;
  absl::flat_hash_map<std::string, TypeId> record_types_;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_ANNOTATIONS_H_
