#include "engine/vm/runtime/name_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "engine/replication/model_error.h"
#include "engine/vm/values/characters.h"
#include "engine/vm/values/string_table.h"

namespace manyrun::vm {
namespace {

constexpr size_t kMostCharactersQuoted = 60;  // Of a name that is too long.

// The last two separate lines and paragraphs.
bool IsControl(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x2028 || c == 0x2029;
}

// `names` is an index into Program::int_enums, or -1.
bool AppendKeyPart(const Program& program, Value key, int32_t names, std::string& name);

// Null unless the key is a member of that IntEnum.
const std::string* NameOfMember(const Program& program, Value key, int32_t names) {
  if (names < 0 || !key.is_number()) return nullptr;
  const auto& members = program.int_enums[names].members;
  const auto found =
      std::ranges::find(members, key.number(), [](const auto& m) { return m.first; });
  return found != members.end() ? &found->second : nullptr;
}

// It stops once the name is too long, which bounds the depth of its recursion too.
bool AppendItems(const Program& program, const Cell& tuple, int32_t names, std::string& name) {
  const std::span<const int32_t> of_items =
      names >= 0 ? program.int_enums[names].of_items : std::span<const int32_t>();
  for (size_t i = 0; i < tuple.size && name.size() <= kMaxNameBytes; ++i) {
    if (i > 0) name += ',';
    if (!AppendKeyPart(program, tuple.items[i], i < of_items.size() ? of_items[i] : -1, name))
      return false;
  }
  return true;
}

bool AppendKeyPart(const Program& program, Value key, int32_t names, std::string& name) {
  if (const std::string* const member = NameOfMember(program, key, names)) {
    name += *member;
  } else if (key.is_number()) {
    name += Show(key.number());
  } else if (key.Is(Value::Kind::kString)) {
    const std::string_view text = TextOf(key);
    name += text.substr(0, OffsetOfCharacter(text, kMaxNameLength));
  } else if (key.Is(Value::Kind::kNone)) {
    name += "None";
  } else if (EnumOf(program, key) != nullptr) {
    return AppendKeyPart(program, key.pointer<Cell>()->items[0], -1, name);
  } else if (key.Is(Value::Kind::kCell) && key.pointer<Cell>()->shape == kTupleShape) {
    name += '(';
    if (!AppendItems(program, *key.pointer<Cell>(), names, name)) return false;
    name += ')';
  } else {
    return false;
  }
  return true;
}

}  // namespace

const RecordType* EnumOf(const Program& program, Value value) {
  if (!value.Is(Value::Kind::kCell)) return nullptr;
  const int shape = value.pointer<Cell>()->shape;
  if (shape < kFirstRecordShape) return nullptr;
  const RecordType& type = program.records[shape - kFirstRecordShape];
  return type.kind == RecordType::Kind::kEnum ? &type : nullptr;
}

std::optional<std::string> FlawOfName(std::string_view name) {
  if (name.empty()) return "is empty";
  for (size_t length = 1; !name.empty(); ++length) {
    if (length > kMaxNameLength) {
      return fmt::format("is longer than the limit of {} characters", kMaxNameLength);
    }
    if (IsControl(CodePointOf(TakeFirstCharacter(name)))) {
      return "has a control character, such as a tab or a line break";
    }
  }
  return std::nullopt;
}

void CheckName(std::string_view name) {
  if (const std::optional<std::string> flaw = FlawOfName(name)) {
    throw ModelError{fmt::format("the name {} {}", QuotedName(name), *flaw)};
  }
}

std::string QuotedName(std::string_view name) {
  const bool is_long = OffsetOfCharacter(name, kMaxNameLength) < name.size();
  if (is_long) name = name.substr(0, OffsetOfCharacter(name, kMostCharactersQuoted));
  std::string quoted = "`";
  while (!name.empty()) {
    const std::string_view character = TakeFirstCharacter(name);
    const char32_t code_point = CodePointOf(character);
    quoted += IsControl(code_point) ? fmt::format("\\u{:04x}", uint32_t{code_point}) : character;
  }
  return quoted + (is_long ? "...`" : "`");
}

std::optional<std::string> LabelOf(const Program& program, int32_t int_enum, Value value) {
  if (value.Is(Value::Kind::kCell) && EnumOf(program, value) == nullptr) return std::nullopt;
  std::string label;
  return AppendKeyPart(program, value, int_enum, label) ? std::optional(label) : std::nullopt;
}

bool AppendKey(const Program& program, const Cell& dict, Value key, std::string& name) {
  name += '[';
  const int32_t names = dict.dict.key_names;
  if (key.Is(Value::Kind::kCell) && key.pointer<Cell>()->shape == kTupleShape) {
    if (!AppendItems(program, *key.pointer<Cell>(), names, name)) return false;
  } else if (!AppendKeyPart(program, key, names, name)) {
    return false;
  }
  name += ']';
  return true;
}

}  // namespace manyrun::vm
