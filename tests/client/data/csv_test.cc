// CSV files as spreadsheets save them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "client/input/file_diagnostics.h"
#include "client/input/source.h"
#include "common/csv/csv_number.h"
#include "common/csv/csv_table.h"

namespace manyrun::client {
namespace {

using Numbers = std::vector<double>;
using testing::HasSubstr;

absl::StatusOr<Numbers> Read(const std::string& text,
                             const std::vector<std::string>& names = {"rate"}, char mark = 0) {
  return ReadColumns(Source{"a.csv", text}.AsCsv(), names, {.decimal_mark = mark});
}

void ExpectNumbers(const absl::StatusOr<Numbers>& numbers, const Numbers& expected) {
  ASSERT_TRUE(numbers.ok()) << numbers.status().message();
  EXPECT_EQ(*numbers, expected);
}

TEST(CellTest, ReadsNumbersAsSpreadsheetsShowThem) {
  const struct {
    const char* text;
    char mark;
    double number;
  } cases[] = {
      {"1234.5", '.', 1234.5},
      {"1,234,567.5", '.', 1234567.5},
      {"1.234,5", ',', 1234.5},
      {"1\u202F234,5", ',', 1234.5},
      {"1 234", '.', 1234},
      {"1'234.5", '.', 1234.5},
      {"1,5E+03", ',', 1500},
      {"\u22120,5", ',', -0.5},
      {"+.5", '.', 0.5},
      {"007", '.', 7},
      {"0.7%", '.', 0.007},
      {"12,5\u00A0%", ',', 0.125},
      {"-inf", '.', -std::numeric_limits<double>::infinity()},
  };
  for (const auto& [text, mark, number] : cases) EXPECT_EQ(ParseCell(text, mark), number) << text;
}

TEST(CellTest, RefusesTheRest) {
  for (const char* text :
       {"",        "-",     "%",     "NaN",        "n/a",        "#DIV/0!",     "FALSE",
        "$5",      "5 min", "08:30", "01.02.2024", "2024-02-01", "1.2.3",       "--5",
        "+-5",     "0x10",  "1e999", "(5)",        "12 34",      "1 234,567.5", "1234.567,5",
        "0.123,5", "5%%",   "1e",    "1,200.5e3"}) {
    EXPECT_EQ(ParseCell(text, '.'), std::nullopt) << text;
    EXPECT_EQ(ParseCell(text, ','), std::nullopt) << text;
  }
}

TEST(CsvTest, EveryWayOfSavingGivesTheSameNumbers) {
  for (const char* text : {
           "hour,rate\n1,2.5\n2,1200\n",
           "hour,rate\n1,2.5\n2,1200",
           "hour;rate\n1;2,5\n2;1200\n",
           "hour;rate\n1;2.5\n2;1200\n",
           "hour;rate\n1;2,50\n2;1.200,00\n",
           "hour\trate\n\t2,5\n2\t1200\n",
           "hour|rate\n1|2.5\n2|1200\n",
           "\"hour\";\"rate\"\n\"1\";\"2,5\"\n\"2\";\"1200\"\n",
           "hour,rate\n1,2.50\n2,\"1,200.00\"\n",
           "hour,rate\n1,\"2,5\"\n2,1200\n",
           " Hour , RATE\u00A0\n 1 , \" 2.5 \" \n2,\u00A01200\n",
           "\n\nhour,rate\n\n1,2.5\n,\n \n\"\",\"\"\n2,1200\n,\n\n",
           "Arrivals, by hour; 2024\n\nhour,rate\n1,2.5\n2,1200\n",
           "Rate,,\nExported,2024,\n,,\n,hour,rate\n,1,2.5\n,2,1200\n",
           "sep=;\nhour;rate\n1;2,5\n2;1200\n",
           "hour,rate\n1,2.5,\n2,1200,\n",
           "note,rate,caf\xE9\n\"a, \"\"b\"\"\nc\",2.5,th\xE9\n,1200\n",
           "Rate,rate\n9,2.5\n9,1200\n",
           "rate\n2.5\n1200\n",
           "Rate\n\nrate\n2,5\n1200\n",
           "what,rate\nmean,2.5\nmost,1200\n",
       }) {
    SCOPED_TRACE(text);
    ExpectNumbers(Read(text), {2.5, 1200});
  }
}

TEST(CsvTest, ColumnsComeRowByRowInTheOrderAsked) {
  ExpectNumbers(Read("from,a,b\na,10%,90%\nb,1,0\n", {"b", "a"}), {0.9, 0.1, 0, 1});
  ExpectNumbers(Read("from,1,2\n1,0,2\n2,3,4\n", {"1", "2"}), {0, 2, 3, 4});
  ExpectNumbers(Read("x,\"DURÉE\n(min)\"\n1,2\n", {"dure\u0301e (min)"}), {2});
}

TEST(CsvTest, ThreeDigitsAfterAMarkAreReadAsTheFileShows) {
  ExpectNumbers(Read("hour,rate\n1,1.250\n"), {1.25});
  ExpectNumbers(Read("rate\n1.250\n"), {1.25});
  ExpectNumbers(Read("hour;rate\n1;1,250\n"), {1.25});
  ExpectNumbers(Read("hour;rate\n1;1.250\n2;0.250\n"), {1.25, 0.25});
  ExpectNumbers(Read("hour\trate\n0,5\t1,250\n"), {1.25});
  ExpectNumbers(Read("hour;rate\n1;1.250\n2;1.250.000\n3;1,250\n"), {1250, 1250000, 1.25});
  ExpectNumbers(Read("hour,rate\n1,\"1,250\"\n", {"rate"}, '.'), {1250});
  ExpectNumbers(Read("hour,rate\n1,\"1,250\"\n", {"rate"}, ','), {1.25});
  EXPECT_THAT(std::string(Read("rate\n1.5\n", {"rate"}, ',').status().message()),
              HasSubstr("row 2, column 'rate': '1.5' is not a number with decimal"));
}

TEST(CsvTest, FractionsOfThreeDigitsAreReadWhereTheFileShowsThem) {
  const std::pair<const char*, Numbers> cases[] = {
      {"rate\n0.125\n1.250\n2.5\n", {0.125, 1.25, 2.5}},
      {"rate\n1.200\n950\n2.5\n", {1.2, 950, 2.5}},
      {"rate\n1.200\n950.000\n1234.500\n", {1.2, 950, 1234.5}},
      {"rate\n1.234\n12.500\ninf\n", {1.234, 12.5, std::numeric_limits<double>::infinity()}},
      {"rate\n1.200E+03\n950\n", {1200, 950}},
      {"hour,rate\n8,1.200\n9,950.000\n", {1.2, 950}},
      {"hour,rate\n8,1.125\n9,950\n", {1.125, 950}},
      {"hour,rate\n8,1.250\n9,3\n", {1.25, 3}},
      {"hour\trate\n0.5\t1.125\n1\t2\n", {1.125, 2}},
      {"hour;rate\n0,5;1,125\n1;2\n", {1.125, 2}},
      {"hour;rate\n8;1,125\n9;2,500\n", {1.125, 2.5}},
      {"hour;rate\n8;1.200\n9;950\n10;1.000.000\n", {1200, 950, 1e6}},
  };
  for (const auto& [text, numbers] : cases) {
    SCOPED_TRACE(text);
    ExpectNumbers(Read(text), numbers);
  }
  // Whole numbers in one column say nothing about another.
  ExpectNumbers(Read("n\trate\n950\t1.125\n", {"n", "rate"}), {950, 1.125});
}

TEST(CsvTest, WhatMayBeThousandsNeedsTheDecimalMark) {
  const struct {
    const char* text;
    char mark;
    Numbers numbers;
  } cases[] = {
      {"rate\n1.200\n950\n", ',', {1200, 950}},
      {"rate\n950\n1.234\n", '.', {950, 1.234}},
      {"rate\n-1.234\n0\n", ',', {-1234, 0}},
      {"rate\n1.200\n2.500\n", ',', {1200, 2500}},
      {"hour\trate\n8\t12.345\n9\t7\n", ',', {12345, 7}},
      {"hour|rate\n8|1.234\n9|950\n", ',', {1234, 950}},
      {"hour;rate\n8;1,234\n9;950\n", '.', {1234, 950}},
      {"hour;rate\n8.30;1.234\n9.00;950\n", ',', {1234, 950}},
      {"hour\trate\n8.30\t1.200\n9.00\t950\n", ',', {1200, 950}},
      {"hour,rate\n8,1.200\n9,950\n", ',', {1200, 950}},
  };
  for (const auto& [text, mark, numbers] : cases) {
    SCOPED_TRACE(text);
    EXPECT_THAT(std::string(Read(text).status().message()), HasSubstr("is ambiguous"));
    ExpectNumbers(Read(text, {"rate"}, mark), numbers);
  }
}

TEST(CsvTest, BlankLinesThatHideNoValueAreSkipped) {
  for (const char* text : {"\n\nrate\n4\n6\n\n\n", "rate\n\n4\n\n6\n\n", "x,rate\n1,4\n\n2,6\n"}) {
    SCOPED_TRACE(text);
    ExpectNumbers(Read(text), {4, 6});
  }
}

TEST(CsvTest, NamesTheCauseAndThePlace) {
  const struct {
    std::string text, message, hint;
  } cases[] = {
      {"", "a.csv: the file is empty"},
      {"hour,rate\n", "no rows under 'rate'"},
      {"PK\3\4", "a workbook"},
      {"Title\n\nhour,rates\n1,2\n", "a.csv:3:1: there is no column 'rate'", "mean 'rates'?"},
      {"a;b\n1;2\n", "no column 'rate'", "the columns are 'a', 'b'"},
      {"1,2\n3,4\n", "no column 'rate'", "add a first row"},
      {"r\xE2te\n1\n", "no column 'rate'", "UTF-8"},
      {"rate,x,rate\n1,2,3\n", "a.csv:1:8: two columns are named 'rate'"},
      {"x,rate\n\"a\nb\",1\n\né,n/a\n", "a.csv:5:3: row 4, column 'rate': 'n/a' is not a number"},
      {"x,rate\n1,\xE9\n", R"('\xe9' is not a number)"},
      {"x,rate\n1,08:30\n", "row 2", "minutes from the start"},
      {"x,rate\n1,\n2,3\n", "a.csv:2:3: row 2, column 'rate': the cell is empty"},
      {"x,rate\n1,2\n3\n", "row 3, column 'rate': the cell is empty"},
      {"rate\n1\n\"\"\n2\n", "row 3, column 'rate': the cell is empty"},
      {"rate\n1\n\n2\n", "a.csv:3:1: row 3 is blank, so a value of 'rate'", "delete the line"},
      {"rate\n\n1\n2\n", "a.csv:2:1: row 2 is blank"},
      {"rate,\n1,\n2,\n ,\n3,\n", "a.csv:4:1: row 4 is blank"},
      {"x,rate\n1,2\nx,rate\n3,4\n", "row 3, column 'rate': 'rate' is not a number"},
      {"x,rate\n1,2\n" + std::string(100'001, ','), "row 3 has over 100000 cells"},
      {"x,rate\n1,2,5\n", "row 2 has 3 cells, but the header in row 1 has 2"},
      {"x,rate,note\n1,2,\n1,2,5,\n", "row 3 has 4 cells"},
      {"x,rate\n1,2\n2,3\nTotal:,5\n\n", "a.csv:4:1: row 4 is labelled 'Total:'", "rows: 2-3;"},
      {"rate,x\n1,\"big\" one\n2,\"y\"\n", "a.csv:2:3: row 2, column 2: a quotation mark"},
      {"rate,x\n1,\"open\n2,y\n", "a.csv:2:3: row 2, column 2: a quotation mark"},
      {"A \"title\"\nrate\n1\n", "row 1, column 1: a quotation mark"},
      {"x;rate\n1;7\n2;1.250\n", "row 3, column 'rate': '1.250' is ambiguous", "decimal:"},
      {"x,rate\n1,\"1,250\"\n", "it could be 1250 or 1.25"},
      {"rate\n1,250\n", "'1,250' is ambiguous"},
      {"x;rate\n1;2,5\n2;1.250\n", "'1.250' is ambiguous"},
      {"x\trate\n0,5\t1.250\n", "'1.250' is ambiguous"},
      {"x;rate\n1;2,5\n2;3.5\n", "row 3, column 'rate': '3.5' has another decimal mark than '2,5'"},
  };
  for (const auto& [text, message, hint] : cases) {
    SCOPED_TRACE(text.substr(0, 100));
    const absl::Status status = Read(text).status();
    EXPECT_THAT(std::string(status.message()), HasSubstr(message));
    const std::optional<Diagnostics> diagnostics = Diagnostics::Of(status);
    ASSERT_TRUE(diagnostics);
    EXPECT_THAT(diagnostics->list.diagnostics(0).hint(), HasSubstr(hint));
  }
}

// Thousandths below a million, in a random locale, are read exactly or refused as ambiguous.
TEST(CsvTest, NoLocaleIsMisread) {
  const struct {
    std::string delimiter, decimal, group;
  } locales[] = {{",", ".", ""},  {",", ".", ","},  {",", ",", ""},  {";", ",", ""},
                 {";", ",", "."}, {";", ",", " "},  {";", ".", "'"}, {";", ".", ""},
                 {"\t", ".", ""}, {"\t", ".", ","}, {"\t", ",", ""}};
  std::mt19937 random(1);
  int read = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const auto& [delimiter, decimal, group] = locales[random() % std::size(locales)];
    std::string text = "x" + delimiter + "rate\n";
    Numbers expected;
    for (int rows = 1 + random() % 4; rows > 0; --rows) {
      const int whole = random() % (random() % 2 ? 1000 : 1'000'000);
      const std::string fraction = std::to_string(1000 + random() % 1000).substr(1, random() % 4);
      std::string cell = std::to_string(whole);
      expected.push_back(std::stod(cell + "." + fraction));
      if (cell.size() > 3) cell.insert(cell.size() - 3, group);
      if (!fraction.empty()) cell += decimal + fraction;
      text += "a" + delimiter + '"' + cell + "\"\n";
    }
    SCOPED_TRACE(text);
    const absl::StatusOr<Numbers> numbers = Read(text);
    if (numbers.ok()) {
      EXPECT_EQ(*numbers, expected);
      ++read;
    } else {
      EXPECT_THAT(std::string(numbers.status().message()), HasSubstr("is ambiguous"));
    }
    ExpectNumbers(Read(text, {"rate"}, decimal[0]), expected);
  }
  EXPECT_GT(read, 1500);
}

TEST(CsvTest, AnyDamageGivesNumbersOrADiagnostic) {
  const std::string alphabet("\",;\t\n .-%1e\xE9\0", 13);
  std::mt19937 random(2);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = "Title\nx,rate\n\"a\",1.5\nb,\"2,000.5\"\n";
    for (int edits = 1 + random() % 3; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 2, 1, alphabet[random() % alphabet.size()]);
    }
    const absl::StatusOr<Numbers> numbers = Read(text);
    EXPECT_TRUE(numbers.ok() ? !numbers->empty() : Diagnostics::Of(numbers.status()).has_value())
        << text;
  }
}

}  // namespace
}  // namespace manyrun::client
