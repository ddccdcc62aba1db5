#include "client/input/file_diagnostics.h"

#include <fmt/core.h>

#include "absl/strings/cord.h"

namespace manyrun::client {
namespace {

constexpr char kFileUrl[] = "manyrun/file";
constexpr char kRejectionUrl[] = "type.googleapis.com/manyrun.v1.Rejection";

}  // namespace

absl::Status Diagnostics::ToStatus() const {
  const v1::Diagnostic& first =
      list.diagnostics().empty() ? v1::Diagnostic::default_instance() : list.diagnostics(0);
  absl::Status status =
      absl::InvalidArgumentError(FormatLocation(file, first.span()) + ": " + first.message());
  status.SetPayload(kFileUrl, absl::Cord(file));
  status.SetPayload(kRejectionUrl, absl::Cord(list.SerializeAsString()));
  return status;
}

std::optional<Diagnostics> Diagnostics::Of(const absl::Status& status) {
  const auto file = status.GetPayload(kFileUrl);
  const auto list = status.GetPayload(kRejectionUrl);
  if (!file || !list) return std::nullopt;
  Diagnostics diagnostics{.file = std::string(*file)};
  if (!diagnostics.list.ParseFromString(std::string(*list))) return std::nullopt;
  return diagnostics;
}

std::string FormatLocation(std::string_view file, const v1::SourceSpan& span) {
  if (!span.file().empty()) file = span.file();
  if (span.line() <= 0) return std::string(file);
  if (span.column() <= 0) return fmt::format("{}:{}", file, span.line());
  return fmt::format("{}:{}:{}", file, span.line(), span.column());
}

}  // namespace manyrun::client
