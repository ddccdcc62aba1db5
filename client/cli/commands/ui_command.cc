#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <thread>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/cli/system/browser.h"
#include "client/rpc/live_server.h"
#include "client/web/gateway.h"
#include "client/web/sign_in.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr std::chrono::milliseconds kInputCheckInterval(100);

// Returns once `stop` is requested or standard input ends.
void OnEachEnter(const std::function<void()>& act, const std::stop_token& stop) {
  // Otherwise reading the terminal would suspend `manyrun ui &`. Now the read fails with EIO.
  std::signal(SIGTTIN, SIG_IGN);
  while (!stop.stop_requested()) {
    pollfd input{STDIN_FILENO, POLLIN};
    if (poll(&input, 1, kInputCheckInterval.count()) <= 0) continue;
    std::array<char, 4096> typed{};
    const ssize_t count = read(STDIN_FILENO, typed.data(), typed.size());
    if (count == 0 || (count < 0 && errno != EIO && errno != EINTR && errno != EAGAIN)) return;
    if (std::ranges::count(typed, '\n') > 0) act();
    std::this_thread::sleep_for(kInputCheckInterval);
  }
}

// The service listens, as `manyrun serve` does, so that other commands can use the folder too.
absl::StatusOr<LocalService> ServeDataFolder(const CommandContext& context) {
  ServiceOptions service = context.options.service;
  service.listen = "127.0.0.1:0";
  service.data = context.options.connection.data;
  service.token = context.options.connection.token;
  if (!service.data.empty()) return context.start_service(service);
  return absl::InvalidArgumentError("there is no home folder, so name one to use with --data");
}

}  // namespace

absl::StatusOr<ExitStatus> UiCommand(const CommandContext& context) {
  const Options& options = context.options;
  // If it is closed, the next file that is opened takes its number.
  const bool has_input = fcntl(STDIN_FILENO, F_GETFD) != -1;
  const std::string path = options.file.empty() ? "." : options.file;
  if (std::error_code error; !std::filesystem::exists(std::filesystem::status(path, error))) {
    return CannotRead(path, error.message());
  }
  const std::stop_callback watchdog(context.interrupts.first(), ExitSoon);
  const bool has_server = context.names_server() || FindLiveServer(options.connection.data);
  const absl::StatusOr<LocalService> service =
      has_server ? LocalService() : ServeDataFolder(context);
  if (!service.ok()) return service.status();
  const ConnectOptions own{.token = options.connection.token, .data = options.connection.data};
  MANYRUN_LET(client, has_server ? context.Connect() : Client::Connect(own));
  MANYRUN_LET(gateway, Gateway::Start(PersonalPageOptions{path, options.web.port}, client));

  const auto print_link = [&] {
    std::string link = gateway->NewLink();
    context.out.Write(link + "\n");
    context.out.Flush();
    return link;
  };
  const std::string link = print_link();
  MANYRUN_RETURN_IF_ERROR(context.out.status());
  context.PrintToStderr(fmt::format(
      "The link works once, within {} minutes. Press Enter for another, or Ctrl-C to stop.\n",
      kCodeLifetime.count()));
  if (has_server && !context.names_server()) {
    context.Note(
        "a server already holds the data folder, so the page needs that one to keep running.");
  }
  if (options.web.opens_browser) {
    OpenInBrowser(link,
                  [] { std::fputs("No browser opened, so open the link yourself.\n", stderr); });
  }
  if (has_input) OnEachEnter(print_link, context.interrupts.first());
  context.interrupts.WaitForFirst();
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
