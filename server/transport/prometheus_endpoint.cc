#include "server/transport/prometheus_endpoint.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <string>
#include <vector>

#include "server/transport/http_page.h"

namespace manyrun::server {
namespace {

prometheus::MetricFamily Family(const std::string& name, const char* help, double value) {
  using prometheus::MetricType;
  return {.name = "manyrun_" + name,
          .help = help,
          .type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge,
          .metric = {{.counter = {value}, .gauge = {value}}}};
}

std::vector<prometheus::MetricFamily> Collect(const ServiceStats& stats) {
  return {
      Family("replications_total", "Replications finished", stats.replications),
      Family("events_total", "Events executed by those replications", stats.events),
      Family("experiments_running", "Experiments that share the threads",
             stats.running_experiments),
      Family("experiments_queued", "Experiments that wait for their turn",
             stats.queued_experiments),
      Family("threads", "Threads that run replications", stats.threads),
      Family("threads_busy", "Those that have work", stats.busy_threads),
      Family("streams", "Streams that are open", stats.streams),
      Family("memory_bytes", "Resident memory", stats.memory_bytes),
  };
}

}  // namespace

absl::StatusOr<std::shared_ptr<void>> ServeMetrics(const Service& service, Address& address) {
  return ServeHttpPage(address,
                       {.path = "/metrics",
                        .content_type = "text/plain; version=0.0.4; charset=utf-8",
                        .text = [&service] {
                          return prometheus::TextSerializer().Serialize(Collect(service.Stats()));
                        }});
}

}  // namespace manyrun::server
