#include "server/convert/diagnostic_text.h"

#include <gmock/gmock.h>

namespace manyrun::server {
namespace {

TEST(DiagnosticTextTest, FindsLinesWithAnyEnding) {
  constexpr char kText[] = "\uFEFFone\r\ntwo\rthree\n\nfive";
  int number = 0;
  for (const char* line : {"", "one", "two", "three", "", "five", ""}) {
    EXPECT_EQ(LineOf(kText, number++), line);
  }
}

}  // namespace
}  // namespace manyrun::server
