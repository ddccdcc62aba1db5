// Python's format specifications, such as "8,.2f" and ">12". These fail the model if the
// specification is malformed, or does not suit the value.

#ifndef MANYRUN_ENGINE_VM_VALUES_FORMAT_SPEC_H_
#define MANYRUN_ENGINE_VM_VALUES_FORMAT_SPEC_H_

#include <string>
#include <string_view>

namespace manyrun::vm {

std::string FormatNumber(double number, std::string_view spec);
std::string FormatText(std::string_view text, std::string_view spec);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_FORMAT_SPEC_H_
