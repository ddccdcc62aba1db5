#include "engine/language/syntax/header_parser.h"

#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/annotation_parser.h"
#include "engine/language/syntax/expression_parser.h"

namespace manyrun::language {
namespace {

class HeaderParser {
 public:
  HeaderParser(TokenCursor& cursor, SyntaxTree& tree)
      : cursor_(cursor), tree_(tree), parse_(cursor, tree) {}

  Definition Run() {
    while (cursor_.Accept("@")) {
      definition_.decorators.push_back(parse_.Expression());
      if (!cursor_.Accept(TokenKind::kNewline) && !cursor_.At("class")) {
        cursor_.FailExpecting("the end of the line");
      }
    }
    definition_.is_class = cursor_.Accept("class");
    if (!definition_.is_class) cursor_.Expect("def");
    const Expr* name = parse_.Name();
    definition_.name = name->name;
    definition_.span = name->span;
    if (cursor_.At("[")) {
      cursor_.Fail(cursor_.Peek().span, "models have no type parameters",
                   "remove them, and the annotations that use them: types are inferred");
    }
    if (definition_.is_class) {
      Bases();
    } else {
      Signature();
    }
    return std::move(definition_);
  }

 private:
  void Bases() {
    if (!cursor_.Accept("(")) return;
    while (!cursor_.At(")")) {
      if (cursor_.At("=", 1)) {
        cursor_.Fail(cursor_.Peek().span, "a class takes no keywords, such as `metaclass=`",
                     "name only its base");
      }
      definition_.bases.push_back(parse_.Expression());
      if (!cursor_.Accept(",")) break;
    }
    cursor_.Expect(")");
  }

  void Signature() {
    cursor_.Expect("(");
    while (!cursor_.At(")")) {
      // A `/` only forbids some calls, so it can be ignored.
      if (!cursor_.Accept("/")) Parameter();
      if (!cursor_.Accept(",")) break;
    }
    cursor_.Expect(")");
    if (cursor_.Accept("->")) definition_.result_annotation = ParseAnnotation(cursor_, tree_);
    CheckParameters(definition_.fields, definition_.span, cursor_);
  }

  void Parameter() {
    Field field{.is_keyword_only = is_past_star_};
    if (cursor_.At("*")) {
      const SourceSpan star = cursor_.Next().span;
      if (std::exchange(is_past_star_, true)) cursor_.Fail(star, "a function has only one `*`");
      if (cursor_.At(",")) return;
      field.is_starred = true;
    }
    field.name = parse_.Name();
    if (cursor_.Accept(":")) field.annotation = ParseAnnotation(cursor_, tree_);
    if (!field.is_starred && cursor_.Accept("=")) field.default_value = parse_.Expression();
    definition_.fields.push_back(field);
  }

  TokenCursor& cursor_;
  SyntaxTree& tree_;
  ExpressionParser parse_;
  Definition definition_;
  bool is_past_star_ = false;
};

}  // namespace

Definition ParseHeader(TokenCursor& cursor, SyntaxTree& tree) {
  return HeaderParser(cursor, tree).Run();
}

void CheckParameters(std::span<const Field> parameters, SourceSpan owner, TokenCursor& cursor) {
  if (parameters.size() > kMaxParameters) {
    return cursor.Fail(owner, Text("this has more than ", Count(kMaxParameters, "parameter")),
                       "group them in lists or records");
  }
  for (size_t i = 1; i < parameters.size(); ++i) {
    const Field& parameter = parameters[i];
    const Expr& name = *parameter.name;
    if (!parameter.is_starred && !parameter.is_keyword_only && parameter.default_value == nullptr &&
        parameters[i - 1].default_value != nullptr) {
      cursor.Fail(name.span, "a parameter without a default cannot follow one with a default",
                  "move it forward, or give it a default");
    }
    for (const Field& earlier : parameters.first(i)) {
      if (earlier.name->name != name.name) continue;
      cursor.Fail(name.span, Text("there is already a parameter called ", Quote(name.name)));
    }
  }
}

}  // namespace manyrun::language
