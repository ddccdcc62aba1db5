#include "engine/language/check/objects.h"

#include <utility>
#include <vector>

#include "engine/language/check/annotations.h"

namespace manyrun::language {
namespace {

// A special method may be called where no call is written, as by a sort, so one instance of it
// serves all those places. Its other operand may be any object of the same family.
void CheckSpecialMethod(Checker check, Class& type, const std::string& name, Definition*& instance,
                        TypeId result, bool has_other) {
  const Definition* const method = type.FindMethod(name);
  if (method == nullptr) return;
  std::vector<TypeId> arguments = {check.types().Of(type)};
  if (has_other) arguments.push_back(type.root().family);
  if (method->fields.size() != arguments.size()) {
    check.Refuse(method->span, Text(Quote(name), " takes ", Count(arguments.size(), "parameter")),
                 Text("write `def ", name, has_other ? "(self, other):`" : "(self):`"));
    return;
  }
  const auto connect = [=, &instance](Definition& function) {
    instance = &function;
    function.is_special = true;
    for (size_t i = 0; i < arguments.size(); ++i) {
      check.Flow(arguments[i], function.locals[i]->type,
                 {function.span, Quote(function.locals[i]->name)});
    }
    check.solver().Expect(function.type, result,
                          {function.span, Text("the result of ", Quote(name))});
  };
  check.model->instances.Find({method, &type, arguments, check.function, method->span, connect});
}

void ListAssignedByMethods(const Class& type, std::vector<std::string>& names) {
  if (type.base != nullptr) ListAssignedByMethods(*type.base, names);
  for (const Field& field : type.fields) names.push_back(field.name->name);
  names.insert(names.end(), type.assigned_by_methods.begin(), type.assigned_by_methods.end());
}

}  // namespace

TypeId ObjectType(Checker check, Class& type) {
  const TypeId object = check.types().Of(type);
  if (std::exchange(type.is_instantiated, true)) return object;
  TypeId& family = type.root().family;
  if (family == kErrorType) family = check.types().Unknown();
  check.Flow(object, family, {type.span});
  for (const Field& field : type.fields) {
    Attribute& attribute = AttributeOf(check, type, field.name->name);
    attribute.is_assigned = true;
    ApplyAnnotation(check, field.annotation, attribute.type, attribute.name);
  }
  CheckSpecialMethod(check, type, "__lt__", type.less, kNumberType, /*has_other=*/true);
  CheckSpecialMethod(check, type, "__eq__", type.equals, kNumberType, /*has_other=*/true);
  CheckSpecialMethod(check, type, "__str__", type.str, kStringType, /*has_other=*/false);
  CheckSpecialMethod(check, type, "__repr__", type.repr, kStringType, /*has_other=*/false);
  CheckSpecialMethod(check, type, type.FindMethod("__bool__") != nullptr ? "__bool__" : "__len__",
                     type.truth, kNumberType, /*has_other=*/false);
  return object;
}

Attribute& AttributeOf(Checker check, Class& type, const std::string& name) {
  const auto [entry, is_new] = type.attribute_indices.emplace(name, std::ssize(type.attributes));
  if (is_new) type.attributes.push_back({name, check.types().Unknown()});
  return type.attributes[entry->second];
}

void LayOut(Class& type) {
  if (!type.is_instantiated) return;
  std::vector<std::string> names;
  ListAssignedByMethods(type, names);
  for (const Attribute& attribute : type.attributes) names.push_back(attribute.name);
  for (const std::string& name : names) {
    const auto found = type.attribute_indices.find(name);
    if (found == type.attribute_indices.end()) continue;
    Attribute& attribute = type.attributes[found->second];
    if (!attribute.is_assigned || attribute.field >= 0) continue;
    attribute.field = static_cast<int>(type.layout.size());
    type.layout.push_back(name);
  }
}

}  // namespace manyrun::language
