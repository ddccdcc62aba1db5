// What the compiler knows about a class. Function values are objects too, of classes that the
// compiler makes, so one mechanism dispatches both method calls and calls of values.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_CLASSES_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_CLASSES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/diagnostics/diagnostic.h"

namespace manyrun::language {

struct Definition;
struct Expr;
struct Symbol;
using TypeId = int32_t;  // An index into the TypeTable.

// A function's parameter or a dataclass's field.
struct Field {
  Expr* name = nullptr;
  Expr* annotation = nullptr;
  // After name resolution, this is a literal, a hidden global that is assigned where the definition
  // stands, a kClosureField, or the call of a `default_factory`.
  Expr* default_value = nullptr;
  bool is_starred = false;       // `*args`.
  bool is_keyword_only = false;  // It follows a `*`.
  // The options of a dataclass's `field(...)`.
  bool is_parameter = true;
  bool is_compared = true;
  bool is_shown = true;
};

// Something that the body of a class defines. The setter of a property `x` is the method `x=`.
struct ClassMember {
  enum Kind { kMethod, kStaticMethod, kProperty, kVariable };

  Kind kind = kVariable;
  Definition* function = nullptr;
  Symbol* variable = nullptr;  // A global, or a constant.
};

// An attribute of the objects of one class.
struct Attribute {
  std::string name;
  TypeId type = 0;
  bool is_assigned = false;  // Anywhere in the model.
  bool is_read = false;
  int field = -1;  // Its place in the object, if it is assigned.
};

struct Class {
  enum Kind {
    kPlain,
    kDataclass,
    kEnum,
    kIntEnum,       // Its members are numbers, so it has no objects.
    kClosure,       // A nested function or a lambda, with what it captures.
    kFunctionName,  // A top-level function, a class or a built-in, used as a value.
    kBoundMethod,
  };

  // Each of these looks in its bases too.
  const ClassMember* Find(const std::string& member) const;
  Definition* FindMethod(const std::string& method) const;
  bool Inherits(const Class& other) const;  // A class inherits itself.
  const Class& root() const { return base != nullptr ? base->root() : *this; }
  Class& root() { return base != nullptr ? base->root() : *this; }

  bool is_callable() const { return kind >= kClosure; }
  // Whether a call of it fills in `fields` itself, and does not call an `__init__`.
  bool is_made_from_fields() const { return kind != kPlain && !has_own_constructor; }

  // Its place in an object, or -1 if the model never gives an object of this class that attribute.
  int FieldOf(const std::string& attribute) const;

  Kind kind = kPlain;
  std::string name;
  SourceSpan span;
  int index = 0;  // In SyntaxTree::classes, and among the program's record types.
  Class* base = nullptr;
  absl::flat_hash_map<std::string, ClassMember> members;
  std::vector<std::string> assigned_by_methods;  // As `self.name = ...`, those of `__init__` first.

  // Of a dataclass or an enum. Inherited fields come first.
  std::vector<Field> fields;
  bool has_own_constructor = false;
  bool compares_fields = true;
  bool is_ordered = false;
  bool is_frozen = false;

  // Of an enum: hidden globals that hold a list of its members, and dicts to look things up in.
  Symbol* all_members = nullptr;
  Symbol* members_by_name = nullptr;
  Symbol* members_by_value = nullptr;
  Symbol* names_by_value = nullptr;
  std::vector<std::pair<double, std::string>> numbers;  // Of an IntEnum.

  // Of a function value.
  Definition* function = nullptr;  // A closure's.
  Expr* callee = nullptr;          // What a call of any other kind is forwarded to.
  std::vector<Symbol*> captured;   // Its first fields. The rest are its function's defaults.
  std::vector<TypeId> field_types;

  // Checker.
  TypeId type = 0;  // Of its objects.
  std::vector<Attribute> attributes;
  absl::flat_hash_map<std::string, int> attribute_indices;
  std::vector<std::string> layout;                         // The names of its objects' fields.
  absl::flat_hash_map<std::string, Class*> bound_methods;  // Of a root class, by name.
  bool is_instantiated = false;
  TypeId family = 0;  // Of a root class: all the classes under it that have objects.
  // Its special methods, where the VM or a test of truth may call them.
  Definition* less = nullptr;
  Definition* equals = nullptr;
  Definition* str = nullptr;
  Definition* repr = nullptr;
  Definition* truth = nullptr;

  bool is_changed = false;  // Analyses: an attribute is assigned after its object has been made.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_CLASSES_H_
