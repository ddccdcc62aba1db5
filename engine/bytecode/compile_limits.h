// What the compiler refuses. These bound its time, its memory and the depth of its recursion.

#ifndef MANYRUN_ENGINE_BYTECODE_COMPILE_LIMITS_H_
#define MANYRUN_ENGINE_BYTECODE_COMPILE_LIMITS_H_

namespace manyrun::language {

inline constexpr int kMaxSourceBytes = 4 << 20;
inline constexpr int kMaxTokens = 1'000'000;
inline constexpr int kMaxNameBytes = 200;
inline constexpr int kMaxExpressionDepth = 100;  // Chains of operators do not nest.
inline constexpr int kMaxBlockDepth = 50;        // Nor do chains of `elif`.
inline constexpr int kMaxParameters = 100;       // Of a function; and fields of a record.
inline constexpr int kMaxListDepth = 32;         // Of a model's parameter.
inline constexpr int kMaxTupleSize = 1'000;
inline constexpr int kMaxInheritanceDepth = 50;
inline constexpr int kMaxClasses = 60'000;  // With one for each lambda. A cell's shape has 16 bits.
inline constexpr int kMaxInstances = 100;   // Of one function, for different types of argument.
inline constexpr int kMaxSyntaxNodes = 3'000'000;  // With those of all the instances.
inline constexpr int kMaxDispatches = 100'000;  // The targets of all the calls that have several.
inline constexpr int kMaxInferenceSteps = 30'000'000;
inline constexpr int kMaxCallDepth = 2'000;
inline constexpr int kMaxStackSize = 30'000;  // Registers of one process.
inline constexpr int kMaxInstructions = 2'000'000;
inline constexpr int kMaxFormatWidth = 200;  // And precision, in an f-string.
inline constexpr int kMaxErrors = 20;

// A record or tuple of up to this many fields holds them in its own cell. GetField is never used on
// a longer tuple, so machine code can tell from a program's records whether it may rely on that.
inline constexpr int kMostInlineFields = 28;

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_BYTECODE_COMPILE_LIMITS_H_
