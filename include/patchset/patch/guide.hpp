// Says which schema applies at a place in a resource, and how the list there merges.
#pragma once

#include <span>
#include <string_view>

#include "patchset/patch/options.hpp"
#include "patchset/schema/catalog.hpp"

namespace patchset::patch {

struct ListPlan {
  ListMerge merge = ListMerge::Atomic;
  std::span<const std::string_view> keys{};
  const schema::Type* element = nullptr;
};

struct Guide {
  const schema::Catalog& catalog;
  std::span<const ListRule> rules{};

  /// The type of a resource, or of its kind once `other` has changed that. Null for an unknown kind.
  [[nodiscard]] const schema::Type* root_type(const yaml::Node& resource, const yaml::Node& other) const;

  /// `declared`; or where that says nothing, the type of the kind that `map`, else `other`, names.
  [[nodiscard]] const schema::Type* map_type(const schema::Type* declared, const yaml::Node& map,
                                             const yaml::Node& other) const;

  /// The `lists` option wins over the schema.
  [[nodiscard]] ListPlan list_plan(const schema::Type* declared, std::span<const yaml::Step> path) const;
};

}  // namespace patchset::patch
