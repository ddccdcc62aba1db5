// The role that each RPC needs, by the type of its request.
//
// The table has no default, so an RPC that is missing from it does not compile. Whose experiment a
// call may change is checked where the experiment is found: see Caller::CheckControls.

#ifndef MANYRUN_SERVER_SERVICE_PERMISSIONS_H_
#define MANYRUN_SERVER_SERVICE_PERMISSIONS_H_

#include "absl/status/status.h"
#include "manyrun/v1/access.pb.h"
#include "manyrun/v1/cluster.pb.h"
#include "manyrun/v1/document.pb.h"
#include "manyrun/v1/service.pb.h"
#include "server/base/caller.h"

namespace manyrun::server {

struct Permission {
  Role role;
  const char* action;  // For the error.
};

template <typename Request>
consteval Permission PermissionFor() = delete;

#define MANYRUN_PERMISSION(Method, role, action)              \
  template <>                                                 \
  consteval Permission PermissionFor<v1::Method##Request>() { \
    return {Role::role, action};                              \
  }

MANYRUN_PERMISSION(WhoAmI, kView, "describing a token")
MANYRUN_PERMISSION(List, kView, "listing experiments")
MANYRUN_PERMISSION(Get, kView, "reading an experiment")
MANYRUN_PERMISSION(Watch, kView, "watching an experiment")
MANYRUN_PERMISSION(Trace, kView, "tracing an experiment")
MANYRUN_PERMISSION(Log, kView, "logging an experiment")
MANYRUN_PERMISSION(Profile, kView, "profiling an experiment")

MANYRUN_PERMISSION(Run, kRun, "running an experiment")
MANYRUN_PERMISSION(Submit, kRun, "running an experiment")
MANYRUN_PERMISSION(Validate, kRun, "checking a spec")  // That runs the model's top level.
MANYRUN_PERMISSION(Fit, kRun, "fitting data")
MANYRUN_PERMISSION(ReadSpec, kRun, "reading a spec")
MANYRUN_PERMISSION(Report, kRun, "uploading a result for a report")
MANYRUN_PERMISSION(Cancel, kRun, "cancelling an experiment")
MANYRUN_PERMISSION(Extend, kRun, "extending an experiment")
MANYRUN_PERMISSION(Delete, kRun, "deleting an experiment")
MANYRUN_PERMISSION(Borrow, kRun, "borrowing work")
MANYRUN_PERMISSION(Work, kRun, "running a loan")

MANYRUN_PERMISSION(Backup, kAdmin, "making a backup")
MANYRUN_PERMISSION(AddToken, kAdmin, "adding a token")
MANYRUN_PERMISSION(ListTokens, kAdmin, "listing tokens")
MANYRUN_PERMISSION(RevokeToken, kAdmin, "revoking a token")

#undef MANYRUN_PERMISSION

// Whether the caller may use the RPC at all. It is asked before the request is read.
template <typename Request>
absl::Status AuthorizeMethod(const Caller& caller) {
  constexpr Permission kNeeded = PermissionFor<Request>();
  return caller.CheckRole(kNeeded.role, kNeeded.action);
}

// In any RPC, a request that brings its own spec needs the right to run one.
template <typename Request>
absl::Status AuthorizeRequest(const Caller& caller, const Request& request) {
  if constexpr (requires { request.has_spec(); }) {
    if (request.has_spec()) return caller.CheckRole(Role::kRun, "using a spec that is not stored");
  }
  return absl::OkStatus();
}

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_SERVICE_PERMISSIONS_H_
