// The program's side of `manyrun run study.py:day`.
//
// The program never runs Python. The Python package's command starts it, with a socket whose
// number is in $MANYRUN_FUNCTION_LINK, and runs the function's replications. They exchange lines of
// base64: the spec that the flags make; back, that spec with the function's description; the
// experiment's id; and, if it fails, the failure.

#ifndef MANYRUN_CLIENT_CLI_COMMANDS_FUNCTION_LINK_H_
#define MANYRUN_CLIENT_CLI_COMMANDS_FUNCTION_LINK_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::client {

// Whether a command's FILE has the form study.py:day.
bool NamesFunction(const std::string& file);

class FunctionLink {
 public:
  // Nothing unless the package's command started this process.
  static std::optional<FunctionLink> Inherited();

  // Fails with the server's error if the spec is bad. An error has no message if the command will
  // give its own, or has gone.
  absl::StatusOr<v1::ExperimentSpec> Describe(const v1::ExperimentSpec& spec) const;
  absl::Status Send(const std::string& bytes) const;

 private:
  explicit FunctionLink(int socket) : socket_(socket) {}

  int socket_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_COMMANDS_FUNCTION_LINK_H_
