#include "client/cli/system/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace manyrun::client {
namespace {

// Runs the program to its end, with none of our signal settings, files or tokens. It has a session
// of its own, so that Ctrl-C does not close the browser.
bool RunOpener(std::string program, std::string url) {
  std::vector<char*> environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("MANYRUN_TOKEN="))
      environment.push_back(*variable);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  char* const arguments[] = {program.data(), url.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, program.c_str(), &actions, &attributes, arguments, environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  return error == 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

void OpenInBrowser(const std::string& url, std::function<void()> on_failure) {
  std::vector<std::string> programs = {"xdg-open", "wslview"};
  if (const char* chosen = std::getenv("BROWSER"); chosen != nullptr && *chosen != '\0') {
    programs.insert(programs.begin(), chosen);
  }
  std::thread([url, programs, on_failure = std::move(on_failure)] {
    for (const std::string& program : programs) {
      if (RunOpener(program, url)) return;
    }
    on_failure();
  }).detach();
}

}  // namespace manyrun::client
