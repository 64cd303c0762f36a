#include "patchset/core/schema/catalog.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "patchset/core/schema/type.hpp"

namespace patchset::schema {
namespace {
namespace table {

struct Definition {
  std::string_view name;
  const Type* type;
};

// The words that the generated table is written in. A table need not use them all.
[[maybe_unused]] constexpr Type object(std::span<const Field> fields) {
  return {.shape = Shape::Object, .fields = fields};
}
[[maybe_unused]] constexpr Type open_object(std::span<const Field> fields) {
  return {.shape = Shape::Object, .open = true, .fields = fields};
}
[[maybe_unused]] constexpr Type map(const Type* element) {
  return {.shape = Shape::Object, .open = true, .element = element};
}
[[maybe_unused]] constexpr Type atomic_list(const Type* element) { return {.shape = Shape::Array, .element = element}; }
[[maybe_unused]] constexpr Type primitive_list(const Type* element) {
  return {.shape = Shape::Array, .list = ListKind::Primitive, .element = element};
}
[[maybe_unused]] constexpr Type keyed_list(const Type* element, std::span<const std::string_view> keys) {
  return {.shape = Shape::Array, .list = ListKind::Keyed, .element = element, .keys = keys};
}

// Defines kDefinitions, sorted by name, kKinds, sorted by kind and then apiVersion, and kFacts.
#include "kubernetes.inc"

}  // namespace table
}  // namespace

const KindInfo* built_in_kind(std::string_view api_version, std::string_view kind) {
  // Nearly always this is asked many times in a row about one resource.
  thread_local const KindRow* last = std::begin(table::kKinds);
  if (yaml::same_text(last->kind, kind) && yaml::same_text(last->api_version, api_version)) return &last->info;
  const auto name_of = [](const KindRow& row) { return std::pair(row.kind, row.api_version); };
  const std::pair name(kind, api_version);
  const auto* row = std::ranges::lower_bound(table::kKinds, name, {}, name_of);
  if (row == std::end(table::kKinds) || name_of(*row) != name) return nullptr;
  last = row;
  return &row->info;
}

std::span<const KindRow> built_in_kinds() { return table::kKinds; }

const Type* built_in_definition(std::string_view name) {
  const auto* row = std::partition_point(std::begin(table::kDefinitions), std::end(table::kDefinitions),
                                         [&](const table::Definition& other) { return other.name < name; });
  return row != std::end(table::kDefinitions) && row->name == name ? row->type : nullptr;
}

std::span<const FieldFact> built_in_facts() { return table::kFacts; }

std::string_view default_text(const Type* object, std::string_view field) {
  const Type* type = field_type(object, field);
  if (type == nullptr) return {};
  if (type->constraints != nullptr) return type->constraints->default_value.text();
  // A supplied schema that refers to a built-in type has a copy of it, with the same fields.
  for (const FieldFact& fact : table::kFacts) {
    if (fact.fact == Fact::Default && fact.type->fields.data() == object->fields.data() && fact.field == field)
      return fact.text;
  }
  return {};
}

}  // namespace patchset::schema
