#include "engine/vm/runtime/stream_key.h"

#include <bit>
#include <cmath>
#include <string_view>

#include "engine/random/site_key.h"
#include "engine/replication/model_error.h"
#include "engine/vm/runtime/name_text.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/string_table.h"

namespace manyrun::vm {
namespace {

constexpr int kMaxDepthOfStreamKey = 20;

// These keep the keys of different kinds of value apart.
constexpr uint64_t kKeyOfNumbers = MixBits(3);
constexpr uint64_t kKeyOfMembers = MixBits(4);
constexpr uint64_t kKeyOfTuples = MixBits(5);

uint64_t KeyOfText(WorkCounter& work, std::string_view text) {
  work.SpendWithoutPause(4 + 2 * std::ssize(text));
  return KeyOfName(text);
}

uint64_t KeyAtDepth(const Program& program, WorkCounter& work, Value value, int depth) {
  if (value.is_number()) {
    if (std::isnan(value.number())) Fail("`stream=` cannot be nan");
    return MixBits(kKeyOfNumbers ^ std::bit_cast<uint64_t>(value.number() + 0.0));  // -0 is 0.
  }
  if (value.Is(Value::Kind::kString)) return KeyOfText(work, TextOf(value));
  if (const RecordType* const type = EnumOf(program, value)) {
    const uint64_t member = KeyOfText(work, TextOf(value.pointer<Cell>()->items[0]));
    return SubsiteKey(kKeyOfMembers ^ KeyOfText(work, type->name), member);
  }
  if (!value.Is(Value::Kind::kCell) || value.pointer<Cell>()->shape != kTupleShape) {
    Fail("`stream=` must be a number, a string, an enum member or a tuple of those, but {} {}",
         depth == 0 ? "is" : "holds", value.Is(Value::Kind::kNone) ? "None" : "something else");
  }
  if (depth == kMaxDepthOfStreamKey) {
    Fail("the tuples of this `stream=` are nested more than {} deep", double{kMaxDepthOfStreamKey});
  }
  const Cell& tuple = *value.pointer<Cell>();
  work.SpendWithoutPause(4 + 4 * int64_t{tuple.size});
  uint64_t key = kKeyOfTuples;
  for (const Value item : tuple.span()) {
    key = MixBits(key + KeyAtDepth(program, work, item, depth + 1));
  }
  return key;
}

}  // namespace

uint64_t StreamKeyOf(const Program& program, WorkCounter& work, Value value) {
  return KeyAtDepth(program, work, value, 0);
}

}  // namespace manyrun::vm
