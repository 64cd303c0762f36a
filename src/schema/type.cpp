#include "patchset/schema/type.hpp"

#include <algorithm>

namespace patchset::schema {

const Type* field_type(const Type* object, std::string_view name) {
  if (object == nullptr) return nullptr;
  const auto field = std::partition_point(object->fields.begin(), object->fields.end(),
                                          [&](const Field& other) { return other.name < name; });
  if (field != object->fields.end() && field->name == name) return field->type;
  return object->open ? object->element : nullptr;
}

}  // namespace patchset::schema
