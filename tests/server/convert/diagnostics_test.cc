#include "server/convert/diagnostics.h"

#include <gtest/gtest.h>

namespace manyrun::server {
namespace {

v1::ExperimentSpec SpecWithModules() {
  v1::ExperimentSpec spec;
  spec.set_model("model 1\nmodel 2\n");
  spec.add_modules()->set_name("wards");
  spec.mutable_modules(0)->set_text("wards 1\nwards 2\n");
  spec.add_modules()->set_file_name("lib/staff.py");
  spec.mutable_modules(1)->set_text("staff 1");
  return spec;
}

TEST(DiagnosticsTest, EachPlaceHasItsOwnFileAndLine) {
  const Diagnostic error{.span = {2, 3, 4, 1},
                         .message = "clash",
                         .calls = {{"f", {1, 1, 1, 2}}, {"", {2, 1, 1, 0}, 980}},
                         .related = {{{1, 1, 5, 2}, "a string"}, {{2, 1, 5, 0}, "a number"}}};
  const v1::Diagnostic proto = DiagnosticToProto(error, SpecWithModules());
  EXPECT_EQ(proto.span().file(), "wards.sim");
  EXPECT_EQ(proto.source_line(), "wards 2");
  EXPECT_EQ(proto.calls(0).span().file(), "lib/staff.py");
  EXPECT_EQ(proto.calls(1).span().file(), "");
  EXPECT_EQ(proto.calls(1).omitted_calls(), 980);
  EXPECT_EQ(proto.related(0).source_line(), "staff 1");
  EXPECT_EQ(proto.related(1).source_line(), "model 2");
  EXPECT_EQ(proto.related(1).message(), "a number");
  // A worker's failure makes this round trip.
  EXPECT_EQ(DiagnosticToProto(DiagnosticFromProto(proto), SpecWithModules()).SerializeAsString(),
            proto.SerializeAsString());
}

TEST(DiagnosticsTest, AnErrorInAPartMovesToItsCaller) {
  const SourceSpan in_part = {1, 1, 1, 3};  // The parts' files follow the spec's two.
  Diagnostic error{.span = in_part, .calls = {{"inner", in_part}}};
  EXPECT_TRUE(
      DiagnosticToProto(error, SpecWithModules()).span().file().starts_with("manyrun/parts/"));

  error.calls.push_back({"f", {2, 1, 1, 1}});
  const v1::Diagnostic proto = DiagnosticToProto(error, SpecWithModules());
  EXPECT_EQ(proto.source_line(), "wards 2");
  ASSERT_EQ(proto.calls_size(), 1);
  EXPECT_EQ(proto.calls(0).function(), "f");
}

TEST(DiagnosticsTest, AnUnknownFileQuotesNoLine) {
  for (const int file : {-1, 1000}) {
    const v1::Diagnostic proto = DiagnosticToProto({.span = {1, 1, 1, file}}, SpecWithModules());
    EXPECT_FALSE(proto.has_span());
    EXPECT_EQ(proto.source_line(), "");
  }
}

}  // namespace
}  // namespace manyrun::server
