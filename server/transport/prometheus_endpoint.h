// Exposes a server's ServiceStats to Prometheus.

#ifndef MANYRUN_SERVER_TRANSPORT_PROMETHEUS_ENDPOINT_H_
#define MANYRUN_SERVER_TRANSPORT_PROMETHEUS_ENDPOINT_H_

#include <memory>

#include "absl/status/statusor.h"
#include "server/service/service.h"
#include "server/transport/address.h"

namespace manyrun::server {

// Serves /metrics over HTTP until the result is destroyed, which must be before `service` is. Sets
// the port of `address` to the one that was bound.
absl::StatusOr<std::shared_ptr<void>> ServeMetrics(const Service& service, Address& address);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_TRANSPORT_PROMETHEUS_ENDPOINT_H_
