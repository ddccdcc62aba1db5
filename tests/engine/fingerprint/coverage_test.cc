// Pinned outcomes guard only what the reference models do. These tests fail until a new
// instruction, distribution, built-in or option is in one of them.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/language/check/checker.h"
#include "engine/language/names/modules.h"
#include "engine/language/names/resolver.h"
#include "engine/language/types/builtins.h"
#include "engine/vm/machine.h"
#include "tests/engine/fingerprint/references.h"

namespace manyrun::language {
namespace {

// Puts a failure in place of each instruction with the opcode, as written or in a specialised form,
// and sees whether a replication meets one.
bool Executes(const Reference& reference, Opcode opcode) {
  const vm::Executable original(reference.program, vm::JitUse::kOff);
  const auto trapped = std::make_shared<Program>(*reference.program);
  const Instruction trap{.opcode = Opcode::kFail,
                         .a = static_cast<int32_t>(trapped->formats.size())};
  trapped->formats.push_back({.pieces = {"trapped"}});
  bool has_trap = false;
  for (size_t i = 0; i < trapped->code.size(); ++i) {
    if (original.code()[i].opcode != opcode) continue;
    trapped->code[i] = trap;
    trapped->info[i].specialized.reset();
    has_trap = true;
  }
  if (!has_trap) return false;

  const std::atomic<bool> cancelled = false;
  const RunSettings settings = {.until = reference.until};
  vm::Binding binding;
  binding.parameters.resize(trapped->parameters.size());
  binding.layout = vm::Machine(original).TakeSurvey(binding, settings, cancelled)->layout;
  const vm::Executable executable(trapped, vm::JitUse::kOff);
  vm::Machine machine(executable);
  // A survey is all that evaluates the defaults of parameters.
  vm::Binding unbound;
  unbound.parameters.resize(binding.parameters.size());
  if (machine.TakeSurvey(unbound, settings, cancelled)->failure) {
    return machine.error().message == "trapped";
  }
  machine.Start(binding, settings, 0, nullptr);
  Progress progress = Progress::kPaused;
  while (progress == Progress::kPaused) progress = machine.Advance(cancelled);
  return progress == Progress::kFailed && machine.error().message == "trapped";
}

TEST(References, ExecuteEveryInstructionAndDistribution) {
  constexpr std::pair<Opcode, const char*> kOpcodes[] = {
#define MANYRUN_ENTRY(name, ...) {Opcode::k##name, #name},
      MANYRUN_OPCODES(MANYRUN_ENTRY)
#undef MANYRUN_ENTRY
  };
  const std::vector<Reference> references = LoadReferences();
  for (const auto& entry : kOpcodes) {
    // A failure leaves no outcome, and only a trace prints.
    if (entry.first == Opcode::kFail || entry.first == Opcode::kPrint) continue;
    const auto executes = [&](const Reference& model) { return Executes(model, entry.first); };
    EXPECT_TRUE(std::ranges::any_of(references, executes)) << entry.second;
  }
}

// Such as "Resource use(duration, amount=, priority=, timeout=) priority".
std::string Feature(const Builtin& builtin, std::string_view option = "") {
  const std::string_view receiver = builtin.receiver == kNoReceiver ? "" : NameOf(builtin.receiver);
  return Text(receiver, " ", Usage(builtin), " ", option);
}

void AddFeatures(const std::string& model, std::set<std::string>& features) {
  Reporter reporter;
  SyntaxTree tree;
  TypeTable types;
  Modules modules({}, tree, reporter);
  ResolveModel(model, modules);
  const auto library = [&](const std::string& module, const std::string& name) {
    return modules.FindInLibrary(module, name);
  };
  CheckTypes(tree, types, library, reporter);
  for (const Expr& expr : tree.expressions) {
    if (expr.builtin == nullptr) continue;
    features.insert(Feature(*expr.builtin));
    for (const BuiltinParameter& parameter : expr.builtin->parameters) {
      const Expr* const argument = BuiltinArgument(expr, parameter.name);
      if (argument == nullptr) continue;
      features.insert(Feature(*expr.builtin, parameter.name));
      if (parameter.accepts == Accepts::kPreempt) features.insert(argument->format->pieces[0]);
    }
  }
}

TEST(References, UseEveryBuiltinAndOption) {
  std::set<std::string> used;
  for (const Reference& reference : LoadReferences()) AddFeatures(reference.text, used);
  const auto expect_used = [&used](const std::string& feature) {
    EXPECT_TRUE(used.contains(feature)) << feature;
  };
  for (const Builtin& builtin : AllBuiltins()) {
    expect_used(Feature(builtin));
    for (const BuiltinParameter& parameter : builtin.parameters) {
      // Whether an object is reported has no part in what it does. A table's `row` is a class,
      // which the checker takes out of the call.
      if (parameter.name == "report" || parameter.name == "row") continue;
      expect_used(Feature(builtin, parameter.name));
    }
  }
  for (const auto& [name, preempt] : kPreemptNames) expect_used(std::string(name));
}

}  // namespace
}  // namespace manyrun::language
