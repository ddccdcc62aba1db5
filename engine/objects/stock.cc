#include "engine/objects/stock.h"

namespace manyrun {

void Stock::WriteTrace(TraceKind kind, const Process& process, double amount) {
  scheduler_.Trace(kind, &process, name, amount);
  Changed();
}

void Stock::TraceGauges() {
  scheduler_.WriteTrace(TraceKind::kGauge, nullptr, name, level(), "level");
}

void Stock::Restart(double now) {
  level_.Restart(now);
  waits_ = {};
}

void Stock::Report(const ReportWindow& window, MetricWriter& writer) const {
  level_.Report(window, writer);
  writer.Add("wait.mean", waits_.mean());
  writer.Add("wait.max", waits_.max());
}

}  // namespace manyrun
