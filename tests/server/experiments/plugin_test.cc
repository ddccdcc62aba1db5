#include "server/experiments/plugin.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace manyrun::server {
namespace {

namespace fs = std::filesystem;

// Works in a folder of its own.
class PluginTest : public testing::Test {
 protected:
  PluginTest() {
    fs::create_directory(folder_);
    fs::current_path(folder_);
  }
  ~PluginTest() override {
    fs::current_path(home_);
    fs::remove_all(folder_);
  }

  // Loads a new copy, since a library that is already loaded does not start again.
  static absl::StatusOr<std::vector<PluginModel>> LoadFaulty(const std::string& fault) {
    fs::copy_file(FAULTY_PLUGIN, fault + ".so");
    setenv("FAULT", fault.c_str(), /*replace=*/1);
    return LoadPlugin(fault + ".so");
  }

  // Runs replication 0 until time 100, with the default parameters.
  Progress Run(const Model& model) {
    const RunSettings settings = {.until = 100};
    const std::atomic<bool> cancelled = false;
    const std::vector<std::optional<ParameterValue>> defaults(model.parameters().size());
    const auto bound = model.NewBinder(settings)(defaults, cancelled);
    const auto replicator = model.NewReplicator();
    replicator->Start(*bound, settings, 0, nullptr);
    Progress progress = Progress::kPaused;
    while (progress == Progress::kPaused) progress = replicator->Advance(cancelled);
    if (progress == Progress::kFailed) error_ = replicator->error().message;
    return progress;
  }

  const fs::path home_ = fs::current_path();
  const fs::path folder_ = fs::temp_directory_path() / ("plugin_test" + std::to_string(getpid()));
  std::string error_;
};

TEST_F(PluginTest, LoadsAndRunsTheExample) {
  const auto models = LoadPlugin(EXAMPLE_PLUGIN);
  ASSERT_TRUE(models.ok()) << models.status();
  ASSERT_EQ(models->size(), 1);
  EXPECT_EQ(models->front().name, "bank");
  EXPECT_EQ(models->front().model->parameters()[0].name, "tellers");
  EXPECT_EQ(Run(*models->front().model), Progress::kFinished);
}

TEST_F(PluginTest, TheHashFollowsTheFilesContents) {
  fs::copy_file(EXAMPLE_PLUGIN, "same.so");
  fs::copy_file(EXAMPLE_PLUGIN, "longer.so");
  std::ofstream("longer.so", std::ios::app) << 'x';
  const std::string hash = LoadPlugin(EXAMPLE_PLUGIN).value()[0].file_hash;
  EXPECT_EQ(hash.size(), 64);
  EXPECT_EQ(LoadPlugin("same.so").value()[0].file_hash, hash);
  EXPECT_NE(LoadPlugin("longer.so").value()[0].file_hash, hash);
}

TEST_F(PluginTest, AnExceptionInAModelFailsOnlyItsReplication) {
  EXPECT_EQ(Run(*LoadFaulty("none").value()[0].model), Progress::kFailed);
  EXPECT_EQ(error_, "the model threw an exception: out of order");
}

TEST_F(PluginTest, ARefusalNamesTheFileAndTheCause) {
  std::ofstream("text.so") << std::string(200, 'x');
  const std::pair<absl::Status, const char*> refusals[] = {
      {LoadPlugin("libm.so.6").status(), "plugin libm.so.6: No such file"},
      {LoadPlugin(".").status(), "it is not a file"},
      {LoadPlugin("text.so").status(), "invalid ELF header"},
      {LoadPlugin(NOT_A_PLUGIN).status(), "has no MANYRUN_PLUGIN"},
      {LoadFaulty("version").status(), "built against another version"},
      {LoadFaulty("layout").status(), "another C++ standard library"},
      {LoadFaulty("throws").status(), "it threw an exception: no licence"},
      {LoadFaulty("empty").status(), "it adds no model"},
      {LoadFaulty("twice").status(), "two models called `model`"},
  };
  for (const auto& [status, cause] : refusals) {
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
    EXPECT_NE(status.message().find(cause), std::string::npos) << status;
  }
}

}  // namespace
}  // namespace manyrun::server
