// The commands that save a store in a file, and put it back.

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <stop_token>
#include <string_view>
#include <system_error>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/rpc/live_server.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

bool IsSqliteFile(const std::filesystem::path& path) {
  constexpr std::string_view kMagic = "SQLite format 3";
  std::string start(kMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return start == kMagic;
}

// A backup may replace an earlier backup, but neither a server's files nor any other data.
absl::Status CheckReplaceable(const std::filesystem::path& path) {
  std::error_code error;
  const auto refusal = [&](const char* why) {
    return absl::InvalidArgumentError(
        fmt::format("'{}' {}; choose another name", path.string(), why));
  };
  const std::string name = path.filename();
  if ((name.starts_with("store.db-") || name == "store.db" || name == "lock") &&
      std::filesystem::exists(path.parent_path() / "lock", error)) {
    return refusal("belongs to a server's data folder");
  }
  // SQLite would replay a stale write-ahead log into the new file, and corrupt it.
  if (std::filesystem::exists(path.string() + "-wal", error)) {
    return refusal("has an SQLite log (-wal) beside it");
  }
  const bool has_data = std::filesystem::file_size(path, error) > 0 && !error;
  return has_data && !IsSqliteFile(path) ? refusal("exists, and is not a backup")
                                         : absl::OkStatus();
}

absl::Status CopyStore(const CommandContext& context, const Callback<std::string>& sink) {
  const std::string& folder = context.options.connection.data;
  if (!context.names_server() && !folder.empty() && !FindLiveServer(folder)) {
    return context.backup_functions.back_up(folder, sink);
  }
  MANYRUN_LET(client, context.Connect());
  return client.Backup(sink, context.interrupts.first());
}

}  // namespace

absl::StatusOr<ExitStatus> BackupCommand(const CommandContext& context) {
  MANYRUN_LET(file, Output::Open(context.options.file, Output::kPrivateAndSynced));
  const std::stop_callback clean_up(context.interrupts.second(), [&] { file->Discard(); });
  if (!file->in_place()) MANYRUN_RETURN_IF_ERROR(CheckReplaceable(file->target()));
  uint64_t size = 0;
  MANYRUN_RETURN_IF_ERROR(CopyStore(context, [&](const std::string& bytes) {
    if (context.interrupts.first().stop_requested()) return absl::CancelledError();
    size += bytes.size();
    file->Write(bytes);
    return file->status();
  }));
  MANYRUN_RETURN_IF_ERROR(file->Commit());
  if (!file->in_place()) {
    context.out.Write(fmt::format("backed up {} to {}\n", Counted(size, "byte"),
                                  Printable(context.options.file)));
  }
  return ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> RestoreCommand(const CommandContext& context) {
  const std::string& folder = context.options.connection.data;
  if (folder.empty()) {
    return absl::InvalidArgumentError("there is no home folder, so name one to use with --data");
  }
  if (FindLiveServer(folder)) {
    return absl::InvalidArgumentError(fmt::format(
        "a server is running on {}; stop it first, or give another folder with --data", folder));
  }
  MANYRUN_LET(restored, context.backup_functions.restore(context.options.file, folder));
  context.out.Write(fmt::format("restored {} to {}\n", Counted(restored.experiments, "experiment"),
                                Printable(folder)));
  if (!restored.replaced.empty()) {
    context.out.Write(
        fmt::format("the store that was there is kept in {}\n", Printable(restored.replaced)));
  }
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
