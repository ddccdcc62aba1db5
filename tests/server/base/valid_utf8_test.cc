#include "server/base/valid_utf8.h"

#include <gmock/gmock.h>

namespace manyrun::server {
namespace {

TEST(Utf8Test, ReplacesBytesThatAreNotUtf8) {
  EXPECT_EQ(ValidUtf8("né 😀"), "né 😀");
  EXPECT_EQ(ValidUtf8("a\xE9z"), "a\uFFFDz");
  EXPECT_EQ(ValidUtf8("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD");  // A surrogate.
  EXPECT_EQ(ValidUtf8("a\xE2\x82"), "a\uFFFD\uFFFD");          // Cut short.
}

TEST(Utf8Test, AbridgesBetweenCharacters) {
  EXPECT_EQ(Abridge("abcdefghi", 9), "abcdefghi");
  EXPECT_EQ(Abridge("abcdefghij", 9), "abc...hij");
  EXPECT_EQ(Abridge("ééééé", 9), "é...é");
}

}  // namespace
}  // namespace manyrun::server
