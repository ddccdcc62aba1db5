// The text of a model as UTF-8.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_UNICODE_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_UNICODE_H_

#include <optional>
#include <string>
#include <string_view>

#include "engine/diagnostics/diagnostic.h"
#include "engine/language/syntax/reporter.h"

namespace manyrun::language {

// The source as valid UTF-8 with no byte order mark and "\n" ending its lines, or else an error.
std::optional<std::string> DecodeSource(std::string_view source, Reporter& reporter, int file = 0);

struct CodePoint {
  int value = 0;  // Negative if the bytes are not UTF-8.
  int bytes = 0;
};
CodePoint FirstCodePoint(std::string_view text);
void AppendCodePoint(int code_point, std::string& text);

bool StartsName(int code_point);
bool ContinuesName(int code_point);
bool IsVisible(int code_point);

// In NFKC, as Python compares names.
std::string NormalizeName(std::string_view name);

// Moves `place` over `text`.
void AdvanceOver(std::string_view text, SourceSpan& place);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_UNICODE_H_
