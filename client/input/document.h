// YAML, and so JSON, as a tree that remembers where each part was written.

#ifndef MANYRUN_CLIENT_INPUT_DOCUMENT_H_
#define MANYRUN_CLIENT_INPUT_DOCUMENT_H_

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/input/source.h"

namespace manyrun::client {

// An alias shares the node that it names.
struct DocumentNode {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  size_t offset = 0;  // Where it starts in the source's text.
  std::string text;   // A scalar's text, not yet interpreted as any type.
  // For a map, keys and values alternate. The keys are distinct scalars.
  std::vector<std::shared_ptr<const DocumentNode>> children;
};

inline constexpr size_t kMaxDocumentDepth = 24;
// How much aliases may add to a document, counting each node as its text and one byte more.
inline constexpr size_t kMaxAliasBytes = size_t{8} << 20;

// Parses a source that holds one document. An empty one is a null.
absl::StatusOr<std::shared_ptr<const DocumentNode>> ParseDocument(const Source& source);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_INPUT_DOCUMENT_H_
