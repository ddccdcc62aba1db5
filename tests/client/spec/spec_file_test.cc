// Reading spec files, and the errors that point into them.

#include "client/spec/spec_file.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "absl/strings/str_replace.h"
#include "client/input/file_diagnostics.h"
#include "tests/client/spec/spec_fixture.h"

namespace manyrun::client {
namespace {

using testing::IsSubstring;

TEST_F(SpecFileTest, ReadsEveryKindOfField) {
  ExpectLoads(R"(
until: 1e3
warmup: auto
max_events: 1_000_000
seed: 18446744073709551615
antithetic: yes
parameters: {a: -2.5, b: [1, [2]], c: true, d: .inf}
scenarios:
  - name: 123
  - {name: no, parameters: {a: 1}}
sweep:
  e: {from: 4, to: 8}
precision: {metrics: stay.mean, relative: .01, maxReplications: 1e5}
series:
)",
              R"pb(until: 1000
                   warmup { string_value: "auto" }
                   max_events: 1000000
                   seed: 18446744073709551615
                   antithetic: true
                   parameters {
                     key: "a"
                     value { number_value: -2.5 }
                   }
                   parameters {
                     key: "b"
                     value {
                       list_value {
                         values { number_value: 1 }
                         values { list_value { values { number_value: 2 } } }
                       }
                     }
                   }
                   parameters {
                     key: "c"
                     value { number_value: 1 }
                   }
                   parameters {
                     key: "d"
                     value { number_value: inf }
                   }
                   scenarios { name: "123" }
                   scenarios {
                     name: "no"
                     parameters {
                       key: "a"
                       value { number_value: 1 }
                     }
                   }
                   sweep {
                     key: "e"
                     value {
                       struct_value {
                         fields {
                           key: "from"
                           value { number_value: 4 }
                         }
                         fields {
                           key: "to"
                           value { number_value: 8 }
                         }
                       }
                     }
                   }
                   precision { metrics: "stay.mean" relative: 0.01 max_replications: 100000 })pb");
}

TEST_F(SpecFileTest, ReadsFilesAsPeopleSaveThem) {
  const std::string expected = R"pb(name: "Café"
                                    until: 5
                                    series { every: 1 })pb";
  const std::string yaml = "name: Café\nuntil: 5\nseries:\n  every: 1\n";
  ExpectLoads("\xEF\xBB\xBF" + yaml, expected);
  ExpectLoads(absl::StrReplaceAll(yaml, {{"\n", "\r\n"}}), expected, "S.YML");
  ExpectLoads(absl::StrReplaceAll(yaml, {{"\n", "\r"}}), expected);
  ExpectLoads("---\n" + absl::StrReplaceAll(yaml, {{": ", ":\t"}}), expected);
  ExpectLoads(
      "{\n\t\"name\": \"Caf\\u00e9\",\n\t\"until\":5,\n\t\"series\": {\n\t\t\"every\": 1\n\t}\n}",
      expected, "s.json");
  ExpectLoads("name: !!str Café\nuntil: !!float 5\nseries: !!map {every: !!int 1}", expected);
  ExpectLoads("name: Café\nuntil: 5\nseries: {every: &one 1}\nseed: *one", expected + " seed: 1");
  ExpectLoads(R"({"name": "\ud83d\ude00 \\ud83d", "until": null})", R"(name: "😀 \\ud83d")",
              "s.json");
}

TEST_F(SpecFileTest, ReadsNumbersAsPeopleTypeThem) {
  ExpectLoads(std::string("\xFE\xFF\0s\0e\0e\0d\0:\0 \0"
                          "7",
                          16),
              "seed: 7");
  ExpectLoads("confidence: 99.9%\nprecision: {relative: 1 %}\nparameters: {a: 0.7%}",
              "confidence: 0.999 precision { relative: 0.01 } "
              "parameters { key: 'a' value { number_value: 0.007 } }");
  for (const char* list : {"[1,2,3,4]", "[1,2, 3, 4]", "[1,2,3, 4]", "[1,2,\n  3,4]"}) {
    const SpecFile file = Load(std::string("sweep:\n a: ") + list).value();
    EXPECT_EQ(file.spec.sweep().at("a").list_value().values_size(), 4) << list;
  }
}

TEST_F(SpecFileTest, FindsTheModelBesideTheSpec) {
  const std::string path = Write("models/m.sim", "\xEF\xBB\xBFx = 1\r\n");
  const SpecFile file = Load("model: models/m.sim").value();
  EXPECT_EQ(file.spec.model(), "x = 1\n");
  EXPECT_EQ(file.spec.model_name(), path);
  EXPECT_FALSE(file.is_bare_model);
  EXPECT_TRUE(SpecFile::Load(path).value().is_bare_model);
}

TEST_F(SpecFileTest, TellsAModelFromItsPath) {
  ExpectLoads("{model: x = 1, model_name: m.sim}", "model: 'x = 1' model_name: 'm.sim'");
  ExpectLoads("model: x = param(1)", "model: 'x = param(1)'");
  ExpectLoads("model: |\n  x = 1\n  y = 2", "model: 'x = 1\\ny = 2'");
  Write("m (1).sim", "x = 1");
  ExpectLoads("{model: m (1).sim, model_name: mine}", "model: 'x = 1' model_name: 'mine'");
}

std::string AliasBomb() {
  std::string text = "parameters:\n  a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int i = 1; i < 20; ++i) {
    text += absl::StrReplaceAll("  aN: &aN [*aP, *aP, *aP, *aP, *aP, *aP, *aP, *aP]\n",
                                {{"N", std::to_string(i)}, {"P", std::to_string(i - 1)}});
  }
  return text;
}

TEST_F(SpecFileTest, NamesTheCauseAndThePlace) {
  const struct {
    std::string text, message, hint;
  } cases[] = {
      {"", "s.yaml: the spec is empty"},
      {"# nothing\n", "s.yaml: the spec is empty"},
      {"- a", "s.yaml:1:1: expected keys with values"},
      {"untill: 5", "s.yaml:1:1: unknown key 'untill'", "did you mean 'until'?"},
      {"flavour: 5", "unknown key 'flavour'", "the keys here are name, model"},
      {"series: {every:5}", "unknown key 'every:5'", "space after the colon"},
      {"scenarios:\n  - {name: é, params: {}}", ":2:15: scenarios[0]: unknown key", "'parameters'"},
      {"until: 1\nseed: 2\nuntil: 3", ":3:1: 'until' is given twice, first on line 1"},
      {"parameters: {a: 1, a: 2}", ":1:20: 'a' is given twice"},
      {"max_events: 1\nmaxEvents: 2", ":2:1: 'max_events' is given twice"},
      {"until:\nseed: 1", ":1:1: until: the value is missing"},
      {"until: soon", ":1:8: until: 'soon' is not a number"},
      {"until: 1,5", "with no comma"},
      {"until: [1]", "until: expected a single value"},
      {"replications: 2.5", "'2.5' is not a whole number"},
      {"replications: 3e9", "the most is 2147483647"},
      {"seed: -1", "'-1' cannot be negative"},
      {"antithetic: maybe", "expected true or false"},
      {"scenarios: {name: a}", "scenarios: expected a list"},
      {"parameters: [1]", "parameters: expected names with values"},
      {"parameters:\n  a: {csv: a.csv, column: b}", ":2:6: parameters.a: cannot read '",
       "relative to the spec file"},
      {"sweep: {a: {csv: a.csv}}", "a column's name is missing", "column: NAME"},
      {"parameters: {a: {column: b}}", "the file's name is missing"},
      {"parameters: {a: {csv: a.csv, colum: b}}", "unknown key 'colum'", "'column'?"},
      {"parameters: {a: {csv: a.csv, columns: []}}", "a column's name is missing"},
      {"parameters: {a: {csv: a.csv, column: b, decimal: ,}}", "a point or a comma", "quotes"},
      {"parameters: {a: {csv: a.csv, column: b, rows: 2:9}}", "a range of rows", "rows: 2-13"},
      {"until: !hours 5", ":1:8: the tag '!hours' is not supported"},
      {"until: !hours null", "the tag '!hours'"},
      {"parameters: {a: !!set {1, 2}}", "the tag '!!set'"},
      {"parameters: {a: !range [1, 5]}", "the tag '!range'"},
      {"parameters: {!old a: 1}", "the tag '!old'"},
      {"tables: [{values: [1, x]}]", ":1:23: tables[0].values[1]: 'x' is not a number"},
      {"parameters: {a: [0,5, 1,5]}", ":1:18: parameters.a: it is unclear whether this comma"},
      {"sweep: {a: [500, 1,500]}", ":1:18: sweep.a: it is unclear whether this comma"},
      {"select: {tolerance: 1%}", "'1%' is not a number"},
      {"series:\n\tevery: 1", "indented with spaces, not tabs"},
      {"series:\n    every: 1\n  seed: 2", ":3:3: this does not line up"},
      {"name: \"open\nuntil: 5\n", "never closed"},
      {"sweep: {a: [1, 2}", "s.yaml:1:"},
      {"{\n// Why\n  \"until\": 1}", "a comment starts with #"},
      {"```yaml\nuntil: 1\n```", ":1:1: this is a Markdown code fence"},
      {"name:\u00A0a\nuntil: 1", "no-break space"},
      {R"({"name": "\ud83d\ude00", "sed": 1})", ":1:26: unknown key"},
      {"until: 1\n---\nuntil: 2", ":2:1: unexpected text after the end"},
      {"until: 1\x04\nseed: 2", ":1:9: unexpected control character"},
      {"until: 1\nname: caf\xE9", ":2:10: this is not UTF-8"},
      {std::string("\xFF\xFEu\0n", 5), "broken UTF-16"},
      {"model: gone.sim", ":1:1: cannot read '", "relative to the spec file"},
      {"model: models", "Is a directory"},
      {"parameters: &a {b: *a}", "an alias cannot be part of what it names"},
      {AliasBomb(), "aliases expand to more than"},
      {"parameters: {a: " + std::string(10'000, '['), "nest more than 24 deep"},
  };
  for (const auto& [text, message, hint] : cases) {
    SCOPED_TRACE(text.substr(0, 100));
    const absl::Status status = Load(text).status();
    EXPECT_PRED_FORMAT2(IsSubstring, message, MessageOf(status));
    const std::optional<Diagnostics> diagnostics = Diagnostics::Of(status);
    ASSERT_TRUE(diagnostics);
    EXPECT_PRED_FORMAT2(IsSubstring, hint, diagnostics->list.diagnostics(0).hint());
  }
}

TEST_F(SpecFileTest, LocatesWhatTheServerRefuses) {
  const SpecFile file =
      Load("until: 1\nscenarios:\n  - name: a\n  - parameters: {x: 1, xy: [2]}").value();
  const auto located = [&](const char* message) {
    return MessageOf(file.Locate(absl::InvalidArgumentError(message)));
  };
  EXPECT_PRED_FORMAT2(IsSubstring, "s.yaml:1:1: until: no", located("until: no"));
  EXPECT_PRED_FORMAT2(IsSubstring, "s.yaml:4:24: ", located("scenarios[1].parameters.xy[0]: no"));
  EXPECT_PRED_FORMAT2(IsSubstring, "s.yaml:4:5: ", located("scenarios[1].name: no"));
  EXPECT_EQ(located("warmup: no"), "warmup: no");
}

}  // namespace
}  // namespace manyrun::client
