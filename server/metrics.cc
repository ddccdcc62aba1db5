#include "server/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <string>
#include <vector>

#include "server/lifecycle.h"
#include "server/page_server.h"
#include "server/resources.h"

namespace manyrun::server {
namespace {

prometheus::MetricFamily Family(const std::string& name, const char* help, double value) {
  using prometheus::MetricType;
  return {.name = "manyrun_" + name,
          .help = help,
          .type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge,
          .metric = {{.counter = {value}, .gauge = {value}}}};
}

std::vector<prometheus::MetricFamily> Collect(const Host& host) {
  return {
      Family("replications_total", "Replications finished", host.replications),
      Family("events_total", "Events executed by those replications", host.events),
      Family("experiments_running", "Experiments that share the threads",
             host.roster.List().size()),
      Family("experiments_queued", "Experiments that wait for their turn",
             host.lifecycle != nullptr ? host.lifecycle->queued() : 0),
      Family("threads", "Threads that run replications", host.executor.threads()),
      Family("threads_busy", "Those that have work", host.busy_threads),
      Family("streams", "Streams that are open", host.switchboard.streams()),
      Family("memory_bytes", "Resident memory", ResidentMemory()),
  };
}

}  // namespace

absl::StatusOr<std::shared_ptr<void>> ServeMetrics(const Host& host, Address& address) {
  return ServePage(
      address, {.path = "/metrics",
                .content_type = "text/plain; version=0.0.4; charset=utf-8",
                .text = [&host] { return prometheus::TextSerializer().Serialize(Collect(host)); }});
}

}  // namespace manyrun::server
