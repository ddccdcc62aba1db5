// The characters (code points) of valid UTF-8, and what Python takes them to be.

#ifndef MANYRUN_ENGINE_VM_VALUES_CHARACTERS_H_
#define MANYRUN_ENGINE_VM_VALUES_CHARACTERS_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace manyrun::vm {

size_t CountCharacters(std::string_view text);

// The offset of the character that has `count` others before it, or the size if there is none.
size_t OffsetOfCharacter(std::string_view text, size_t count);

// These remove a character from `text`, which must not be empty, and return its bytes.
std::string_view TakeFirstCharacter(std::string_view& text);
std::string_view TakeLastCharacter(std::string_view& text);

char32_t CodePointOf(std::string_view character);
void AppendCodePoint(std::string& text, char32_t code_point);

bool IsSpace(char32_t code_point);
bool IsAlpha(char32_t code_point);
bool IsDigit(char32_t code_point);

std::string LowerCase(std::string_view text);
std::string UpperCase(std::string_view text);

// Python's `repr`.
std::string Quoted(std::string_view text);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_CHARACTERS_H_
