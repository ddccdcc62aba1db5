#include "engine/bytecode/revisions.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "engine/language/compiler.h"
#include "engine/model/fingerprint.h"
#include "tests/engine/fingerprint/references.h"

namespace manyrun {
namespace {

TEST(Revisions, GiveEachReferenceItsFingerprintAndEachHasAReference) {
  Revisions shown = 0;
  for (const Reference& reference : LoadReferences()) {
    EXPECT_EQ(FingerprintOf(reference.program->revisions), reference.fingerprint) << reference.path;
    shown |= reference.program->revisions;
  }
  EXPECT_EQ(shown, kAllRevisions);
}

TEST(Revisions, TouchOnlyTheModelsThatCouldChange) {
  const std::string opening = "x = random()\nxs = [1, 2]\na = Resource(1)\n";
  const std::string seizes_any = "\ndef f():\n with seize_any([a]): pass";
  const std::pair<std::string, Revisions> cases[] = {
      {"y = x ** 2 + x ** 0.5 + x ** 0.8 + 2 ** x + 10 ** 6", 0},
      {"y = x ** 3", kRoundedPowers},
      {"y = x ** -0.5", kRoundedPowers},
      {"y = 3 ** x", kRoundedPowers},
      {"y = 10 ** -5", kRoundedPowers},
      {"y = 10 ** 23", kRoundedPowers},
      {"if False: y = x ** 3 in range(3)", 0},
      {"for i in range(3): y = i in xs", 0},
      {"y = x in range(3)", kWholeNumbersInRange},
      {"y = sorted((xs.pop() for i in range(2)), key=abs, reverse=True)", 0},
      {"y = choice((i for i in xs), weights=[random(), 1])", 0},
      {"y = sum(start=x, iterable=xs) + sum([xs.pop()], start=len(xs))", 0},
      {"y = sum(start=len(xs), iterable=[xs.pop()])", kArgumentsInOrder},
      {"y = sorted((i for i in xs), reverse=xs.pop())", kArgumentsInOrder},
      {"b = Resource(1, overtime=False)" + seizes_any, 0},
      {"b = Resource(1, preempt='drop')", 0},
      {"b = Resource(1, preempt='drop')" + seizes_any, kEvictionAsLastResort},
      {"def f():\n if False:\n  try: a.use(1, timeout=1)\n  except Timeout: pass", 0},
      {"def f():\n if False: a.down()", 0},
  };
  for (const auto& [model, revisions] : cases) {
    const Compilation compiled = Compile(opening + model);
    ASSERT_NE(compiled.program, nullptr) << model << ": " << compiled.errors[0].message;
    EXPECT_EQ(compiled.program->revisions, revisions) << model;
  }
}

}  // namespace
}  // namespace manyrun
