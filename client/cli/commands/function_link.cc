#include "client/cli/commands/function_link.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "proto/status_macros.h"

namespace manyrun::client {

bool NamesFunction(const std::string& file) {
  const size_t colon = file.rfind(':');
  return colon != std::string::npos && file.substr(0, colon).ends_with(".py") &&
         file.find_first_of("./", colon) == std::string::npos;
}

std::optional<FunctionLink> FunctionLink::Inherited() {
  const char* const number = std::getenv("MANYRUN_FUNCTION_LINK");
  int socket = 0;
  if (number == nullptr || !absl::SimpleAtoi(number, &socket)) return std::nullopt;
  return FunctionLink(socket);
}

absl::StatusOr<v1::ExperimentSpec> FunctionLink::Describe(const v1::ExperimentSpec& spec) const {
  MANYRUN_RETURN_IF_ERROR(Send(spec.SerializeAsString()));
  std::string line;
  for (std::array<char, 1 << 16> buffer; !line.ends_with('\n');) {
    const ssize_t size = recv(socket_, buffer.data(), buffer.size(), 0);
    if (size > 0) line.append(buffer.data(), size);
    if (size == 0 || (size < 0 && errno != EINTR)) return absl::CancelledError();
  }
  // A line that starts with "!" is an error in the spec.
  const bool is_error = line.starts_with('!');
  std::string bytes;
  const bool is_decoded = absl::Base64Unescape(line.substr(is_error ? 1 : 0), &bytes);
  if (is_error) return absl::InvalidArgumentError(bytes);
  v1::ExperimentSpec described;
  if (is_decoded && described.ParseFromString(bytes)) return described;
  return absl::InternalError("the function's description is damaged");
}

absl::Status FunctionLink::Send(const std::string& bytes) const {
  const std::string line = absl::Base64Escape(bytes) + "\n";
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t size = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (size < 0 && errno != EINTR) return absl::CancelledError();
    if (size > 0) rest.remove_prefix(size);
  }
  return absl::OkStatus();
}

}  // namespace manyrun::client
