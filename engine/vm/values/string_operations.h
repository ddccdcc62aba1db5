#ifndef MANYRUN_ENGINE_VM_VALUES_STRING_OPERATIONS_H_
#define MANYRUN_ENGINE_VM_VALUES_STRING_OPERATIONS_H_

#include <cstddef>
#include <string_view>

#include "engine/process/value.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/slice.h"
#include "engine/vm/values/string_table.h"
#include "engine/vm/values/value_context.h"

namespace manyrun::vm {

// Python's operations on strings. Positions count code points. Each operation counts its work, and
// takes time in proportion to the text that it reads and writes.
class StringOperations {
 public:
  enum Ends { kLeft = 1, kRight = 2, kBothEnds = kLeft | kRight };

  explicit StringOperations(ValueContext& context) : context_(context) {}

  Value Item(const String& string, double index);
  Value Slice(const String& string, const SliceBounds& bounds);
  Value Characters(std::string_view text);  // As a list.
  Value Concatenate(std::string_view left, std::string_view right);
  Value Repeat(std::string_view text, double times);

  bool Contains(std::string_view text, std::string_view part);
  double Find(const String& string, std::string_view part, double start);  // Or -1.
  bool HasAffix(std::string_view text, Value string_or_tuple, Ends end);
  bool ConsistsOf(std::string_view text, bool (*is_wanted)(char32_t));  // False if it is empty.

  // A negative `most` is no limit. A `separator` or `characters` of None stands for whitespace.
  Value Split(std::string_view text, Value separator, double most);
  Value Join(std::string_view separator, const Cell& strings);
  Value Strip(std::string_view text, Value characters, Ends ends);
  Value Replace(std::string_view text, std::string_view old, std::string_view replacement,
                double most);
  Value Lower(std::string_view text);
  Value Upper(std::string_view text);

  double ParseFloat(std::string_view text);
  double ParseInt(std::string_view text);
  static double Ord(const String& string);
  Value Chr(double code_point);

 private:
  Value Intern(std::string_view text) { return context_.heap.Intern(text); }
  size_t OffsetOf(const String& string, size_t position);
  size_t Search(std::string_view text, std::string_view part);
  void AppendString(Cell& list, std::string_view text);
  std::string_view TextOfItem(Value item) const;

  ValueContext& context_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_STRING_OPERATIONS_H_
