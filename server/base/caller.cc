#include "server/base/caller.h"

#include <fmt/core.h>

namespace manyrun::server {

const char* RoleName(Role role) {
  if (role == Role::kAdmin) return "admin";
  return role == Role::kRun ? "run" : "view";
}

absl::Status Caller::CheckRole(Role needed, const char* action) const {
  if (role >= needed) return absl::OkStatus();
  return absl::PermissionDeniedError(
      fmt::format("{} needs the role '{}', and the token '{}' has the role '{}'", action,
                  RoleName(needed), name, RoleName(role)));
}

absl::Status Caller::CheckControls(const std::string& owner, const std::string& id,
                                   const char* verb) const {
  if (Controls(owner)) return absl::OkStatus();
  return absl::PermissionDeniedError(fmt::format(
      "the experiment {} belongs to {}; to {} it, the token '{}' would need the role 'admin'", id,
      owner.empty() ? "the server's own token" : "'" + owner + "'", verb, name));
}

}  // namespace manyrun::server
