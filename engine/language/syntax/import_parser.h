// The statements `import` and `from`.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_IMPORT_PARSER_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_IMPORT_PARSER_H_

#include "engine/language/syntax/syntax.h"
#include "engine/language/syntax/token_cursor.h"

namespace manyrun::language {

// Parses the one at the cursor, and adds to `block` a kImport for each module that it names.
void ParseImport(TokenCursor& cursor, SyntaxTree& tree, Block& block);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_IMPORT_PARSER_H_
