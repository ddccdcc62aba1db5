// Which files travel with a model.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/spec/imports.h"
#include "tests/client/spec/spec_fixture.h"

namespace manyrun::client {
namespace {

std::string ImportsOf(const std::string& text) {
  std::string names;
  for (const std::string_view name : FindImports(text)) names.append(name).append(" ");
  return names;
}

TEST(ImportsTest, FindsEveryForm) {
  EXPECT_EQ(ImportsOf("import a\nimport b as c, d\nfrom e import f, g\nfrom h import (\n i,\n j)"),
            "a b d e h ");
  EXPECT_EQ(ImportsOf("x = 1; import a; y, z = 2, 3\nif x: import b\ndef f():\n\timport 病棟"),
            "a b 病棟 ");
  EXPECT_EQ(ImportsOf("import a, \\\n  b  # , c\nfrom \\\n d \\\n import*"), "a b d ");
  EXPECT_EQ(ImportsOf("raise E from x\nimport a"), "a ");
}

TEST(ImportsTest, LeavesOutDotsStringsAndComments) {
  EXPECT_EQ(ImportsOf("import a.b, c\nfrom d.e import f\nfrom . import g\nfrom ..h import i"),
            "c ");
  EXPECT_EQ(ImportsOf("import ../a\nimport /b\nimport 'c'\nimport\nd\nreimport e\nimport_ f"), "");
  EXPECT_EQ(ImportsOf(R"(# import a
"import b" 'import c' "\" import d" r'\' import e' f"{x} import f" ""
"""
import g \""" import h
""" '''
import i'''
"#"; import j  # it's
'never closed
import k
"""never closed
import l\)"),
            "j k ");
}

class ModulesTest : public SpecFileTest {
 protected:
  // Each module as "name:file:text ", or the error. Paths are shown from the scratch folder.
  std::string Modules(const std::string& text, const std::string& name = "models/m.sim") {
    const absl::StatusOr<SpecFile> file = Load(text, name);
    if (!file.ok()) return WithoutScratch(MessageOf(file.status()));
    std::string list;
    for (const v1::Module& module : file->spec.modules()) {
      absl::StrAppend(&list, module.name(), ":", module.file_name(), ":", module.text(), " ");
    }
    return WithoutScratch(list);
  }

  std::string WithoutScratch(const std::string& text) const {
    return absl::StrReplaceAll(text, {{folder_.string() + "/", ""}});
  }
};

TEST_F(ModulesTest, SendsWhatIsImportedOnceAndNothingElse) {
  Write("models/a.sim", "import b");
  Write("models/b.py", "\xEF\xBB\xBFimport a\r\nimport c");
  Write("models/c.sim", "");
  Write("models/unused.sim", "x");
  Write("models/math.py", "x");
  Write("beside_the_spec.sim", "x");
  std::filesystem::create_directory(folder_ / "models/folder.py");
  const std::string model = "import math, a, missing, beside_the_spec, folder\nfrom a import x\n";
  const std::string expected =
      "a:models/a.sim:import b b:models/b.py:import a\nimport c c:models/c.sim: ";
  EXPECT_EQ(Modules(model, "models/m.py"), expected);
  EXPECT_EQ(Modules("model: models/m.py", "s.yaml"), expected);
  EXPECT_EQ(Load("model: models/m.py")->files_read.size(), 5);
}

TEST_F(ModulesTest, ASpecsOwnModulesStandInForFiles) {
  Write("models/m.sim", "import a");
  Write("models/a.sim", "on disk");
  Write("models/b.sim", "x");
  EXPECT_EQ(Modules("model: models/m.sim\nmodules: [{name: a, text: import b}]", "s.yaml"),
            "a::import b b:models/b.sim:x ");
  EXPECT_EQ(Modules(R"(model: "import b\n")", "models/s.yaml"), "");
}

TEST_F(ModulesTest, RefusesTwoFilesForOneName) {
  Write("models/a.sim", "\nfrom b import x");
  Write("models/b.sim", "");
  Write("models/b.py", "");
  EXPECT_EQ(Modules("import a"), "models/a.sim:2:6: `b` could be 'models/b.sim' or 'models/b.py'");
}

TEST_F(ModulesTest, FollowsLinksOnlyWithinTheFolder) {
  namespace fs = std::filesystem;
  fs::create_directories(folder_ / "models/v2");
  fs::create_directories(folder_ / "models2");
  fs::create_symlink(Write("models/v2/a.sim", "inside"), folder_ / "models/a.sim");
  fs::create_symlink(Write("models2/b.sim", "outside"), folder_ / "models/b.sim");
  fs::create_directory_symlink("models", folder_ / "alias");
  EXPECT_EQ(Modules("import a", "alias/m.sim"), "a:alias/a.sim:inside ");
  EXPECT_EQ(Modules("import b"),
            "models/m.sim:1:8: 'models/b.sim' is a link to a file outside the model's folder");
}

TEST_F(ModulesTest, RefusesTooManyAndBadText) {
  for (int i = 0; i <= 100; ++i) {
    Write(absl::StrCat("models/a", i, ".sim"), absl::StrCat("import a", i + 1));
  }
  EXPECT_EQ(Load("import a1", "models/m.sim")->spec.modules_size(), 100);
  EXPECT_EQ(Modules("import a0"), "models/a99.sim:1:8: the model imports more than 100 modules");
  Write("models/bad.sim", "x\xFF");
  EXPECT_EQ(Modules("import bad"), "models/bad.sim:1:2: this is not UTF-8 text");
}

}  // namespace
}  // namespace manyrun::client
