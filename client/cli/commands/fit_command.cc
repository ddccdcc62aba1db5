#include <memory>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/cli/system/output_paths.h"
#include "client/format/json.h"
#include "client/report/report.h"
#include "client/spec/data_files.h"
#include "client/terminal/fit_table.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

absl::StatusOr<v1::FitRequest> FitRequestOf(const Options& options) {
  const FitOptions& fit = options.fit;
  const std::string name = absl::AsciiStrToLower(options.file);
  const bool is_workbook = name.ends_with(".xlsx") || name.ends_with(".xlsm");
  if (!fit.sheet.empty() && !is_workbook)
    return absl::InvalidArgumentError("--sheet: only a workbook (.xlsx) has sheets");
  v1::FitRequest request = fit.request;
  request.set_charts(options.report.has_value());
  MANYRUN_RETURN_IF_ERROR(LoadSheet({.file = options.file,
                                     .is_workbook = is_workbook,
                                     .sheet = fit.sheet,
                                     .dates = fit.dates,
                                     .options = fit.csv},
                                    *request.mutable_data()->mutable_sheet()));
  return request;
}

// Errors name the fields of the request and the keys of a spec, which here are flags.
absl::Status InTermsOfFlags(const absl::Status& status) {
  if (!absl::IsInvalidArgument(status)) return status;
  std::string message(status.message());
  for (const char* field :
       {"column: ", "start: ", "end: ", "by: ", "unit: ", "every: ", "period: "}) {
    if (message.starts_with(field)) message.insert(0, "--");
  }
  absl::StrReplaceAll({{"dates: ", "--dates "},
                       {"dates is ", "--dates is "},
                       {"rows: ", "--rows "},
                       {"decimal: ", "--decimal "},
                       {"sheet: ", "--sheet "},
                       {"header: false", "--no-header"},
                       {"`missing`", "--missing"},
                       {"`every`", "--every"}},
                      &message);
  return message == status.message() ? status : absl::InvalidArgumentError(message);
}

}  // namespace

absl::StatusOr<ExitStatus> FitCommand(const CommandContext& context) {
  const Options& options = context.options;
  const absl::StatusOr<v1::FitRequest> request = FitRequestOf(options);
  if (!request.ok()) return InTermsOfFlags(request.status());
  const OutputPath report = {"--report", options.report};
  MANYRUN_RETURN_IF_ERROR(CheckOutputPaths({&report, 1}, {&options.file, 1}));
  MANYRUN_LET(client, context.ConnectOrEmbed());
  const absl::StatusOr<v1::FitResult> result = client.Fit(*request, context.interrupts.first());
  if (absl::IsUnimplemented(result.status()))
    return absl::UnimplementedError("the server is too old to fit; leave out --server");
  if (!result.ok()) return InTermsOfFlags(result.status());
  if (options.format == Options::Format::kJson) {
    WriteJson(*result, context.out.writer());
  } else {
    context.out.Write(FormatFits(*result, options.all, context.out_terminal));
  }
  if (!options.report) return ExitStatus::kDone;
  context.out.Flush();
  MANYRUN_LET(page, Output::Open(*options.report));
  WriteReport(*result, page->writer());
  MANYRUN_RETURN_IF_ERROR(page->Commit());
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
