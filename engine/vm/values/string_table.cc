#include "engine/vm/values/string_table.h"

#include <algorithm>
#include <new>
#include <utility>

#include "engine/replication/model_error.h"
#include "engine/vm/values/characters.h"

namespace manyrun::vm {

void CheckStringSize(size_t bytes) {
  if (bytes <= kMaxStringBytes) return;
  FailWithHint("keep the pieces in a list",
               "this string would be longer than the limit of {} bytes",
               static_cast<double>(kMaxStringBytes));
}

const String* StringTable::Find(const HashedText& key) const {
  const auto found = strings_.find(key);
  return found != strings_.end() ? *found : nullptr;
}

const String& StringTable::Add(const HashedText& key, bool is_constant) {
  if (const String* const found = Find(key)) return *found;
  const std::string_view text = key.text;
  auto* const string = new (operator new(sizeof(String) + text.size()))
      String{.size = static_cast<uint32_t>(text.size()),
             .length = static_cast<uint32_t>(CountCharacters(text)),
             .is_reached = is_constant};
  std::ranges::copy(text, reinterpret_cast<char*>(string + 1));
  strings_.lazy_emplace(key, [string](const auto& construct) { construct(string); });
  return *string;
}

bool StringTable::SharesTextWith(const StringSet& others) const {
  return std::ranges::any_of(strings_, [&](const String* own) { return others.contains(own); });
}

int64_t StringTable::Sweep() {
  // A sweep visits every slot, so a table that was once large must not stay so.
  if (strings_.capacity() > 8 * strings_.size() + 64) strings_.rehash(0);
  int64_t freed = 0;
  absl::erase_if(strings_, [&freed](String* string) {
    if (std::exchange(string->is_reached, false)) return false;
    freed += BytesFor(string->text());
    operator delete(string);
    return true;
  });
  return freed;
}

void StringTable::Clear() {
  for (String* const string : strings_) operator delete(string);
  strings_.clear();
}

}  // namespace manyrun::vm
