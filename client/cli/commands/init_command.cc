#include <fmt/core.h>

#include <filesystem>
#include <string>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/format/json.h"
#include "client/text/display_text.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr char kStarterModel[] =
    R"(# Customers queue for a desk, and leave if they wait too long. Times are in minutes.

clerks = param(2)  # A spec, --set or --sweep can change a param.
customers_per_hour = param(20)

desk = Resource(clerks)  # Its waits, queue and utilisation are measured for you.
visit = Tally()
gave_up = Counter()

def customer():
    try:
        desk.use(triangular(2, 4, 9), timeout=15)
    except Timeout:
        gave_up.add()
        return
    visit.observe(age())

arrivals(customer, rate=customers_per_hour / 60)
)";

constexpr char kStarterSpec[] = R"(name: How many clerks?
model: {}
until: 480  # A day of eight hours.

sweep:
  clerks: [2, 3, 4]  # The others are compared with the first.

# The number of replications is chosen for you. To run until a mean is known to 1% instead:
# precision: {{metrics: [visit.mean], relative: 0.01}}
)";

}  // namespace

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
