// The limits that a test over HTTP would have to wait for, or to send too much to reach.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include "client/spec/spec_file.h"
#include "client/spec/uploaded_files.h"
#include "client/uploads/quota.h"
#include "client/web/sign_in.h"

namespace manyrun::client {
namespace {

TEST(SignInTest, ACodeLastsTwoMinutes) {
  SignIn sign_in;
  const SignIn::Clock::time_point start;
  const std::string early = sign_in.NewCode(start);
  const std::string late = sign_in.NewCode(start);
  const absl::StatusOr<std::string> token =
      sign_in.Redeem(early, start + std::chrono::seconds(119));
  ASSERT_TRUE(token.ok());
  EXPECT_TRUE(sign_in.Accepts(*token));
  EXPECT_FALSE(SignIn().Accepts(*token));
  EXPECT_FALSE(sign_in.Redeem(late, start + std::chrono::seconds(121)).ok());
}

TEST(QuotaTest, LimitsEachUserAndAllOfThem) {
  Quota quota("things", /*in_all=*/3, /*for_each=*/2);
  auto first = quota.Take("ann");
  const auto second = quota.Take("ann");
  EXPECT_FALSE(quota.Take("ann").ok());
  const auto third = quota.Take("bob");
  EXPECT_TRUE(first.ok() && second.ok() && third.ok());
  EXPECT_FALSE(quota.Take("cat").ok());
  first->reset();
  EXPECT_TRUE(quota.Take("cat").ok());
}

std::string ErrorOfUploads(const UploadLimits& limits, const std::string& spec) {
  const std::string table = "x\n" + std::string(998, '\n');
  UploadedFiles files(nullptr, limits);
  EXPECT_TRUE(files.Add("s.yaml", spec).ok() && files.Add("t.csv", table).ok());
  return std::string(SpecFile::Load("s.yaml", files).status().message());
}

TEST(UploadedFilesTest, AFileCountsEachTimeThatItIsRead) {
  const UploadLimits limits{.total_bytes = 1500};
  EXPECT_EQ(ErrorOfUploads(limits, "parameters: {a: {csv: t.csv}}"), "");
  EXPECT_THAT(ErrorOfUploads(limits, "parameters: {a: {csv: t.csv}, b: {csv: ./t.csv}}"),
              testing::HasSubstr("expand to over"));
}

TEST(UploadedFilesTest, ReadingEndsWhenItsTimeIsUp) {
  EXPECT_THAT(ErrorOfUploads({.time = std::chrono::seconds(0)}, "until: 5"),
              testing::HasSubstr("takes over 0 seconds"));
}

}  // namespace
}  // namespace manyrun::client
