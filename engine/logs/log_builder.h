// Turns the events of a replay into the rows of a log.

#ifndef MANYRUN_ENGINE_LOGS_LOG_BUILDER_H_
#define MANYRUN_ENGINE_LOGS_LOG_BUILDER_H_

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/replication/log_table.h"
#include "engine/replication/trace.h"

namespace manyrun {

// `cells` lasts only for the call. A column that it leaves out is blank.
using RowSink = std::function<void(double time, std::span<const LogCell> cells)>;

// Gives a RowSink each row of a replication once, in order of time, however often that replication
// is replayed.
class LogBuilder {
 public:
  virtual ~LogBuilder() = default;

  virtual TraceKinds kinds() const = 0;  // The events that it needs.

  virtual void NextReplication() = 0;
  virtual void StartReplay() = 0;  // Before each replay of that replication.
  virtual void Add(const TraceEvent& event) = 0;
  // After a replay that finished or failed. Returns false if it needs another.
  virtual bool EndReplay() = 0;
};

// The logs that every model has.
LogInfo DescribeProcessLog();
LogInfo DescribeRequestLog();
std::unique_ptr<LogBuilder> NewProcessLog(RowSink sink);
std::unique_ptr<LogBuilder> NewRequestLog(RowSink sink);

// The rows that the model adds to its Log called `name`.
std::unique_ptr<LogBuilder> NewModelLog(std::string name, RowSink sink);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_LOGS_LOG_BUILDER_H_
