// Implements the generated gRPC services by calling a Service.

#ifndef MANYRUN_SERVER_TRANSPORT_GRPC_SERVICES_H_
#define MANYRUN_SERVER_TRANSPORT_GRPC_SERVICES_H_

#include <memory>
#include <vector>

namespace grpc {
class Service;
}  // namespace grpc

namespace manyrun::server {

class Log;
class Service;

// The services of manyrun.v1. They are synchronous, so each call has a thread. `service` and `log`
// must outlive them.
std::vector<std::unique_ptr<grpc::Service>> NewGrpcServices(Service& service, Log& log);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_TRANSPORT_GRPC_SERVICES_H_
