// The expected texts are CPython's, but for the ".0" of whole numbers.

#include "engine/vm/values/formatting.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <tuple>

#include "engine/vm/values/format_spec.h"
#include "tests/engine/vm/values/values_fixture.h"

namespace manyrun::vm {
namespace {

using testing::HasSubstr;

TEST(FormatSpec, WritesNumbers) {
  const std::tuple<double, const char*, const char*> cases[] = {
      {1234.5678, ".2f", "1234.57"},
      {1234567.891, ",.1f", "1,234,567.9"},
      {-1234, "010,d", "-0,001,234"},
      {1234, "08,d", "0,001,234"},
      {42, "+d", "+42"},
      {42, " d", " 42"},
      {-3.5, "=8.1f", "-    3.5"},
      {7, "*^6", "**7***"},
      {7, "é<4", "7ééé"},
      {255, "#06x", "0x00ff"},
      {255, "X", "FF"},
      {-5, "b", "-101"},
      {8, "#o", "0o10"},
      {0.1234, ".1%", "12.3%"},
      {12345.678, ".2e", "1.23e+04"},
      {12345.678, "E", "1.234568E+04"},
      {1.234e-05, "g", "1.234e-05"},
      {1234567.0, "g", "1.23457e+06"},
      {2.5, ".0f", "2"},
      {2.675, ".2f", "2.67"},
      {1234.5, ".3", "1.23e+03"},
      {12.25, ".3", "12.2"},
      {100.5, ".3", "1e+02"},
      {1234567, "_", "1_234_567"},
      {-0.001, ".2f", "-0.00"},
      {INFINITY, ">6.1f", "   inf"},
      {NAN, "F", "NAN"},
      {0.5, "6", "   0.5"},
  };
  for (const auto& [number, spec, text] : cases)
    EXPECT_EQ(FormatNumber(number, spec), text) << spec;
}

TEST(FormatSpec, WritesTextByCodePoint) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"né", "5", "né   "},   {"né", ">5", "   né"},       {"né", "·^5", "·né··"},
      {"naïve", ".3", "naï"}, {"naïve", "6.2s", "na    "}, {"ab", "05", "ab000"},
      {"long", "2", "long"},
  };
  for (const auto& [given, spec, text] : cases) EXPECT_EQ(FormatText(given, spec), text) << spec;
}

TEST(FormatSpec, RefusesWhatDoesNotSuit) {
  for (const char* spec : {"s", ".f", ".2d", "5q", "<<<", ",x"}) {
    EXPECT_THAT(ErrorOf([&] { FormatNumber(1, spec); }), HasSubstr("not a format for a number"));
  }
  for (const char* spec : {"d", "+5", "=5", ","}) {
    EXPECT_THAT(ErrorOf([&] { FormatText("a", spec); }), HasSubstr("not a format for a string"));
  }
  EXPECT_THAT(ErrorOf([] { FormatNumber(1, "99999999999999"); }), HasSubstr("at most 200"));
  EXPECT_THAT(ErrorOf([] { FormatNumber(1.5, "x"); }), HasSubstr("must be whole"));
}

using FormattingTest = ValuesTest;

TEST_F(FormattingTest, WritesEachKindOfValue) {
  EXPECT_EQ(Repr(List("it's", "a\"b'", "\t\\é\x01")), R"(["it's", 'a"b\'', '\t\\é\x01'])");
  EXPECT_EQ(Repr(Tuple(Tuple(1.5), Tuple(), Value::None())), "((1.5,), (), None)");
  EXPECT_EQ(Repr(Tuple(Dict().AsValue(), Dict(kSetShape).AsValue())), "({}, set())");
  EXPECT_EQ(Repr(Object(kPoint, 1, "a", "hidden")), "Point(x=1, y='a')");
  const Value red = Object(kColor, "RED", 1);
  EXPECT_EQ(Repr(red), "<Color.RED: 1>");
  EXPECT_EQ(TextOf(FormatWith(context, red, ">10")), " Color.RED");
  EXPECT_EQ(TextOf(FormatWith(context, Object(kJob, 0, 4), "")), "job4");
}

TEST_F(FormattingTest, ElidesWhatContainsItself) {
  Cell& dict = Dict();
  const Value list = List(dict.AsValue());
  Set(dict, "list", list);
  Set(dict, "dict", dict.AsValue());
  EXPECT_EQ(Repr(list), "[{'list': [...], 'dict': {...}}]");
}

TEST_F(FormattingTest, CutsAMessageShortButNeverAString) {
  const Format format = {.pieces = {"", ""}, .specs = {""}};
  Value wide = List(0);
  for (int level = 0; level < 60; ++level) wide = List(wide, wide);
  EXPECT_LT(FormatValues(context, format, &wide).size(), 11'000U);
  EXPECT_THAT(ErrorOf([&] { Repr(wide); }), HasSubstr("longer than the limit"));

  Value deep = List();
  for (int level = 0; level < 5000; ++level) deep = List(deep);
  EXPECT_THAT(FormatValues(context, format, &deep), HasSubstr("[...]"));
  EXPECT_THAT(ErrorOf([&] { Repr(deep); }), HasSubstr("nested more than 1000 deep"));
}

TEST_F(FormattingTest, CutsShortAMessageWithManyLongValues) {
  constexpr size_t kGaps = 1000;
  const Format format = {.pieces = std::vector<std::string>(kGaps + 1),
                         .specs = std::vector<std::string>(kGaps)};
  const std::vector<Value> values(kGaps, Str(std::string(50'000, 'x')));
  EXPECT_LT(FormatValues(context, format, values.data()).size(), 30'000U);
}

}  // namespace
}  // namespace manyrun::vm
