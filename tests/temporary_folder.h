#ifndef MANYRUN_TESTS_TEMPORARY_FOLDER_H_
#define MANYRUN_TESTS_TEMPORARY_FOLDER_H_

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace manyrun {

// A new folder, which goes with this.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(testing::TempDir() + "manyrun-XXXXXX") {
    EXPECT_NE(mkdtemp(path_.data()), nullptr);
  }
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace manyrun

#endif  // MANYRUN_TESTS_TEMPORARY_FOLDER_H_
