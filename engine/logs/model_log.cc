// A Log that the model makes.

#include <cstdint>
#include <utility>

#include "engine/logs/log_builder.h"

namespace manyrun {
namespace {

class ModelLog final : public LogBuilder {
 public:
  ModelLog(std::string name, RowSink sink) : name_(std::move(name)), sink_(std::move(sink)) {}

  TraceKinds kinds() const override { return {TraceKind::kRow}; }
  void NextReplication() override { written_ = 0; }
  void StartReplay() override { seen_ = 0; }
  bool EndReplay() override { return true; }

  void Add(const TraceEvent& event) override {
    if (event.object != name_ || ++seen_ <= written_) return;
    sink_(event.time, event.cells);
    ++written_;
  }

 private:
  const std::string name_;
  const RowSink sink_;
  uint64_t written_ = 0;
  uint64_t seen_ = 0;
};

}  // namespace

std::unique_ptr<LogBuilder> NewModelLog(std::string name, RowSink sink) {
  return std::make_unique<ModelLog>(std::move(name), std::move(sink));
}

}  // namespace manyrun
