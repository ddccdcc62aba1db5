// The program's entry point, and the only file that depends on both client/ and server/.

#include <malloc.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "client/cli/cli.h"
#include "client/uploads/upload_converter.h"
#include "server/backup.h"
#include "server/server.h"

namespace {

using manyrun::client::BackupFunctions;
using manyrun::client::LocalService;
using manyrun::client::ServiceOptions;

manyrun::ServerOptions ToServerOptions(const ServiceOptions& options) {
  manyrun::ServerLimits defaults;
  // An embedded server has no other users to protect.
  if (options.listen.empty()) defaults.max_request_mb = manyrun::ServerLimits::kMostRequestMb;
  return {
      .listen = options.listen,
      .threads = options.threads,
      .plugins = options.plugins,
      .local_work = !options.no_local_work,
      .data = options.data,
      .tokens_only = options.tokens_only,
      .token = options.token,
      .no_auth = options.no_auth,
      .tls_cert = options.tls_cert,
      .tls_key = options.tls_key,
      .plaintext = options.plaintext,
      .limits = {options.max_request_mb.value_or(defaults.max_request_mb),
                 options.max_scenarios.value_or(defaults.max_scenarios),
                 options.max_stored_outcomes.value_or(defaults.max_stored_outcomes),
                 options.max_running.value_or(defaults.max_running),
                 options.max_queued.value_or(defaults.max_queued),
                 options.max_streams.value_or(defaults.max_streams),
                 options.max_memory_mb.value_or(defaults.max_memory_mb)},
      .metrics_listen = options.metrics_listen,
      .log_fd = options.logs ? STDERR_FILENO : -1,
  };
}

// A server returns free memory to the system with malloc_trim, which skips the free space at the
// end of each thread's arena. After one large request, glibc would let that grow to 64 MB per
// arena. These settings apply to the whole process, so they are the program's to make and not the
// library's. A single command keeps more, or each long list that a model makes would be paged in
// anew.
void LimitAllocatorSlack(const ServiceOptions& options) {
  const bool is_lasting = !options.listen.empty() || !options.data.empty();
  const int slack_bytes = is_lasting ? 2 << 20 : 16 << 20;
  mallopt(M_TRIM_THRESHOLD, slack_bytes);
  mallopt(M_MMAP_THRESHOLD, slack_bytes);
}

absl::StatusOr<BackupFunctions::Restored> Restore(const std::string& backup,
                                                  const std::string& folder) {
  const auto restored = manyrun::RestoreStore(backup, folder);
  if (!restored.ok()) return absl::InvalidArgumentError(restored.status().message());
  return BackupFunctions::Restored{restored->experiments, restored->replaced};
}

}  // namespace

int main(int argc, char** argv) {
  // An embedded server is kept until the process ends, since shutting it down would only delay the
  // exit.
  std::shared_ptr<manyrun::Server> embedded;
  const auto start = [&](const ServiceOptions& options) -> absl::StatusOr<LocalService> {
    LimitAllocatorSlack(options);
    const bool has_page = !options.web_listen.empty();
    const auto page = has_page
                          ? manyrun::CheckOtherAddress(ToServerOptions(options), options.web_listen)
                          : manyrun::HostAndPort();
    if (!page.ok()) return page.status();
    auto started =
        manyrun::Server::Start(ToServerOptions(options), manyrun::client::NewUploadConverter());
    // A server in this process fails to start only because of the user's settings: bad input.
    if (!started.ok()) return absl::InvalidArgumentError(started.status().message());
    const std::shared_ptr<manyrun::Server> server = *std::move(started);
    if (options.listen.empty()) embedded = server;
    return LocalService{.owner = server,
                        .channel = embedded || has_page ? server->InProcessChannel() : nullptr,
                        .address = server->address(),
                        .metrics_address = server->metrics_address(),
                        .web_host = page->host,
                        .web_port = page->port};
  };
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const manyrun::client::ExitStatus status = manyrun::client::RunCommandLine(
      arguments, start, {.back_up = manyrun::BackUpStore, .restore = Restore});
  std::fflush(nullptr);  // A plugin may have printed.
  std::_Exit(static_cast<int>(status));
}
