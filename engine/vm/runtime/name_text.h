// The text of names, which a model may make from any strings and keys.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_NAME_TEXT_H_
#define MANYRUN_ENGINE_VM_RUNTIME_NAME_TEXT_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "engine/bytecode/program.h"
#include "engine/process/value.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm {

inline constexpr size_t kMaxNameLength = 200;  // In code points.
// Text with more bytes than this is sure to be too long, so the rest of it need not be written.
inline constexpr size_t kMaxNameBytes = 4 * kMaxNameLength;

// The class of a value that is a member of an Enum. Null for any other value.
const RecordType* EnumOf(const Program& program, Value value);

// Why `name` cannot be one, such as "is empty". Nothing if it can.
std::optional<std::string> FlawOfName(std::string_view name);

// Fails the model if `name` has a flaw.
void CheckName(std::string_view name);

// Any text as a message can show it: in backticks, shortened, with control characters escaped.
std::string QuotedName(std::string_view name);

// How a number, a string, None or an enum member is written in a name. Nothing for other values.
// `int_enum` indexes Program::int_enums, or is -1.
std::optional<std::string> LabelOf(const Program& program, int32_t int_enum, Value value);

// Appends a key of `dict` in brackets, as in `[North]`, `[3]` or `[Ash,Bray]`. Returns false if the
// key is or holds an object, which cannot be written.
bool AppendKey(const Program& program, const Cell& dict, Value key, std::string& name);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_NAME_TEXT_H_
