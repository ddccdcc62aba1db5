#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <stop_token>
#include <thread>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

// How long shutdown may take before the process exits anyway, as a plugin's model may never return.
// Exiting at any moment leaves the store consistent.
constexpr std::chrono::seconds kShutdownTimeout(4);

absl::StatusOr<ServiceOptions> ListeningOptions(const Options& options) {
  ServiceOptions service = options.service;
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

void ExitIfStuck() {
  std::this_thread::sleep_for(kShutdownTimeout);
  std::_Exit(static_cast<int>(ExitStatus::kDone));
}

}  // namespace

absl::StatusOr<ExitStatus> ServeCommand(const CommandContext& context) {
  MANYRUN_LET(options, ListeningOptions(context.options));
  const std::stop_callback watchdog(context.interrupts.first(),
                                    [] { std::thread(ExitIfStuck).detach(); });
  if (context.options.is_private) std::thread(StopAtEndOfInput).detach();
  MANYRUN_LET(service, context.start_service(options));
  context.out.Write("listening on " + service.address + "\n");
  if (!service.metrics_address.empty()) {
    context.out.Write("metrics on http://" + service.metrics_address + "/metrics\n");
  }
  context.out.Flush();
  if (context.out.status().ok()) context.interrupts.WaitForFirst();
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
