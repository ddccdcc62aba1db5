// The commands that turn one kind of file into another, and run nothing.

#include <fcntl.h>
#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <span>
#include <variant>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/cli/system/output_paths.h"
#include "client/format/json.h"
#include "client/report/report.h"
#include "proto/infinities.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

// Reads a saved result. Source::Read does not suit, as a result may be binary and very large.
absl::StatusOr<std::string> ReadSaved(const std::string& path) {
  const int descriptor = path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  ssize_t count = -1;
  while (descriptor >= 0 && (count = read(descriptor, piece.data(), piece.size())) > 0) {
    bytes.append(piece.data(), count);
  }
  if (count == 0) return bytes;
  return absl::InvalidArgumentError(
      fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
}

using SavedResult = std::variant<v1::Result, v1::FitResult>;

absl::StatusOr<SavedResult> ReadSavedResult(const Options& options) {
  MANYRUN_LET(bytes, ReadSaved(options.file));
  v1::Result result;
  google::protobuf::util::JsonParseOptions from_any_version;
  from_any_version.ignore_unknown_fields = true;
  const bool is_read =
      options.format == Options::Format::kBinary
          ? result.ParseFromString(bytes)
          : google::protobuf::util::JsonStringToMessage(bytes, &result, from_any_version).ok();
  if (is_read && result.state() != v1::Result::STATE_UNSPECIFIED) return result;
  v1::FitResult fits;
  if (google::protobuf::util::JsonStringToMessage(bytes, &fits, from_any_version).ok() &&
      !fits.groups().empty()) {
    return fits;
  }
  return absl::InvalidArgumentError(fmt::format(
      "'{}' is not a whole result, such as 'manyrun run --format json' prints", options.file));
}

bool LacksSpreads(const v1::Result& result) {
  return result.state() == v1::Result::DONE && !result.scenarios().empty() &&
         std::ranges::any_of(result.scenarios(0).metrics(), [](const v1::MetricSummary& metric) {
           return metric.has_min() && !metric.has_spread();
         });
}

// Opens a command's only output, after checking that it would not replace one of `inputs`.
absl::StatusOr<std::unique_ptr<Output>> OpenCheckedOutput(std::span<const std::string> inputs,
                                                          const OutputPath& output) {
  MANYRUN_RETURN_IF_ERROR(CheckOutputPaths({&output, 1}, inputs));
  return Output::Open(*output.path);
}

absl::Status WriteFileList(const std::string& path, std::span<const std::string> files) {
  MANYRUN_LET(list, OpenCheckedOutput(files, {"--list-files", path}));
  for (const std::string& file : files) list->Write(file + '\0');
  return list->Commit();
}

}  // namespace

absl::StatusOr<ExitStatus> SpecCommand(const CommandContext& context) {
  return context.WithFile([&](const SpecFile& file) -> absl::StatusOr<ExitStatus> {
    if (context.options.file_list) {
      MANYRUN_RETURN_IF_ERROR(WriteFileList(*context.options.file_list, file.files_read));
    }
    if (context.options.format == Options::Format::kBinary) {
      v1::ExperimentSpec spec = file.spec;
      SpellOutInfinities(spec);
      context.out.Write(spec.SerializeAsString());
    } else {
      WriteJson(file.spec, context.out.writer());
    }
    return ExitStatus::kDone;
  });
}

absl::StatusOr<ExitStatus> ReportCommand(const CommandContext& context) {
  MANYRUN_LET(result, ReadSavedResult(context.options));
  const auto write_to = [&result](Output& output) {
    std::visit([&](const auto& saved) { WriteReport(saved, output.writer()); }, result);
  };
  if (const auto* run = std::get_if<v1::Result>(&result); run != nullptr && LacksSpreads(*run)) {
    context.Note("the page has no histograms, as the result was saved without --spread.");
  }
  if (!context.options.report) {
    write_to(context.out);
    return ExitStatus::kDone;
  }
  const std::string input = context.options.file == "-" ? "/dev/stdin" : context.options.file;
  MANYRUN_LET(page, OpenCheckedOutput({&input, 1}, {"--output", context.options.report}));
  write_to(*page);
  MANYRUN_RETURN_IF_ERROR(page->Commit());
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
