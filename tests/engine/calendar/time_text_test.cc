#include "engine/calendar/time_text.h"

#include <gtest/gtest.h>

#include <string>

namespace manyrun {
namespace {

using enum DateOrder;

// From Python: datetime(2027, 4, 3, tzinfo=UTC).timestamp(). It is a Saturday.
constexpr int64_t kThirdOfApril = 1'806'710'400;
constexpr ModelClock kMinutes = {.unit = kTimeUnits[1]};
constexpr ModelClock kHoursFromEight = {kTimeUnits[2], kThirdOfApril + 8 * 3600};

template <typename T>
bool Says(const absl::StatusOr<T>& result, const std::string& words) {
  return std::string(result.status().message()).find(words) != std::string::npos;
}

TEST(TimeText, ReadsDatesAsSpreadsheetsWriteThem) {
  for (const char* text : {"2027-04-03", " 2027/4/3 ", "3-Apr-27", "3 April 2027", "APR 3, 2027",
                           "Saturday, April 3, 2027", "2027-04-03T00:00:00Z", "2027-04-02 24:00"}) {
    EXPECT_EQ(ParseDate(text, kDayFirst).value_or(0), kThirdOfApril) << text;
    EXPECT_EQ(ParseDate(text).value_or(0), kThirdOfApril) << text;
  }
  EXPECT_EQ(ParseDate("4/3/27 1:05 PM", kMonthFirst).value_or(0), kThirdOfApril + 47'100);
  EXPECT_EQ(ParseDate("03.04.2027 00:00:01,6", kDayFirst).value_or(0), kThirdOfApril + 2);
  for (const char* text : {"", "2027-02-29", "2027-13-01", "2027-04", "1/2/345", "a/b/2027",
                           "2027-04-03 25:00", "2027-04-03T08:00+01:00", "2027-04-03 x"}) {
    EXPECT_FALSE(ParseDate(text, kDayFirst).ok()) << text;
  }
}

TEST(TimeText, ADateInDoubtNeedsAnOrder) {
  EXPECT_EQ(OrderShownBy("25/04/2027 08:00"), kDayFirst);
  EXPECT_EQ(OrderShownBy("4/25/2027"), kMonthFirst);
  for (const char* text : {"03/04/2027", "2027-04-25", "25 Apr 2027", "25/25/2027", "8:30"}) {
    EXPECT_EQ(OrderShownBy(text), kUnknown) << text;
  }
  EXPECT_TRUE(Says(ReadTime("03/04/2027", kHoursFromEight), "dates: dmy"));
  EXPECT_EQ(ReadTime("04/04/2027", kHoursFromEight).value_or(0), 16);
  EXPECT_EQ(ReadTime("03/04/2027", kHoursFromEight, kMonthFirst).value_or(0), -30 * 24 - 8);
  EXPECT_TRUE(Says(ReadTime("4/25/2027", kHoursFromEight, kDayFirst), "with the day first"));
}

TEST(TimeText, ATimeOfDayIsOnTheFirstDay) {
  EXPECT_EQ(ReadTime("01:15:00", kMinutes).value_or(0), 75);
  EXPECT_EQ(ReadTime("12:10 AM", kMinutes).value_or(0), 10);
  EXPECT_EQ(ReadTime("12\u202fpm", kMinutes).value_or(0), 720);
  EXPECT_EQ(ReadTime("6:30", kHoursFromEight).value_or(0), -1.5);
  for (const char* text : {"8", "8:5", "8:60", "13:00 pm", "24:01", "8:00:60", ":30"}) {
    EXPECT_FALSE(ParseTimeOfDay(text)) << text;
  }
  EXPECT_EQ(kHoursFromEight.start_in_week(), 5 * kSecondsPerDay + 8 * 3600);
  EXPECT_EQ(kMinutes.start_in_week(), 0);
}

TEST(TimeText, ReadsDurations) {
  const std::pair<const char*, double> kCases[] = {{"2.5", 2.5},
                                                   {"90s", 1.5},
                                                   {"15 min", 15},
                                                   {"8H", 480},
                                                   {"3d", 4320},
                                                   {"2w", 20160},
                                                   {"1:30", 90},
                                                   {"36:00:00", 2160},
                                                   {"1.1h", 66},
                                                   {"1h 30min", 90},
                                                   {"1 day, 2:00:30", 1560.5}};
  for (const auto& [text, minutes] : kCases) {
    EXPECT_EQ(ReadDuration(text, kMinutes).value_or(0), minutes) << text;
  }
  EXPECT_EQ(ReadDuration("1,5 hours", kMinutes, ',').value_or(0), 90);
  for (const char* text : {"", "h", "3 months", "1:5", "1.5:00", "1min 1h", "1h 30", "nan"}) {
    EXPECT_TRUE(Says(ReadDuration(text, kMinutes), "not a duration")) << text;
  }
}

TEST(TimeText, OnlyPlainNumbersNeedNoClock) {
  EXPECT_EQ(ReadTime("-2,5", std::nullopt, kUnknown, ',').value_or(0), -2.5);
  EXPECT_TRUE(Says(ReadDuration("8h", std::nullopt), "clock("));
  EXPECT_TRUE(Says(ReadTime("8:00", std::nullopt), "clock("));
  EXPECT_TRUE(Says(ReadTime("2027-04-03", kMinutes), "start="));
}

}  // namespace
}  // namespace manyrun
