#ifndef MANYRUN_ENGINE_VM_VALUES_STRING_TABLE_H_
#define MANYRUN_ENGINE_VM_VALUES_STRING_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "engine/process/value.h"

namespace manyrun::vm {

inline constexpr size_t kMaxStringBytes = 1'000'000;

// Fails the model if a string of this many bytes would be too long.
void CheckStringSize(size_t bytes);

// An immutable string. Its text follows it in memory, as valid UTF-8.
struct String {
  Value AsValue() const { return {Value::Kind::kString, this}; }
  std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), size}; }
  bool is_ascii() const { return length == size; }

  uint32_t size;    // In bytes.
  uint32_t length;  // In code points.
  bool is_reached;  // Always true of a constant, so that no thread's collector writes to it.
};

// The text of a value that is a string.
inline std::string_view TextOf(Value string) { return string.pointer<String>()->text(); }

// A text that can be sought in several tables, and is hashed only once.
struct HashedText {
  explicit HashedText(std::string_view text) : text(text), hash(absl::HashOf(text)) {}

  std::string_view text;
  size_t hash;
};

struct StringsByText {
  using is_transparent = void;
  static std::string_view Of(std::string_view text) { return text; }
  static std::string_view Of(const String* string) { return string->text(); }
  static std::string_view Of(const HashedText& key) { return key.text; }
  size_t operator()(const HashedText& key) const { return key.hash; }
  size_t operator()(const auto& key) const { return absl::HashOf(Of(key)); }
  bool operator()(const auto& a, const auto& b) const { return Of(a) == Of(b); }
};

// Strings that something else owns, such as those in one value of a parameter.
using StringSet = absl::flat_hash_set<const String*, StringsByText, StringsByText>;

// Owns a set of strings, no two of which are equal. A program has one for its constants and one for
// its parameters, which threads share, and each heap has one for the other strings. So equal
// strings are the same Value.
class StringTable {
 public:
  StringTable() = default;
  StringTable(const StringTable&) = delete;
  StringTable& operator=(const StringTable&) = delete;
  ~StringTable() { Clear(); }

  // The memory that a string of this text takes, with its share of the table.
  static int64_t BytesFor(std::string_view text) { return std::ssize(text) + 64; }

  size_t size() const { return strings_.size(); }
  const String* Find(const HashedText& key) const;  // Or null.
  const String* Find(std::string_view text) const { return Find(HashedText(text)); }
  const String& Add(const HashedText& key, bool is_constant);
  const String& Add(std::string_view text, bool is_constant) {
    return Add(HashedText(text), is_constant);
  }

  bool SharesTextWith(const StringSet& others) const;

  // Frees the strings that were not reached, and unmarks the rest. Returns the bytes freed.
  int64_t Sweep();
  void Clear();

 private:
  absl::flat_hash_set<String*, StringsByText, StringsByText> strings_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_STRING_TABLE_H_
