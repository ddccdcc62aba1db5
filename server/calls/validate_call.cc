// The Validate RPC.

#include <memory>
#include <string>
#include <utility>

#include "engine/bytecode/parameter_type.h"
#include "engine/study/part_limits.h"
#include "server/base/valid_utf8.h"
#include "server/calls/handlers.h"
#include "server/convert/diagnostics.h"
#include "server/convert/results_to_proto.h"
#include "server/experiments/external_models.h"
#include "server/experiments/model_sources.h"

namespace manyrun::server {
namespace {

// Scenarios usually fail in the same way, so only the first error is reported.
void RejectFirstStartupError(const Plan& plan, const v1::ExperimentSpec& spec,
                             v1::Rejection& rejection) {
  for (const Scenario& scenario : plan.scenarios) {
    if (!scenario.model->startup_error) continue;
    Diagnostic error = *scenario.model->startup_error;
    if (plan.scenarios.size() > 1) error.message += " (in scenario '" + scenario.name + "')";
    *rejection.add_diagnostics() = DiagnosticToProto(error, spec);
    return;
  }
}

void DescribeLimits(const Plan& plan, int index, const ParameterType& type,
                    v1::Validation::Parameter& parameter) {
  const DeclaredLimits limits = LimitsOf(plan, {.parameter = index, .type = &type});
  if (limits.low) parameter.set_low(*limits.low);
  if (limits.high) parameter.set_high(*limits.high);
  if (limits.step) parameter.set_step(*limits.step);
  for (const ParameterValue& choice : limits.choices) {
    ParameterToProto(choice, *parameter.add_choices());
  }
}

void ConvertResult(const Plan& plan, v1::Validation& validation) {
  for (const ParameterInfo& info : plan.model->parameters()) {
    const int index = validation.parameters_size();
    const ParameterType type = TypeOf(info);
    v1::Validation::Parameter& parameter = *validation.add_parameters();
    parameter.set_name(ValidUtf8(info.name));
    parameter.set_depth(info.depth);
    parameter.set_type(Describe(type));
    parameter.set_help(info.help);
    DescribeLimits(plan, index, type, parameter);
    if (type.kind == ParameterType::kTable) {
      for (const std::string& field : type.parts[0].names) parameter.add_fields(ValidUtf8(field));
    }
  }
  HeaderToProto(plan, *validation.mutable_header());
}

}  // namespace

absl::Status HandleValidate(const Planner& planner, v1::ValidateRequest request,
                            ReplyStream<v1::ValidateResponse>& replies) {
  if (request.dump_ir() && !request.spec().native().empty()) {
    return absl::InvalidArgumentError("native: a C++ model has no IR to dump");
  }
  const bool is_external = request.spec().has_external();
  if (request.dump_ir() && is_external) {
    return absl::InvalidArgumentError("external: a function has no IR to dump");
  }
  v1::ValidateResponse reply;
  v1::Rejection& rejection = *reply.mutable_rejection();
  const auto planned = planner.Prepare(std::move(*request.mutable_spec()), replies, &rejection);
  if (planned.ok() && !is_external)
    RejectFirstStartupError(*(*planned)->plan, (*planned)->spec, rejection);
  if (rejection.diagnostics().empty()) {
    if (!planned.ok()) return planned.status();
    ConvertResult(*(*planned)->plan, *reply.mutable_validation());
    if (const Plan& plan = *(*planned)->plan; is_external) {
      CallsToProto(plan, {plan.scenarios[0].name, plan.scenarios[0].model, 0, 1},
                   *reply.mutable_validation()->mutable_first_call());
    }
    // The model is compiled again, since a plan keeps only the bytecode.
    if (request.dump_ir()) {
      const Compilation compilation = CompileSpec((*planned)->spec, {.dumps_ir = true});
      reply.mutable_validation()->set_ir(ValidUtf8(compilation.ir));
    }
  }
  replies.Send(reply);
  return absl::OkStatus();
}

}  // namespace manyrun::server
