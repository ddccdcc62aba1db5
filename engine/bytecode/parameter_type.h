// What a parameter, or a part of one, may hold.

#ifndef MANYRUN_ENGINE_BYTECODE_PARAMETER_TYPE_H_
#define MANYRUN_ENGINE_BYTECODE_PARAMETER_TYPE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/bytecode/parameter.h"

namespace manyrun {

struct ParameterType {
  enum Kind {
    kNumber,  // This and the next four are numbers to the model, but are written differently.
    kWhole,
    kBool,
    kTime,
    kDuration,
    kString,
    kEnum,
    kIntEnum,
    kList,    // Its part is the item.
    kTuple,   // Its parts are the items.
    kDict,    // Its parts are the key and the value.
    kRecord,  // A dataclass. Its parts are the fields.
    kTable,   // Its part is the row, a kRecord.
  };

  bool is_number() const { return kind <= kDuration; }
  bool is_temporal() const { return kind == kTime || kind == kDuration; }
  bool is_scalar() const { return kind <= kIntEnum; }
  // Whether a double or a NumberList holds any value of it.
  bool is_plain() const {
    return !is_optional && (is_number() || (kind == kList && parts[0].is_plain()));
  }
  // As a field: whether a value may leave it out.
  bool may_be_omitted() const { return is_optional || default_index >= 0; }

  Kind kind = kNumber;
  bool is_optional = false;  // It may be None.
  std::vector<ParameterType> parts;
  std::vector<std::string> names;  // Of an enum's members, or a record's fields.
  std::vector<double> numbers;     // Of an IntEnum's members.
  int32_t record = -1;             // Of a kRecord or kEnum: an index into Program::records.
  int32_t key = -1;                // Of a kTable: the field that is its key, if it is a dict.
  // As a field: the place of its default among those that DefaultParameter is given, if it has one.
  int32_t default_index = -1;
};

// That of a C++ model's parameter is made from its depth.
ParameterType TypeOf(const ParameterInfo& parameter);

// In words, for a message: "a list of numbers".
std::string Describe(const ParameterType& type);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_PARAMETER_TYPE_H_
