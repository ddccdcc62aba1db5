// The flags that override a spec file.

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "client/cli/command_line.h"
#include "client/cli/flags/spec_flags.h"
#include "tests/client/spec/spec_fixture.h"

namespace manyrun::client {
namespace {

using testing::IsSubstring;

class FlagsTest : public SpecFileTest {
 protected:
  // The spec in `yaml`, with the flags applied.
  absl::StatusOr<v1::ExperimentSpec> WithFlags(const std::string& yaml,
                                               std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"run", "s.yaml"});
    const absl::StatusOr<CommandLine> line = ParseCommandLine(flags);
    if (!line.ok()) return line.status();
    SpecFile file = Load(yaml).value();
    absl::Status status = ApplyOverrides(line->options.overrides, file);
    if (!status.ok()) return status;
    return file.spec;
  }
};

TEST_F(FlagsTest, FlagsOverrideTheFile) {
  const struct {
    std::string yaml;
    std::vector<std::string> flags;
    std::string expected;
  } cases[] = {
      {"until: 1",
       {"--until", "2", "--until=3", "--warmup", "1e0", "--antithetic", "--series", "5"},
       "until: 3 warmup { number_value: 1 } antithetic: true series { every: 5 }"},
      {"seed: 1", {"--confidence", "99.9%", "--seed", "0"}, "seed: 0 confidence: 0.999"},
      {"precision: {metrics: [a], relative: 1}", {"-n", "5"}, "replications: 5"},
      {"seed: 1",
       {"--precision", "l[a,b=c].mean, =x\\,y=2"},
       "seed: 1 precision { metrics: ['l[a,b=c].mean', '=x,y'] absolute: 2 }"},
      {"select: {minimize: a, tolerance: 1}", {"-n5"}, "replications: 5"},
      {"replications: 5",
       {"--precision", "a,b=1%", "--precision", "c[1]=1%", "--max-replications", "9"},
       "precision { metrics: ['a', 'b', 'c[1]'] relative: 0.01 max_replications: 9 }"},
      {"precision: {metrics: [a], relative: 1, max_replications: 9}",
       {"--precision", "b=0.5"},
       "precision { metrics: 'b' absolute: 0.5 max_replications: 9 }"},
      {"select: {minimize: a, tolerance: 1}",
       {"--max-replications", "9", "--maximize", "b"},
       "select { maximize: 'b' tolerance: 1 max_replications: 9 }"},
      {"scenarios: [{name: s, parameters: {x: 1}}]\nsweep: {x: [2]}\nsample: {points: 3, ranges: "
       "{x: [0, 1]}}",
       {"--set", "x=7"},
       "scenarios { name: 's' } parameters { key: 'x' value { number_value: 7 } } "
       "overridden [{ parameter: 'x' scenario: 's' value: 1 }, { parameter: 'x' sweep: true }, "
       "{ parameter: 'x' sample: true }]"},
      {"seed: 1",
       {"--set", "x = [1,2]"},
       "seed: 1 parameters { key: 'x' value { list_value { values [{ number_value: 1 }, { "
       "number_value: 2 }] } } }"},
      {"parameters: {x: 1}",
       {"--sweep", "x=-1,inf"},
       "sweep { key: 'x' value { list_value { values [{ number_value: -1 }, { number_value: inf }] "
       "} } }"},
      {"seed: 1",
       {"--sweep", "x=4:8:0.5"},
       "seed: 1 sweep { key: 'x' value { struct_value { fields [{ key: 'from' value { "
       "number_value: 4 } }, "
       "{ key: 'to' value { number_value: 8 } }, { key: 'step' value { number_value: 0.5 } }] } } "
       "}"},
      {"sample: {points: 3, ranges: {x: [0, 1]}}",
       {"--sample", "x=2:4"},
       "sample { points: 3 ranges { key: 'x' value { list_value { values [{ number_value: 2 }, { "
       "number_value: 4 }] } } } }"},
  };
  for (const auto& [yaml, flags, expected] : cases) {
    const absl::StatusOr<v1::ExperimentSpec> spec = WithFlags(yaml, flags);
    ASSERT_TRUE(spec.ok()) << MessageOf(spec.status());
    ExpectSpec(*spec, expected);
  }
}

TEST_F(FlagsTest, RefusesBadFlags) {
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{"--untl", "5"}, "unknown flag '--untl'; did you mean '--until'?"},
      {{"other.sim"}, "unexpected argument 'other.sim'"},
      {{"--until"}, "--until needs a value"},
      {{"--until", "x"}, "--until x: 'x' is not a number"},
      {{"--format", "xml"}, "expected table|json|csv|series-csv, not 'xml'"},
      {{"--threads", "0"}, "--threads: must be 1 or more"},
      {{"--set", "x"}, "--set x: expected NAME=VALUE"},
      {{"--set", "x=[1,"}, "--set 'x=[1,': expected ',' or ']'"},
      {{"--set", "\xFF=1"}, "not UTF-8"},
      {{"--sweep", "x=1,,2"}, "a value is missing"},
      {{"--sweep", "x=1:2:3:4"}, "FROM:TO:STEP"},
      {{"--sample", "x=1"}, "expected NAME=LOW:HIGH"},
      {{"--set", "x=1", "--sweep", "x=1,2"}, "--sweep x=1,2 contradicts --set x=1"},
      {{"--precision", "a=1%", "-n", "5"}, "--precision a=1% contradicts -n 5"},
      {{"--precision", "a=1%", "--precision", "b=2%"}, "the same target"},
      {{"--minimize", "a"}, "--minimize a needs --tolerance"},
      {{"--sample", "x=1:2"}, "needs --points"},
      {{"--tolerance", "1"}, "needs --minimize or --maximize"},
  };
  for (const auto& [flags, message] : cases) {
    EXPECT_PRED_FORMAT2(IsSubstring, message, MessageOf(WithFlags("seed: 1", flags).status()));
  }
}

}  // namespace
}  // namespace manyrun::client
