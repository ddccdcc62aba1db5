#ifndef MANYRUN_ENGINE_REPLICATION_LINE_WORK_H_
#define MANYRUN_ENGINE_REPLICATION_LINE_WORK_H_

#include <compare>
#include <cstdint>
#include <map>

namespace manyrun {

// As in a SourceSpan. Line 0 stands for work that belongs to no line.
struct SourceLine {
  int file = 0;
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

struct LineWork {
  int64_t steps = 0;  // As in process/work_counter.h.
  int64_t times = 0;  // How often the line ran.
};

// A profile. It has only the lines that did some work.
using WorkByLine = std::map<SourceLine, LineWork>;

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_REPLICATION_LINE_WORK_H_
