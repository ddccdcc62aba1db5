// What the compiler accepts, and what it makes of it. What the code does is tested with the VM.

#include "engine/language/compiler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "engine/diagnostics/suggest.h"
#include "engine/random/site_key.h"
#include "tests/engine/language/listing.h"

namespace manyrun {
namespace {

Program MustCompile(std::string_view model) { return *CompileOrFail(model).program; }

bool Uses(std::string_view model, std::string_view opcode) {
  return BytecodeOf(model).find(opcode) != std::string::npos;
}

struct Shipped {
  std::vector<std::string> models;  // But for those that are meant not to compile.
  CompileOptions options;           // With the modules that they import.
};

Shipped LoadShipped() {
  Shipped shipped;
  for (const char* folder : {MANYRUN_SOURCE_DIR "/bench", MANYRUN_SOURCE_DIR "/tests/cases"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() != ".sim") continue;
      std::ifstream file(entry.path());
      const std::string model(std::istreambuf_iterator<char>(file), {});
      if (model.starts_with("# module\n")) {
        shipped.options.modules.push_back({entry.path().stem(), model});
      } else if (model.find("# fails: 2") == std::string::npos) {
        shipped.models.push_back(model);
      }
    }
  }
  std::ranges::sort(shipped.models);
  shipped.options.verifies_each_pass = true;
  return shipped;
}

TEST(Compiler, ShippedModelsCompileWithNoChecksOfAssignment) {
  const auto [models, options] = LoadShipped();
  EXPECT_GT(models.size(), 30);
  for (const std::string& model : models) {
    const Compilation compilation = Compile(model, options);
    ASSERT_NE(compilation.program, nullptr) << compilation.errors[0].message << "\n" << model;
    EXPECT_EQ(Disassemble(*compilation.program).find("CheckAssigned"), std::string::npos) << model;
  }
}

TEST(Compiler, DamagedModelsGetAProgramOrAnErrorWithAPlace) {
  std::mt19937 random(1);
  const auto [models, options] = LoadShipped();
  for (const std::string& whole : models) {
    for (int trial = 0; trial < 30; ++trial) {
      std::string model = whole;
      model.replace(random() % model.size(), random() % 8,
                    whole.substr(random() % whole.size(), random() % 8));
      const Compilation compilation = Compile(model, options);
      EXPECT_NE(compilation.program != nullptr, !compilation.errors.empty()) << model;
      for (const Diagnostic& error : compilation.errors) {
        EXPECT_GT(error.span.column, 0) << model;
        EXPECT_FALSE(error.message.starts_with("internal error")) << model;
      }
    }
  }
}

TEST(Compiler, FilesAsPeopleSaveThemGiveTheSameCode) {
  const auto listing = [](std::string_view model) {
    const std::string all = BytecodeOf(model);
    return all.substr(all.rfind("stack "));
  };
  const std::string plain = listing("def f(x):\n  if x:\n    delay(x)\n");
  for (const char* model : {
           "def f(x):\r\n  if x:\r\n    delay(x)\r\n",
           "def f(x):\r  if x:\r    delay(x)",
           "\xEF\xBB\xBF"
           "def f(x):\n\tif x:\n\n\t\tdelay(x)\n\t",
           "\f\ndef f(x): # größe 病人\n  '''Doc\nstring.'''\n# aside\n  if \\\n x: delay(\nx,\n);",
           "def 待つ(µ):\n  if μ:\n    delay(µ)\n",
       }) {
    EXPECT_EQ(listing(model), plain) << model;
  }
}

TEST(Compiler, Accepts) {
  for (const char* model : {
           "",
           "def unused(a, b):\n  for x in a: b[0].use(x.size * 2 + len(b))",
           "never = []\nfor x in never: x.release()",
           "def f(s): return s.get().size\n@record\nclass J:\n  size: int\ns = Store()\ndef g(): "
           "f(s); s.put(J(1))",
           "def f(): spawn(g)\ndef g(): spawn(f)",
           "def f(a):\n  if a: return 1\nf(1)",
           "for i in range(2): pass\ndef f():\n  i = 1",
           "n = 1\ndef f():\n  for n in range(2): pass",
           "rate = sum = window = 1\ndef f(delay): return delay + sum",
           "for _ in [[1]]: pass\nfor _ in [1]: pass",
           "def f(r: Resource | None, a: list[tuple[int, bool]], s: Store['J']) -> None: "
           "pass\n@record\nclass J: pass",
           "a, b = Resource(1), Resource(randint(1, 2))",
           "fast = param(1)\nif fast: r = Resource(2)\nelse: r = Resource(1)",
           "n = []\nfor i in range(3): n.append(i)\nr = [Tally() for i in n]",
           "n = 2\nx = random()\ns = [Store() for i in range(n)]\nt = [Tally() for a in s]",
           "def f(): arrivals(f, rate=Schedule([1, 2], step=1))",
           "def g():\n  a = []\n  a.append(1)\n  return a\ndef f(): wait_until(lambda: g())",
           "def g(): return metric('n')\n@output\ndef a(): return g()\n@output\ndef b(): return "
           "a()",
           "def f():\n  first = True\n  while first or x:\n    first = x = False",
       }) {
    MustCompile(model);
  }
}

TEST(Code, InliningStopsBeforeCodeDoublesOften) {
  std::string model = "def f0(): delay(1)\n";
  for (int i = 1; i <= 60; ++i) {
    const std::string call = "f" + std::to_string(i - 1) + "()";
    model += "def f" + std::to_string(i) + "(): " + call + "; " + call + "\n";
  }
  EXPECT_LT(MustCompile(model).code.size(), 2'000);
}

TEST(Code, AllocatesNoNeedlessCells) {
  EXPECT_FALSE(Uses("def f(a):\n  b = a + 1\n  return a, b\nx, y = f(2)", "NewCell"));
  EXPECT_FALSE(Uses("x = min(range(9), key=lambda i: (i % 2, -i))", "NewCell"));
  EXPECT_FALSE(Uses("def f(a, b):\n  a, b = b, a + choice([1, 2], weights=(3, 4))", "NewCell"));
  EXPECT_FALSE(Uses("for i, (a, b) in enumerate(zip([1], range(2))): pass", "NewCell"));
  EXPECT_FALSE(Uses("x = [[1], [2, 3]]\ny = x[0][0] in (1, 2)", "NewCell"));
  EXPECT_TRUE(Uses("x = [1, 2]\ndef f(y): y.pop()\nf(x)", "Repeat r0 [1,2] 1"));
}

TEST(Code, ChecksAssignmentOnlyWhereItIsInDoubt) {
  EXPECT_FALSE(Uses("def f(c):\n  if c: x = 1\n  else: x = 2\n  return x", "CheckAssigned"));
  EXPECT_FALSE(
      Uses("def f(c):\n  while True:\n    x = 1\n    if c: break\n  return x", "CheckAssigned"));
  EXPECT_FALSE(Uses("def f(): return x\nspawn(f)\nx = 1\nf()", "CheckAssigned"));
  EXPECT_TRUE(Uses("def f(): return x\ndef g(): f()\ng()\nx = 1", "CheckAssigned"));
  EXPECT_TRUE(Uses("def f(c):\n  for x in range(c): pass\n  return x", "CheckAssigned"));
}

TEST(Program, DescribesParameters) {
  const Program program = MustCompile("a = param(1)\nb = param([])\nc = param([[a]])");
  ASSERT_EQ(program.parameters.size(), 3);
  EXPECT_EQ(program.parameters[2].name, "c");
  for (int depth = 0; depth < 3; ++depth) EXPECT_EQ(program.parameters[depth].depth, depth);
}

TEST(Program, KeysDrawsByTheirPlaceInTheText) {
  const Program program = MustCompile(
      "def f():\n"
      "  x = exponential(1) if random() < exponential(rate=1) else random(stream='s')\n"
      "  y = random(stream='s')");
  EXPECT_EQ(program.stream_keys,
            std::vector({SiteKey("f", "exponential", 0), SiteKey("f", "random", 0),
                         SiteKey("f", "exponential", 1), NamedSiteKey("s", "random")}));
  ASSERT_EQ(program.sites.size(), 5);
  EXPECT_EQ(program.sites[4].stream, 3);
}

TEST(Program, KnowsLoopsThatNeverEnd) {
  const struct {
    std::string body;
    std::string top_level;
    bool is_endless;
    bool is_perpetual;
  } cases[] = {
      {"while True: delay(exponential(1)); spawn(g)", "spawn(f)", true, true},
      {"while True: delay(1)", "if n: spawn(f)", true, false},
      {"while True: delay(1)", "spawn(f); stop()", true, false},
      {"while True: delay(1)", "spawn(f).interrupt()", true, false},
      {"while True: delay(n)", "spawn(f)", true, false},
      {"while True: delay(1); r.use(1)", "spawn(f)", true, false},
      {"r.seize(); g()", "spawn(f)", true, false},
      {"while n: delay(1)", "spawn(f)", false, false},
      {"while True: delay(1); break", "spawn(f)", false, false},
      {"if n: return\n g()", "spawn(f)", false, false},
  };
  for (const auto& [body, top_level, is_endless, is_perpetual] : cases) {
    const Program program =
        MustCompile("def f():\n " + body +
                    "\ndef g():\n while 1: r.use(1)\nn = 1; r = Resource(1)\n" + top_level);
    EXPECT_EQ(program.functions.at(1).is_endless, is_endless) << body;
    EXPECT_EQ(program.perpetual_loop.line, is_perpetual ? 2 : 0) << body << top_level;
  }
}

TEST(NearestName, ComparesTheWordsThatDiffer) {
  const std::vector<std::string> names = {"desk.wait.mean", "desk.wait.max", "stay.p90",
                                          "bay[1].busy",    "queue_length",  "exponential"};
  EXPECT_EQ(NearestName("desk.wiat.mean", names), "desk.wait.mean");
  EXPECT_EQ(NearestName("desk_wait.max", names), "desk.wait.max");
  EXPECT_EQ(NearestName("queue_len", names), "queue_length");
  EXPECT_EQ(NearestName("queuelength", names), "queue_length");
  EXPECT_EQ(NearestName("xponential", names), "exponential");
  for (const char* other : {"desk.wait.min", "desk.wait.median", "desk.wait.sd", "desk.wait.p90",
                            "stay.p95", "bay[2].busy"}) {
    EXPECT_EQ(NearestName(other, names), std::nullopt) << other;
  }
}

TEST(NearestName, FindsOnlyLikelyMisspellings) {
  const std::vector<std::string> names = {"doctor", "doctors", "nurse", "n"};
  EXPECT_EQ(NearestName("docter", names), "doctor");
  EXPECT_EQ(NearestName("dotcors", names), "doctors");
  EXPECT_EQ(NearestName("NURSE", names), "nurse");
  EXPECT_EQ(NearestName("m", names), std::nullopt);
  EXPECT_EQ(NearestName("patient", names), std::nullopt);
  EXPECT_EQ(NearestName(std::string(1000, 'n'), names), std::nullopt);
}

}  // namespace
}  // namespace manyrun
