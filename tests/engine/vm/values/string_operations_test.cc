// The expected values are CPython's.

#include "engine/vm/values/string_operations.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "engine/vm/values/characters.h"
#include "tests/engine/vm/values/values_fixture.h"

namespace manyrun::vm {
namespace {

using testing::HasSubstr;

using StringsTest = ValuesTest;
using enum StringOperations::Ends;

TEST_F(StringsTest, CountCodePoints) {
  const String& text = *Str("né€😀é").pointer<String>();
  EXPECT_EQ(TextOf(strings.Item(text, -2)), "😀");
  EXPECT_EQ(strings.Find(text, "é", 2), 4);
  EXPECT_EQ(strings.Find(text, "", 5), 5);
  EXPECT_EQ(strings.Find(text, "", 6), -1);
  EXPECT_EQ(Repr(strings.Characters("a€")), "['a', '€']");
  EXPECT_EQ(StringOperations::Ord(*Str("€").pointer<String>()), 0x20ac);
  EXPECT_EQ(TextOf(strings.Chr(0x1f600)), "😀");
  EXPECT_THAT(ErrorOf([&] { strings.Item(text, 5); }), HasSubstr("has 5 characters"));
  EXPECT_THAT(ErrorOf([&] { strings.Chr(0xd800); }), HasSubstr("a Unicode character"));
}

TEST_F(StringsTest, SplitAndJoin) {
  EXPECT_EQ(Repr(strings.Split(" a \t b\u00a0c ", Value::None(), -1)), "['a', 'b', 'c']");
  EXPECT_EQ(Repr(strings.Split(" a  b c ", Value::None(), 1)), "['a', 'b c ']");
  EXPECT_EQ(Repr(strings.Split("", Value::None(), -1)), "[]");
  EXPECT_EQ(Repr(strings.Split(",a,,b", Str(","), -1)), "['', 'a', '', 'b']");
  EXPECT_EQ(Repr(strings.Split("a::b::c", Str("::"), 1)), "['a', 'b::c']");
  EXPECT_EQ(TextOf(strings.Join("--", CellOf(List("a", "", "b")))), "a----b");
  EXPECT_EQ(ErrorOf([&] { strings.Split("a", Str(""), -1); }), "the separator is empty");
  EXPECT_THAT(ErrorOf([&] { strings.Join("", CellOf(List("a", Value::None()))); }),
              HasSubstr("one is None"));
}

TEST_F(StringsTest, SplitAcrossCollections) {
  std::string text;
  for (int i = 0; i < 20'000; ++i) text += std::to_string(i) + ",";
  const Value parts = Keep(strings.Split(text, Str(","), -1));
  EXPECT_TRUE(TextOf(strings.Join(",", CellOf(parts))) == text);
}

TEST_F(StringsTest, StripReplaceAndMatch) {
  EXPECT_EQ(TextOf(strings.Strip("\n a b ", Value::None(), kBothEnds)), "a b");
  EXPECT_EQ(TextOf(strings.Strip("é.aé.", Str(".é"), kRight)), "é.a");
  EXPECT_EQ(TextOf(strings.Replace("aaaaa", "aa", "b", -1)), "bba");
  EXPECT_EQ(TextOf(strings.Replace("aé", "", "-", -1)), "-a-é-");
  EXPECT_EQ(TextOf(strings.Replace("abc", "", "-", 2)), "-a-bc");
  EXPECT_TRUE(strings.HasAffix("ward 3", Tuple("x", "3"), kRight));
  EXPECT_FALSE(strings.HasAffix("ward 3", Str("3"), kLeft));
  EXPECT_TRUE(strings.Contains("", ""));
  EXPECT_TRUE(strings.ConsistsOf("12²", IsDigit));
  EXPECT_FALSE(strings.ConsistsOf("", IsDigit));
}

TEST_F(StringsTest, ChangeCase) {
  EXPECT_EQ(TextOf(strings.Upper("straße é")), "STRASSE É");
  EXPECT_EQ(TextOf(strings.Lower("ΟΔΟΣ ΣΑ")), "οδος σα");
}

TEST_F(StringsTest, ReadNumbers) {
  EXPECT_EQ(strings.ParseFloat(" -1_000.5e-1\n"), -100.05);
  EXPECT_EQ(strings.ParseFloat("+Infinity"), INFINITY);
  EXPECT_TRUE(std::isnan(strings.ParseFloat("nan")));
  EXPECT_EQ(strings.ParseInt("+007"), 7);
  for (const char* text : {"", ".", "1e", "0x10", "1__0", "_1", "+-1", "1 2", "nan(1)"}) {
    EXPECT_THAT(ErrorOf([&] { strings.ParseFloat(text); }), HasSubstr("is not a number")) << text;
  }
  EXPECT_THAT(ErrorOf([&] { strings.ParseInt("1.0"); }), HasSubstr("is not a whole number"));
}

TEST_F(StringsTest, StopAtTheLimit) {
  const std::string_view longest = TextOf(Keep(strings.Repeat("ab", kMaxStringBytes / 2.0)));
  EXPECT_EQ(longest.size(), kMaxStringBytes);
  const auto is_too_long = HasSubstr("longer than the limit of 1000000 bytes");
  EXPECT_THAT(ErrorOf([&] { strings.Concatenate(longest, "a"); }), is_too_long);
  EXPECT_THAT(ErrorOf([&] { strings.Repeat("a", 1e300); }), is_too_long);
  EXPECT_THAT(ErrorOf([&] { strings.Replace(longest, "a", longest, -1); }), is_too_long);
  EXPECT_THAT(ErrorOf([&] { strings.Join(longest, CellOf(List("", "", ""))); }), is_too_long);
}

}  // namespace
}  // namespace manyrun::vm
