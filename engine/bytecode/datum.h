// The values of parameters that are neither numbers nor lists of numbers.

#ifndef MANYRUN_ENGINE_BYTECODE_DATUM_H_
#define MANYRUN_ENGINE_BYTECODE_DATUM_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/bytecode/parameter.h"

namespace manyrun {

// One field of all the rows of a table.
struct DataColumn {
  // For each row: a number, or an index into `texts`, or NaN for a blank. A column that the file
  // lacks has no cells.
  std::vector<double> cells;
  std::vector<std::string> texts;  // Strings, or the names of an enum's members.
};

// A part of a parameter, such as `tools[Litho].count`, which a scenario may replace.
struct PartSetting {
  std::string name;
  // An index, a key or a field's name for each step from the whole.
  std::vector<ParameterValue> path;
  std::optional<ParameterValue> value;  // Without one, the part is only reported.
};

// Immutable once it is shared.
struct Datum {
  enum Kind {
    kNone,
    kText,     // `text`: a string, or the name of an enum's member.
    kList,     // `items`. A tuple is one too.
    kMap,      // `keys` and `items`, in order. A record is one too, and may lack some fields.
    kRows,     // `columns` and `row_count`, from the file that `text` names.
    kElided,   // `text` stands for a value that is too long to report.
    kPatched,  // `parts` apply to the one of `items`, or else to the default. Only for a Binder.
  };

  Kind kind = kNone;
  std::string text;
  std::vector<ParameterValue> items;
  std::vector<ParameterValue> keys;
  std::vector<DataColumn> columns;  // One for each field of the row's type.
  size_t row_count = 0;
  std::vector<PartSetting> parts;
};

ParameterValue Share(Datum datum);
ParameterValue TextValue(std::string text);

// Null unless the value is a Datum of this kind.
const Datum* AsDatum(const ParameterValue& value, Datum::Kind kind);

// The items of a NumberList or a kList. Nothing for any other value.
std::optional<std::vector<ParameterValue>> ItemsOf(const ParameterValue& value);

// A NumberList if one can hold the items, and else a kList.
ParameterValue ListValue(std::vector<ParameterValue> items);

// Compares contents, except those of kRows.
bool AreEqual(const ParameterValue& a, const ParameterValue& b);

// Much as a spec writes it. It stops soon after `most` bytes.
std::string ValueText(const ParameterValue& value, size_t most = 60);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_DATUM_H_
