// The command that adds, lists and revokes named tokens.

#include <fmt/core.h>

#include <filesystem>
#include <system_error>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/format/json.h"
#include "client/rpc/live_server.h"
#include "client/terminal/experiment_list.h"
#include "client/text/display_text.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

absl::Status CheckTokenUsage(const TokenOptions& token, const std::string& action,
                             Options::Format format) {
  const char* mistake = nullptr;
  if (action == "add") {
    if (token.name.empty() || !token.role)
      mistake = "expected a NAME and a role, as in 'manyrun token add alice --role run'";
  } else if (action == "revoke") {
    if (token.name.empty()) mistake = "expected a NAME, as in 'manyrun token revoke alice'";
  } else if (action == "list") {
    if (!token.name.empty()) mistake = "'manyrun token list' takes no NAME";
  } else {
    return absl::InvalidArgumentError(
        fmt::format("expected add, list or revoke, not '{}'", action));
  }
  if (token.role && action != "add") mistake = "--role is only for 'manyrun token add'";
  if (format != Options::Format::kTable && action != "list")
    mistake = "--format is only for 'manyrun token list'";
  return mistake == nullptr ? absl::OkStatus() : absl::InvalidArgumentError(mistake);
}

// A folder that has no server gets one in this process, which opens only its tokens.
absl::StatusOr<Client> ConnectToTokens(const CommandContext& context, bool may_create) {
  const std::string& folder = context.options.connection.data;
  if (context.names_server() || folder.empty() || FindLiveServer(folder)) return context.Connect();
  if (std::error_code ignored; !may_create && !std::filesystem::is_directory(folder, ignored)) {
    return absl::InvalidArgumentError(fmt::format(
        "there is no data folder {}; name one with --data, or a server with --server", folder));
  }
  MANYRUN_LET(service, context.start_service({.threads = 1, .data = folder, .tokens_only = true}));
  return Client(service.channel);
}

absl::Status AddNamedToken(const CommandContext& context, const Client& client) {
  v1::AddTokenRequest request;
  request.set_name(context.options.token.name);
  request.set_role(context.options.token.role.value_or(v1::ROLE_UNSPECIFIED));
  MANYRUN_LET(added, client.AddToken(request, context.interrupts.first()));
  context.out.Write(Printable(added.token()) + "\n");
  context.Note(fmt::format("Give this token to {} now: it cannot be shown again.", request.name()));
  if (added.reuses_name()) {
    context.Note("A revoked token had this name, and its experiments now belong to the new one.");
  }
  return absl::OkStatus();
}

absl::Status ListNamedTokens(const CommandContext& context, const Client& client) {
  MANYRUN_LET(list, client.ListTokens(context.interrupts.first()));
  if (context.options.format == Options::Format::kJson) {
    WriteJson(list, context.out.writer());
  } else {
    context.out.Write(FormatTokenList(list, context.out_terminal));
  }
  return absl::OkStatus();
}

absl::Status RevokeNamedToken(const CommandContext& context, const Client& client) {
  MANYRUN_LET(info, client.RevokeToken(context.options.token.name, context.interrupts.first()));
  context.out.Write(Printable(info.name()) + " is revoked\n");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitStatus> TokenCommand(const CommandContext& context) {
  const std::string& action = context.options.file;
  MANYRUN_RETURN_IF_ERROR(CheckTokenUsage(context.options.token, action, context.options.format));
  MANYRUN_LET(client, ConnectToTokens(context, /*may_create=*/action == "add"));
  if (action == "add") MANYRUN_RETURN_IF_ERROR(AddNamedToken(context, client));
  if (action == "list") MANYRUN_RETURN_IF_ERROR(ListNamedTokens(context, client));
  if (action == "revoke") MANYRUN_RETURN_IF_ERROR(RevokeNamedToken(context, client));
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
