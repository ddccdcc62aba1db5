// Runs programs for compare.py, and answers with what they print.
//
// A request is the number of files, then the name and text of each, with the model first. An answer
// is an ending and a transcript for each of four ways to run it: optimised and not, interpreted and
// as machine code. Every text is sent as its size, a newline and its bytes.

#include <atomic>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>

#include "engine/language/compiler.h"
#include "engine/vm/machine.h"

namespace manyrun {
namespace {

std::string Receive() {
  size_t size = 0;
  (std::cin >> size).ignore();
  std::string text(size, '\0');
  std::cin.read(text.data(), std::ssize(text));
  return text;
}

void Answer(std::string_view ending, std::string_view transcript) {
  for (const std::string_view text : {ending, transcript}) std::cout << text.size() << '\n' << text;
}

std::string Describe(std::string_view ending, const Diagnostic& error) {
  return std::string(ending) + ": " + error.message + "\nin file " +
         std::to_string(error.span.file) + ", line " + std::to_string(error.span.line) +
         ", column " + std::to_string(error.span.column);
}

void Transcribe(const Compilation& compiled, vm::JitUse jit) {
  if (compiled.program == nullptr) return Answer(Describe("refused", compiled.errors.front()), "");
  const vm::Executable executable(compiled.program, jit);
  vm::Machine machine(executable);
  const std::atomic<bool> cancelled = false;
  const RunSettings settings;
  vm::Binding binding;
  vm::Survey survey = *machine.TakeSurvey(binding, settings, cancelled);
  if (survey.refusal) return Answer(Describe("refused", *survey.refusal), "");
  binding.layout = std::move(survey.layout);

  std::string transcript;
  const TraceSink sink = {
      [&transcript](const TraceEvent& event) { transcript.append(event.text) += '\n'; },
      {TraceKind::kPrint}};
  machine.Start(binding, settings, 0, &sink);
  Progress progress = Progress::kPaused;
  while (progress == Progress::kPaused) progress = machine.Advance(cancelled);
  Answer(progress == Progress::kFailed ? Describe("failed", machine.error()) : "finished",
         transcript);
}

void Serve() {
  for (int files = 0; std::cin >> files; std::cout.flush()) {
    Receive();
    const std::string model = Receive();
    CompileOptions options;
    while (--files > 0) options.modules.push_back({Receive(), Receive()});
    for (const PassSet passes : {PassSet::All(), PassSet::None()}) {
      options.passes = passes;
      const Compilation compiled = Compile(model, options);
      for (const vm::JitUse jit : {vm::JitUse::kOff, vm::JitUse::kOn}) Transcribe(compiled, jit);
    }
  }
}

}  // namespace
}  // namespace manyrun

int main() { manyrun::Serve(); }
