// Rows that are totals, rows that only look like them, and saying which rows are meant.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "client/input/file_diagnostics.h"
#include "client/spec/csv_reference.h"
#include "common/csv/csv_table.h"

namespace manyrun::client {
namespace {

using Values = std::vector<double>;

// Reads `text` as {csv: a.csv, KEYS} would.
absl::StatusOr<Values> ReadWith(const std::string& text, const std::string& keys = "column: n") {
  const absl::StatusOr<CsvReference> reference =
      CsvReference::FromText("{csv: a.csv, " + keys + "}");
  if (!reference.ok()) return reference.status();
  return ReadColumns(Source{"a.csv", text}.AsCsv(), reference->names, reference->options);
}

std::string ComplaintOf(const absl::StatusOr<Values>& values) {
  const std::optional<Diagnostics> diagnostics = Diagnostics::Of(values.status());
  return std::string(values.status().message()) +
         (diagnostics ? "; " + diagnostics->list.diagnostics(0).hint() : "");
}

TEST(TotalsTest, AreRefusedWithTheRowsThatAreData) {
  const struct {
    std::string text, rows;
    Values data;
  } cases[] = {
      // By the word alone.
      {"x,n\nNorth,4\nSouth,6\nTotal,99\n", "2-3", {4, 6}},
      {"x,n\nGRAND TOTAL:,99\nNorth,4\nSouth,6\n", "3-4", {4, 6}},
      {"x,n\nA,4\nSub-total,99\nB,6\n", "[2, 4]", {4, 6}},
      {"x,n\nA,4\nB,6\nAverage,99\n", "2-3", {4, 6}},
      {"x,y,n\nA,m,4\nA,Total,99\nB,m,6\n", "[2, 4]", {4, 6}},
      // By a word, and a label unlike the others.
      {"x,n\n8,4\n9,6\nTotal calls,99\n", "2-3", {4, 6}},
      {"x,n\nAll,99\n08:00,4\n09:00,6\n", "3-4", {4, 6}},
      {",x,n\n0,8,4\n1,9,6\n2,Total,99\n", "2-3", {4, 6}},
      // By a word, and the arithmetic.
      {"x,n\nNorth,4\nSouth,6\nAll,10\n", "2-3", {4, 6}},
      {"x,n\nAll sites,10\nNorth,4\nSouth,6\n", "3-4", {4, 6}},
      {"x,n,calls\nMon,4,100\nTue,6,300\nTotal calls,5.5,400\n", "2-3", {4, 6}},
      {"x,n\nMo,4\nDi,6\nWochensumme,10\n", "2-3", {4, 6}},
      {"x,y,n\n1,North,4\n2,South,6\n3,Total,10\n", "2-3", {4, 6}},
      {"x,n\nA,4\nB,6\nEast total,10\nC,1\nD,2\nWest total,3\n", "[2-3, 5-6]", {4, 6, 1, 2}},
      // By a label unlike the others, and the arithmetic.
      {"x,n\n8,4\n9,6\n,10\n", "2-3", {4, 6}},
      {"n,x\n4,North\n6,South\n10\n", "2-3", {4, 6}},
      {"x,n\n,10\n8,4\n9,6\n", "3-4", {4, 6}},
      {"x,n\n8,4\n9,6\nCyfanswm,10\n", "2-3", {4, 6}},
      {"x,calls,n\n8,100,4\n9,300,6\n,400,5.5\n", "2-3", {4, 6}},
      {"x,n\nQ1,4\nQ2,6\n2024,10\n", "2-3", {4, 6}},
      {"x,n\n8,4\n9,6\n,10\n13,5\n14,2\n", "[2-3, 5-6]", {4, 6, 5, 2}},
      {"x,n\n8,4\n9,6\n,10\n13,5\n14,2\n,7\n,17\n", "[2-3, 5-6]", {4, 6, 5, 2}},
      {"x,n\nMon,10\n8,4\n9,6\nTue,7\n8,5\n9,2\n", "[3-4, 6-7]", {4, 6, 5, 2}},
      {"x,y,n\nMon,8,4\nMon,9,6\nMon,,10\nTue,8,5\n", "[2-3, 5]", {4, 6, 5}},
      {"x,y,n\nMon,8,4\n,9,6\n,,10\nTue,8,5\n,9,2\n", "[2-3, 5-6]", {4, 6, 5, 2}},
      {"x,n\n8,33.3\n9,33.3\n10,33.3\n,100.0\n", "2-4", {33.3, 33.3, 33.3}},
      {"x,n\n8,4\n9,6\n10,7\n,5.67\n", "2-4", {4, 6, 7}},
      {"x;n\n8;1.000,5\n9;1.200\n;2.200,5\n", "2-3", {1000.5, 1200}},
  };
  for (const auto& [text, rows, data] : cases) {
    SCOPED_TRACE(text);
    EXPECT_THAT(ComplaintOf(ReadWith(text)), testing::HasSubstr("as in rows: " + rows + ";"));
    EXPECT_EQ(ReadWith(text, "column: n, rows: " + rows).value_or(Values()), data);
  }
}

TEST(TotalsTest, AreKnownInManyLanguages) {
  for (const std::string label :
       {"Gesamtergebnis", "Total général", "Sous-total", "Totale complessivo", "Eindtotaal",
        "YHTEENSÄ", "Suma końcowa", "Genel Toplam", "Общий итог", "Σύνολο", "総計", "합계"}) {
    EXPECT_THAT(ComplaintOf(ReadWith("x,n\nA,4\n" + label + ",99\nB,6\n")),
                testing::HasSubstr("row 3 is labelled '" + label + "'"));
  }
}

TEST(TotalsTest, NeedNotAddUpInEveryColumn) {
  EXPECT_THAT(ComplaintOf(ReadWith("x,n,t\n8,1,2\n9,3,6\n,4,5\n", "columns: [n, t]")),
              testing::HasSubstr("a.csv:4:1: row 4 has no label and holds the sum"));
}

TEST(TotalsTest, WithNoLabelsMustAddUpInEveryColumn) {
  const std::string rows = "n,t\n1,2\n3,6\n5,1\n2,2\n";
  EXPECT_THAT(ComplaintOf(ReadWith(rows + "11,11\n", "columns: [n, t]")),
              testing::HasSubstr("row 6 has no label"));
  EXPECT_TRUE(ReadWith(rows + "11,3\n", "columns: [n, t]").ok());
}

TEST(TotalsTest, DataThatOnlyLooksLikeThemIsRead) {
  const std::pair<const char*, Values> cases[] = {
      {"n\n4\n6\n10\n", {4, 6, 10}},
      {"n\n1\n2\n3\n4\n10\n", {1, 2, 3, 4, 10}},
      {"x,n\n1,4\n2,6\n3,10\n", {4, 6, 10}},
      {"x,n\n0-9,4\n10-19,6\n20+,10\n", {4, 6, 10}},
      {"x,n\nSpring,4\nWinter,6\nSummer,10\n", {4, 6, 10}},
      {"x,n\nLitho,4\nEtch,6\nCMP2,10\n", {4, 6, 10}},
      {"x,n\nWeek 1,4\nWeek 2,6\nWeek 3,10\n", {4, 6, 10}},
      {"x,n\nTotal 2021,4\nTotal 2022,6\nTotal 2023,10\n", {4, 6, 10}},
      {"x,y,n\nTotal,8,4\nTotal,9,6\nTotal,10,10\n", {4, 6, 10}},
      {"x,y,n\n8,20,4\n9,21,6\n10,,10\n", {4, 6, 10}},
      {"x,n,note\n8,4,\n9,6,\n10,10,all fine\n", {4, 6, 10}},
      {"x,n\nMon,4\n,6\n,10\n", {4, 6, 10}},
      {"x,n\n8,4\n9,6\n,11\n", {4, 6, 11}},
      {"x,n\n8,0\n9,0\n,0\n", {0, 0, 0}},
      {"x,n\n8,5\n9,5\n10,5\n,5\n", {5, 5, 5, 5}},
      {"x,n\n1,4\n2,6\nAll others,3\n", {4, 6, 3}},
      {"x,n\nSales,4\nSupport,6\nAll,3\n", {4, 6, 3}},
      {"x,n\nCataract,4\nHernia,6\nTotal hip replacement,3\n", {4, 6, 3}},
      {"id,x,n\n1,Cataract,4\n2,Hernia,6\n3,Total hip replacement,3\n", {4, 6, 3}},
      {"x,n\ngood,4\naverage,6\npoor,3\n", {4, 6, 3}},
      {"x,outage,n\n8,none,4\n9,partial,6\n10,total,3\n", {4, 6, 3}},
  };
  for (const auto& [text, data] : cases) {
    const absl::StatusOr<Values> values = ReadWith(text);
    EXPECT_EQ(values.value_or(Values()), data) << text << ComplaintOf(values);
  }
}

// Small counts often equal the sum of those just before them.
TEST(TotalsTest, ChanceDoesNotCondemnALongLogWithMissingLabels) {
  std::mt19937 random(3);
  std::string text = "x,n\n";
  Values data;
  for (int row = 0; row < 5000; ++row) {
    const int count = 1 + random() % 6;
    text += (random() % 5 == 0 ? "," : std::to_string(row) + ",") + std::to_string(count) + "\n";
    data.push_back(count);
  }
  EXPECT_EQ(ReadWith(text).value_or(Values()), data);
}

TEST(RowsTest, OnlyThoseChosenAreRead) {
  const std::string text = "Title\nx,n\n8,4\n9,6\nTotal,10\nSource:,\"a \"b\n";
  EXPECT_EQ(ReadWith(text, "column: n, rows: 3-5").value(), Values({4, 6, 10}));
  EXPECT_EQ(ReadWith(text, "column: n, rows: [3, 5]").value(), Values({4, 10}));
  EXPECT_EQ(ReadWith("x,n\n8,?\n9,6\nTotal,6\n", "column: n, rows: 3-").value(), Values({6, 6}));
  EXPECT_EQ(ReadWith("x,n\n8,4\nTotal,4\n", "column: n, rows: all").value(), Values({4, 4}));
  EXPECT_EQ(ReadWith("n\n4\n\n6\n", "column: n, rows: [2, 4]").value(), Values({4, 6}));
}

TEST(RowsTest, AWrongChoiceIsRefused) {
  const std::pair<std::string, std::string> cases[] = {
      {"1-2", "has row 1, but the header is in row 1"},
      {"4-5", "has row 5, but the last is row 4"},
      {"9-", "has row 9, but the last is row 4"},
      {"2-4", "row 3 is blank"},
      {"4-2", "from the top down"},
      {"[2-4, 4]", "each is given once"},
      {"[]", "expected a row's number"},
      {"{from: 2}", "expected a row's number"},
      {"0", "expected a row's number"},
      {"-3", "expected a row's number"},
  };
  for (const auto& [rows, complaint] : cases) {
    EXPECT_THAT(ComplaintOf(ReadWith("n\n4\n\n6\n", "column: n, rows: " + rows)),
                testing::HasSubstr(complaint));
  }
}

TEST(RowsTest, AReferenceIsWrittenAsItWasRead) {
  const std::string text = R"({csv: "a", columns: ["b"], decimal: ",", rows: [2-5, 7, 9-]})";
  EXPECT_EQ(CsvReference::FromText(text).value().Text(), text);
}

}  // namespace
}  // namespace manyrun::client
