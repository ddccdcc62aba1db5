#include "server/base/log.h"

#include <google/protobuf/struct.pb.h>
#include <unistd.h>

#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "server/base/files.h"
#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using testing::HasSubstr;

TEST(LogTest, UsersTextCannotForgeALineAndTheTokenIsInNone) {
  const TemporaryFolder folder;
  const std::string name = "a\"}\n{\"event\":\"forged\"}\r\x1b[2J";
  {
    const File log = File::OpenPrivate(folder / "log").value();
    Harness server(
        {.listen = "127.0.0.1:0", .data = folder / "data", .token = "sesame", .log_fd = log.fd()});
    auto request = RequestFor<v1::SubmitRequest>(kJobs);
    request.mutable_spec()->set_name(name);
    server.Watch(server.Ask(request)->id());
    EXPECT_FALSE(server.Ask(About<v1::DeleteRequest>(name)).ok());
  }
  const std::string text = ContentsOf(folder / "log");
  EXPECT_EQ(text.find_first_of("\r\x1b"), std::string::npos);
  EXPECT_THAT(text, testing::Not(HasSubstr("sesame")));
  std::vector<std::string> events;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    google::protobuf::Struct object;
    ParseJson(std::string(line), object);
    events.push_back(object.fields().at("event").string_value());
    if (events.back() != "submitted") continue;
    EXPECT_EQ(object.fields().at("name").string_value(), name);
  }
  EXPECT_THAT(events, testing::UnorderedElementsAre("started", "submitted", "ended", "refused",
                                                    "stopping"));
}

TEST(LogTest, DropsAndCountsLinesWhileNobodyReads) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  Log log(ends[1]);
  for (int line = 0; line < 5000; ++line) log.Info("filler");
  std::string text(1 << 20, '\0');
  ASSERT_GT(read(ends[0], text.data(), text.size()), 0);
  log.Info("later");
  text.resize(read(ends[0], text.data(), text.size()));
  EXPECT_THAT(text, HasSubstr(R"("event":"later","lost_lines":)"));
  for (const int end : ends) close(end);
}

}  // namespace
}  // namespace manyrun::server
