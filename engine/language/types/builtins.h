// The built-in functions, methods and attributes, as data for the checker, the analyses and the
// code generator.

#ifndef MANYRUN_ENGINE_LANGUAGE_TYPES_BUILTINS_H_
#define MANYRUN_ENGINE_LANGUAGE_TYPES_BUILTINS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// What a parameter accepts. Each call has one type variable, its "item" type, which is shared by
// the items of its receiver, the items of its iterable, its lambda's parameter and its result.
// Other code tests for ranges of these values, so their order matters.
enum class Accepts {
  kNumber,
  kString,
  kNumberOrNone,
  kStringOrNone,
  kTimeLimit,  // A number, or None for inf.
  kEventOrNone,
  kProcess,
  kNumberOrSchedule,
  kNumberOrString,
  kAffix,  // A string, or a tuple of them.
  kSized,
  kAnything,
  kItem,      // It becomes one of the items.
  kSought,    // It is compared with the items.
  kFallback,  // It may be the result.
  kFactory,   // Of a defaultdict.
  kStream,
  kPreempt,   // "resume", "restart", "drop" or None
  kIterable,  // An iterable of items, walked by a loop that is compiled in place.
  kTruths,    // An iterable of conditions, also walked in place.
  kItems,     // These seven are any iterable, handed to the VM as a list or tuple.
  kNumbers,
  kStrings,
  kPairs,
  kResources,
  kProcesses,
  kStores,
  kKey,        // lambda item: something that can be ordered
  kFilter,     // lambda item: condition
  kCondition,  // lambda: condition
  kLiteral,    // A plain string.
};

// How a call is compiled.
enum class Form {
  kAttribute,  // Read without a call. This form and the next three are one instruction.
  kInstruction,
  kDraw,        // Draws from the random stream of its call site.
  kObject,      // Makes an object, which needs a declaration unless it is a Schedule.
  kConversion,  // Of a number or a string, to a number.
  kLength,
  kNext,
  kLogarithm,
  kExtreme,
  kSum,
  kAny,
  kAll,
  kSorted,
  kList,
  kRange,  // These six become part of a loop over them. As values, they are lists.
  kEnumerate,
  kZip,
  kKeys,
  kValues,
  kEntries,
  kParam,
  kSpawn,
  kArrivals,
  kPrint,
  kMetric,
  kLogRow,  // Its keywords are the names of columns.
};

struct BuiltinParameter {
  std::string_view name;
  Accepts accepts = Accepts::kNumber;
  std::optional<StaticValue> default_value;  // Without one, the argument is required.
};

// As a result, a kind with parts means a new container of the items.
inline constexpr TypeKind kNoResult = TypeKind::kError;
inline constexpr TypeKind kItemResult = TypeKind::kUnknown;

inline constexpr TypeKind kNoReceiver = TypeKind::kError;

// Takes any number of arguments without keywords, and its parameters by keyword only.
inline constexpr int kVariadic = -1;

// One overload of a built-in. Of several with one name, the first that fits is used.
struct Builtin {
  std::string_view name;
  Form form = Form::kInstruction;
  Opcode opcode = Opcode::kMove;
  TypeKind result = kNoResult;
  Effects effects = 0;
  std::vector<BuiltinParameter> parameters;
  int positional = 0;  // How many parameters may be passed without their keyword.
  // The instruction's fields, after any receiver, site or declaration: a digit for that parameter,
  // `-` for None. If empty, the parameters in order, as far as the instruction has fields.
  std::string_view layout;
  TypeKind receiver = kNoReceiver;
  DictPart result_part = kKeyPart;  // Of a dict's method: what the result is made of.
};

std::span<const Builtin> AllBuiltins();

// The overloads of `name` for a receiver of this kind. Empty if there are none.
std::span<const Builtin> FindBuiltins(TypeKind receiver, std::string_view name);

// Whether it is a built-in function that the checker rewrites as something else.
bool IsShorthand(std::string_view name);

inline bool IsBuiltinFunction(std::string_view name) {
  return !FindBuiltins(kNoReceiver, name).empty() || IsShorthand(name);
}

// Those that a model can write.
std::vector<std::string> BuiltinNames(TypeKind receiver);

// What a checked call passes for the named parameter of its built-in, or null.
Expr* BuiltinArgument(const Expr& call, std::string_view parameter);

// How to call it, for a hint: "lognormal(mean=, sd=)".
std::string Usage(const Builtin& builtin);

inline constexpr std::pair<std::string_view, Preempt> kPreemptNames[] = {
    {"resume", Preempt::kResume}, {"restart", Preempt::kRestart}, {"drop", Preempt::kDrop}};

// The message for an `option` of kind kPreempt that has another value.
std::string PreemptRule(std::string_view option);

std::optional<Preempt> PreemptNamed(std::string_view name);

// Whether `expr` gives its items one by one: a generator, or a checked call of range or the like.
bool IsLazy(const Expr& expr);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_TYPES_BUILTINS_H_
