// The columns and cells of a log, which is a table that is made by replaying a replication.

#ifndef MANYRUN_ENGINE_REPLICATION_LOG_TABLE_H_
#define MANYRUN_ENGINE_REPLICATION_LOG_TABLE_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace manyrun {

struct LogColumn {
  enum class Type { kNumber, kInteger, kTime, kText };

  std::string name;
  Type type = Type::kNumber;
};

struct LogInfo {
  std::string name;
  std::vector<LogColumn> columns;  // Without the time, which every row has.
};

// A text, or else a number, which is NaN for a blank. A column of text may be given numbers.
struct LogCell {
  int32_t column = 0;
  double number = std::numeric_limits<double>::quiet_NaN();
  std::optional<std::string_view> text;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_REPLICATION_LOG_TABLE_H_
