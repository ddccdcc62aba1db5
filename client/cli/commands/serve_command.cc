#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <memory>
#include <stop_token>
#include <thread>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/web/gateway.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

absl::StatusOr<ServiceOptions> ListeningOptions(const Options& options) {
  ServiceOptions service = options.service;
  if (service.web_listen.empty() && !options.web.public_hosts.empty()) {
    return absl::InvalidArgumentError("--web-host has no use without --web-listen");
  }
  if (service.listen.empty()) {
    service.listen = options.is_private ? "127.0.0.1:0" : "127.0.0.1:50051";
  }
  service.token = options.connection.token;
  service.logs = !options.quiet && !options.is_private;
  if (options.is_private || !options.stores) {
    if (service.data.empty()) return service;
    return absl::InvalidArgumentError("--data has no use in a server that stores nothing");
  }
  if (service.data.empty()) service.data = options.connection.data;
  if (!service.data.empty()) return service;
  return absl::InvalidArgumentError("there is no home folder, so name one to use with --data");
}

// Stops a private server when standard input closes. That happens however the parent process ends,
// so the server cannot outlive it.
void StopAtEndOfInput() {
  for (char byte = 0;;) {
    const ssize_t count = read(STDIN_FILENO, &byte, 1);
    if (count == 0 || (count < 0 && errno != EINTR)) break;
  }
  kill(getpid(), SIGTERM);
}

absl::StatusOr<std::unique_ptr<Gateway>> StartSharedPage(const Options& options,
                                                         const LocalService& service) {
  if (options.service.web_listen.empty()) return nullptr;
  return Gateway::Start(SharedPageOptions{.host = service.web_host,
                                          .port = service.web_port,
                                          .tls_cert = options.service.tls_cert,
                                          .tls_key = options.service.tls_key,
                                          .public_hosts = options.web.public_hosts},
                        Client(service.channel));
}

}  // namespace

absl::StatusOr<ExitStatus> ServeCommand(const CommandContext& context) {
  MANYRUN_LET(options, ListeningOptions(context.options));
  const std::stop_callback watchdog(context.interrupts.first(), ExitSoon);
  if (context.options.is_private) std::thread(StopAtEndOfInput).detach();
  MANYRUN_LET(service, context.start_service(options));
  MANYRUN_LET(page, StartSharedPage(context.options, service));
  context.out.Write("listening on " + service.address + "\n");
  if (!service.metrics_address.empty()) {
    context.out.Write("metrics on http://" + service.metrics_address + "/metrics\n");
  }
  if (page != nullptr) context.out.Write("web page on " + page->NewLink() + "\n");
  context.out.Flush();
  if (context.out.status().ok()) context.interrupts.WaitForFirst();
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
