#include <fmt/core.h>

#include <filesystem>
#include <string>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/format/json.h"
#include "client/spec/starter.h"
#include "client/text/display_text.h"
#include "proto/status_macros.h"

namespace manyrun::client {

absl::StatusOr<ExitStatus> InitCommand(const CommandContext& context) {
  namespace fs = std::filesystem;
  fs::path name = context.options.file.empty() ? "model" : context.options.file;
  const bool is_py = name.extension() == ".py";
  const char* const extension = is_py ? ".py" : ".sim";
  if (name.extension() == extension || name.extension() == ".yaml") name.replace_extension();
  if (!name.has_filename() || name.filename() == "." || name.filename() == "..") name /= "model";
  const std::string model_path = name.string() + extension;
  const std::string spec_path = name.string() + ".yaml";
  for (const std::string& path : {model_path, spec_path}) {
    if (std::error_code ignored; fs::exists(fs::symlink_status(path, ignored))) {
      return absl::InvalidArgumentError(
          fmt::format("'{}' is already there; give another name, as in 'manyrun init shop'", path));
    }
  }
  MANYRUN_LET(model, Output::Open(model_path));
  MANYRUN_LET(spec, Output::Open(spec_path));
  if (is_py) model->Write("from manyrun.model import *  # For editors and type checkers.\n\n");
  model->Write(kStarterModel);
  const std::string file = name.filename().string() + extension;
  spec->Write(fmt::format(kStarterSpec, ShellQuote(file) == file ? file : JsonString(file)));
  MANYRUN_RETURN_IF_ERROR(model->Commit());
  MANYRUN_RETURN_IF_ERROR(spec->Commit());
  context.out.Write(fmt::format("Wrote {0} and {1}. Next:\n  manyrun run {1}\n",
                                ShellQuote(model_path), ShellQuote(spec_path)));
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
