// The Validate RPC.

#include <memory>
#include <string>
#include <utility>

#include "engine/language/compiler.h"
#include "server/base/valid_utf8.h"
#include "server/calls/handlers.h"
#include "server/convert/results_to_proto.h"

namespace manyrun::server {
namespace {

// Scenarios usually fail in the same way, so only the first error is reported.
void RejectFirstStartupError(const Plan& plan, const std::string& source,
                             v1::Rejection& rejection) {
  for (const Scenario& scenario : plan.scenarios) {
    if (!scenario.model->startup_error) continue;
    Diagnostic error = *scenario.model->startup_error;
    if (plan.scenarios.size() > 1) error.message += " (in scenario '" + scenario.name + "')";
    *rejection.add_diagnostics() = DiagnosticToProto(error, source);
    return;
  }
}

void ConvertResult(const Plan& plan, v1::Validation& validation) {
  for (const ParameterInfo& info : plan.model->parameters()) {
    v1::Validation::Parameter& parameter = *validation.add_parameters();
    parameter.set_name(ValidUtf8(info.name));
    parameter.set_depth(info.depth);
  }
  HeaderToProto(plan, *validation.mutable_header());
}

// Compiles the model again, since a plan keeps only the bytecode.
std::string DumpIr(const std::string& source) {
  return ValidUtf8(Compile(source, {.dumps_ir = true}).ir);
}

}  // namespace

absl::Status HandleValidate(const Planner& planner, v1::ValidateRequest request,
                            ReplyStream<v1::ValidateResponse>& replies) {
  if (request.dump_ir() && !request.spec().native().empty()) {
    return absl::InvalidArgumentError("native: a C++ model has no IR to dump");
  }
  v1::ValidateResponse reply;
  v1::Rejection& rejection = *reply.mutable_rejection();
  const auto planned = planner.Prepare(std::move(*request.mutable_spec()), replies, &rejection);
  if (planned.ok()) RejectFirstStartupError(*(*planned)->plan, (*planned)->spec.model(), rejection);
  if (rejection.diagnostics().empty()) {
    if (!planned.ok()) return planned.status();
    ConvertResult(*(*planned)->plan, *reply.mutable_validation());
    if (request.dump_ir()) reply.mutable_validation()->set_ir(DumpIr((*planned)->spec.model()));
  }
  replies.Send(reply);
  return absl::OkStatus();
}

}  // namespace manyrun::server
