#include "engine/language/syntax/import_parser.h"

#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/expression_parser.h"

namespace manyrun::language {
namespace {

class ImportParser {
 public:
  ImportParser(TokenCursor& cursor, SyntaxTree& tree)
      : cursor_(cursor), tree_(tree), parse_(cursor, tree), start_(cursor.Peek().span) {}

  void Run(Block& block) {
    if (cursor_.Next().text == "from") return From(block);
    do {
      Add({.module = WithAlias(ModuleName())}, block);
    } while (cursor_.Accept(","));
  }

 private:
  void From(Block& block) {
    Expr* module = ModuleName();
    Import import{.module = {module, module}, .is_from = true};
    cursor_.Expect("import");
    if (!cursor_.Accept("*")) {
      const bool in_parentheses = cursor_.Accept("(");
      do {
        import.names.push_back(WithAlias(parse_.Name()));
      } while (cursor_.Accept(",") && !cursor_.At(")"));
      if (in_parentheses) cursor_.Expect(")");
    }
    // What `__future__` offers is how models behave anyway.
    if (module->name != "__future__") Add(std::move(import), block);
  }

  Expr* ModuleName() {
    if (cursor_.At(".") || cursor_.At("...")) {
      cursor_.Fail(cursor_.Peek().span, "models have no relative imports",
                   "name a file beside the model: `import wards` or `from wards import Ward`");
    }
    Expr* name = parse_.Name();
    while (cursor_.Accept(".")) name->name += "." + parse_.Name()->name;
    name->span = cursor_.Since(name->span);
    if (name->name.size() > kMaxNameBytes) {
      cursor_.Fail(name->span, Text("this name is longer than ", kMaxNameBytes, " bytes"));
    }
    return name;
  }

  Import::Name WithAlias(Expr* name) { return {name, cursor_.Accept("as") ? parse_.Name() : name}; }

  void Add(Import import, Block& block) {
    Stmt* stmt = block.emplace_back(tree_.NewStmt(StmtKind::kImport, cursor_.Since(start_)));
    stmt->import = &tree_.imports.emplace_back(std::move(import));
  }

  TokenCursor& cursor_;
  SyntaxTree& tree_;
  ExpressionParser parse_;
  const SourceSpan start_;
};

}  // namespace

void ParseImport(TokenCursor& cursor, SyntaxTree& tree, Block& block) {
  ImportParser(cursor, tree).Run(block);
}

}  // namespace manyrun::language
