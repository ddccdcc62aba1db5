#include "engine/language/syntax/classes.h"

namespace manyrun::language {

const ClassMember* Class::Find(const std::string& member) const {
  const auto found = members.find(member);
  if (found != members.end()) return &found->second;
  return base != nullptr ? base->Find(member) : nullptr;
}

Definition* Class::FindMethod(const std::string& method) const {
  const ClassMember* const member = Find(method);
  return member != nullptr && member->kind == ClassMember::kMethod ? member->function : nullptr;
}

bool Class::Inherits(const Class& other) const {
  return this == &other || (base != nullptr && base->Inherits(other));
}

int Class::FieldOf(const std::string& attribute) const {
  const auto found = attribute_indices.find(attribute);
  return found != attribute_indices.end() ? attributes[found->second].field : -1;
}

}  // namespace manyrun::language
