// A fixture that writes spec files to a scratch folder and loads them.

#ifndef MANYRUN_TESTS_CLIENT_SPEC_SPEC_FIXTURE_H_
#define MANYRUN_TESTS_CLIENT_SPEC_SPEC_FIXTURE_H_

#include <google/protobuf/util/message_differencer.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "client/spec/spec_file.h"
#include "tests/client/parse.h"

namespace manyrun::client {

inline void ExpectSpec(const v1::ExperimentSpec& spec, const std::string& text) {
  const auto expected = Parse<v1::ExperimentSpec>(text);
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(spec, expected))
      << spec.ShortDebugString() << "\nis not\n"
      << text;
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

class SpecFileTest : public testing::Test {
 protected:
  SpecFileTest() { std::filesystem::create_directories(folder_ / "models"); }
  ~SpecFileTest() override { std::filesystem::remove_all(folder_); }

  std::string Write(const std::string& name, const std::string& text) {
    std::ofstream(folder_ / name, std::ios::binary) << text;
    return folder_ / name;
  }

  absl::StatusOr<SpecFile> Load(const std::string& text, const std::string& name = "s.yaml") {
    return SpecFile::Load(Write(name, text));
  }

  void ExpectLoads(const std::string& text, const std::string& expected,
                   const std::string& name = "s.yaml") {
    const absl::StatusOr<SpecFile> file = Load(text, name);
    ASSERT_TRUE(file.ok()) << MessageOf(file.status()) << "\nin\n" << text;
    ExpectSpec(file->spec, expected);
  }

  const std::filesystem::path folder_ =
      testing::TempDir() + "manyrun-input-" + std::to_string(getpid());
};

}  // namespace manyrun::client

#endif  // MANYRUN_TESTS_CLIENT_SPEC_SPEC_FIXTURE_H_
