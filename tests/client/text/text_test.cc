// Escaping and measuring text, and numbers to and from text.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "client/text/display_text.h"
#include "client/text/number_format.h"
#include "client/text/scalar_parsing.h"
#include "common/text/did_you_mean.h"

namespace manyrun::client {
namespace {

TEST(TextTest, SpellsOutWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("é 医 \\"), "é 医 \\");
  EXPECT_EQ(Printable("\x1b[2J\r\n\t\x7f"), "\\x1b[2J\\x0d\\n\\t\\x7f");
  EXPECT_EQ(Printable("\xC2\x9B\xFF"), "\\xc2\\x9b\\xff");
  EXPECT_EQ(Printable(std::string{'\xE2', '\x80', '\xAE'}), "\\xe2\\x80\\xae");
}

TEST(TextTest, MeasuresInColumns) {
  EXPECT_EQ(Width("e\xCC\x81医a"), 4);
  EXPECT_EQ(Head("医者", 3), "医");
  EXPECT_EQ(Tail("医者", 3), "者");
  EXPECT_EQ(Abridge("station[12].mean", 10), "stat….mean");
  EXPECT_EQ(Wrap("a bc defghi j", 4), (std::vector<std::string>{"a bc", "defghi", "j"}));
}

TEST(TextTest, QuotesForTheShell) {
  EXPECT_EQ(ShellQuote("doctors=4,5"), "doctors=4,5");
  EXPECT_EQ(ShellQuote(""), "''");
  EXPECT_EQ(ShellQuote("it's $HOME"), R"('it'\''s $HOME')");
  EXPECT_EQ(ShellQuote("a\n'\\"), R"($'a\n\'\\')");
}

TEST(NumbersTest, ExactDigitsReadBack) {
  EXPECT_EQ(Exact(0.1), "0.1");
  EXPECT_EQ(Exact(1e6), "1000000");
  EXPECT_EQ(Exact(1e14), "100000000000000");
  EXPECT_EQ(Exact(0.1 + 0.2), "0.30000000000000004");
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const double value = i % 2 == 0 ? std::bit_cast<double>(random()) : random() >> i % 64;
    if (std::isnan(value)) continue;
    ASSERT_EQ(std::strtod(Exact(value).c_str(), nullptr), value);
  }
}

TEST(NumbersTest, RoundsToWhatTheUncertaintySupports) {
  const struct {
    double value, uncertainty;
    const char* text;
  } cases[] = {
      {33.165, 1.446, "33.2"},
      {0.77912, 0.026, "0.779"},
      {0.77912, 0.0999, "0.78"},
      {123456, 2345, "123500"},
      {-0.001, 0.5, "0.00"},
      {1e9 + 0.0012, 1e-3, "1000000000.0012"},
      {5, 0, "5"},
      {2.5, 0, "2.5"},
      {1.0 / 3, 0, "0.333333"},
      {0.1 + 0.2, 1e-17, "0.3"},
      {1.234e-9, 2e-11, "1.234e-09"},
      {1.234e20, 2e19, "1.23e+20"},
  };
  for (const auto& [value, uncertainty, text] : cases) {
    EXPECT_EQ(Rounded(value, DecimalsFor(value, uncertainty)), text);
  }
}

TEST(ScalarsTest, ReadsNumbersAsPeopleTypeThem) {
  const std::pair<const char*, double> numbers[] = {
      {"0", 0},
      {"+5", 5},
      {"-.5", -0.5},
      {"5.", 5},
      {"1E-3", 0.001},
      {"1_000.5", 1000.5},
      {"-.inf", -std::numeric_limits<double>::infinity()}};
  for (const auto& [text, value] : numbers) {
    EXPECT_EQ(ParseNumber(text).value_or(99), value) << text;
  }
  for (const char* text :
       {"", "-", "+-1", "1_", "_1", "1__0", "0x10", "010", "nan", "1e999", "5 h", "1e"}) {
    EXPECT_FALSE(ParseNumber(text).ok()) << text;
  }
}

TEST(ScalarsTest, ReadsCountsExactlyOrNotAtAll) {
  constexpr uint64_t kMost = std::numeric_limits<uint64_t>::max();
  EXPECT_EQ(ParseCount("9007199254740993", kMost).value(), 9007199254740993U);
  EXPECT_EQ(ParseCount("1e18", kMost).value(), 1'000'000'000'000'000'000U);
  for (const char* text : {"9007199254740993.0", "18446744073709551616", "inf"}) {
    EXPECT_FALSE(ParseCount(text, kMost).ok()) << text;
  }
}

TEST(DidYouMeanTest, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> known = {"run", "check", "trace", "serve", "replications"};
  EXPECT_EQ(DidYouMean("rnu", known), "did you mean 'run'?");
  EXPECT_EQ(DidYouMean("Server", known), "did you mean 'serve'?");
  EXPECT_EQ(DidYouMean("reps", known), "did you mean 'replications'?");
  EXPECT_EQ(DidYouMean("submit", known), "");
}

}  // namespace
}  // namespace manyrun::client
