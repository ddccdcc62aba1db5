// Who is making a call, and what that allows.

#ifndef MANYRUN_SERVER_BASE_CALLER_H_
#define MANYRUN_SERVER_BASE_CALLER_H_

#include <string>

#include "absl/status/status.h"

namespace manyrun::server {

// Each may do all that those before it may. The numbers are those of manyrun.v1.Role.
enum class Role { kView = 1, kRun, kAdmin };

// "view", "run" or "admin".
const char* RoleName(Role role);

// A plain value. The default has the fewest rights.
struct Caller {
  // PERMISSION_DENIED unless it has the role. `action` is the subject of the error's sentence, as
  // in "making a backup".
  absl::Status CheckRole(Role needed, const char* action) const;

  // Whether it may change, or borrow the work of, an experiment that `owner` submitted.
  bool Controls(const std::string& owner) const {
    return role == Role::kAdmin || (!name.empty() && name == owner);
  }
  // PERMISSION_DENIED unless it controls the experiment `id`. `verb` is as in "cancel".
  absl::Status CheckControls(const std::string& owner, const std::string& id,
                             const char* verb) const;

  std::string name;  // Its token's. Empty for the server's own token, or if none is asked for.
  Role role = Role::kView;
  std::string token_digest;  // Tells its token from an earlier or later one of the same name.
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_CALLER_H_
