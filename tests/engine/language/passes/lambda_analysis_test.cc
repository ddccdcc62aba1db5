// What the compiler finds out about the lambdas of a `get`.

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "engine/bytecode/lambda_facts.h"
#include "engine/language/compiler.h"

namespace manyrun {
namespace {

// Of the lambda in `get(argument)`.
LambdaFacts FactsOfGet(std::string_view argument) {
  const std::string model = std::string(R"(
class Job:
    def __init__(self, kind):
        self.kind = kind
        self.size = 1
        self.is_ready = True
    def fits(self, kind):
        if not self.is_ready:
            return False
        return self.kind == kind
jobs = Store()
jobs.put(Job(1))
wanted = param(1)
def take(kind, most, job):
    jobs.get()") + std::string(argument) +
                            ")\nspawn(take, 1, 2, Job(2))\n";
  const Compilation compilation = Compile(model, {.verifies_each_pass = true});
  if (compilation.program != nullptr) {
    for (const Function& function : compilation.program->functions) {
      if (function.facts != nullptr) return *function.facts;
    }
  }
  ADD_FAILURE() << model;
  return {};
}

std::string SplitOf(std::string_view filter) {
  const LambdaFacts facts = FactsOfGet("where=lambda j: " + std::string(filter));
  if (facts.item_side == kNoFunction) return "none";
  return facts.is_split_exact ? "exact" : "partial";
}

TEST(LambdaFacts, SplitAFilterAsFarAsItsConjunctsAllow) {
  for (const char* filter :
       {"j.kind == kind", "kind + 1 == j.kind", "j.kind == wanted", "j is job", "j.fits(kind)",
        "j.is_ready", "most > 1 and j.size < 3", "(j.kind, j.size) == (kind, most)"}) {
    EXPECT_EQ(SplitOf(filter), "exact") << filter;
  }
  EXPECT_EQ(SplitOf("j.kind == kind and j.size < most"), "partial");
  EXPECT_EQ(SplitOf("j.size < most and j.kind == kind"), "partial");
  for (const char* filter : {"j.size < most", "j.kind != kind", "most > 1",
                             "j.kind == kind or j.is_ready", "j.kind - kind == 0"}) {
    EXPECT_EQ(SplitOf(filter), "none") << filter;
  }
  EXPECT_EQ(FactsOfGet("where=lambda j: j.kind == kind and j is job").by_identity, 0b10);
}

TEST(LambdaFacts, SayWhatAKeyReads) {
  EXPECT_FALSE(FactsOfGet("key=lambda j: j.size").reads_unwatched);
  EXPECT_TRUE(FactsOfGet("key=lambda j: j.size - now()").reads_unwatched);
  EXPECT_EQ(FactsOfGet("key=lambda j: j.size").used_parameters, 0b1);
  EXPECT_EQ(FactsOfGet("key=lambda j: abs(j.size - most)").used_parameters, 0b11);
}

}  // namespace
}  // namespace manyrun
