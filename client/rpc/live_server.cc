#include "client/rpc/live_server.h"

#include <sys/file.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/string_view.h"

namespace manyrun::client {
namespace {

constexpr char kAddressFile[] = "/address";
constexpr char kTokenFile[] = "/token";

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

std::string FirstLine(const OpenFile& file) {
  std::array<char, 4096> line{};
  if (file == nullptr || std::fgets(line.data(), line.size(), file.get()) == nullptr) return "";
  return std::string(absl::StripAsciiWhitespace(absl::string_view(line.data())));
}

}  // namespace

std::string DefaultDataFolder() {
  const char* folder = std::getenv("MANYRUN_DATA");
  if (folder != nullptr && *folder != '\0') return folder;
  // The XDG convention is to ignore a relative path.
  folder = std::getenv("XDG_DATA_HOME");
  if (folder != nullptr && *folder == '/') return std::string(folder) + "/manyrun";
  folder = std::getenv("HOME");
  return folder != nullptr && *folder == '/' ? std::string(folder) + "/.local/share/manyrun" : "";
}

std::optional<LiveServer> FindLiveServer(const std::string& folder) {
  if (folder.empty()) return std::nullopt;
  // Each server makes this file afresh, and keeps it locked for as long as it listens.
  const OpenFile record(std::fopen((folder + kAddressFile).c_str(), "re"));
  if (record == nullptr || flock(fileno(record.get()), LOCK_SH | LOCK_NB) == 0 ||
      errno != EWOULDBLOCK) {
    return std::nullopt;
  }
  LiveServer server{.address = FirstLine(record)};
  if (server.address.empty()) return std::nullopt;
  server.token = FirstLine(OpenFile(std::fopen((folder + kTokenFile).c_str(), "re")));
  return server;
}

std::vector<std::string> LiveServerFiles(const std::string& folder) {
  if (folder.empty()) return {};
  return {folder + kAddressFile, folder + kTokenFile};
}

}  // namespace manyrun::client
