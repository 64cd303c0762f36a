#include "patchset/patch/guide.hpp"

#include <algorithm>

namespace patchset::patch {

const schema::Type* Guide::root_type(const yaml::Node& resource, const yaml::Node& other) const {
  for (const yaml::Node* naming : {&resource, &other}) {
    if (const schema::KindInfo* known = catalog.find(resource["apiVersion"].text(), (*naming)["kind"].text()))
      return known->type;
  }
  return nullptr;
}

const schema::Type* Guide::map_type(const schema::Type* declared, const yaml::Node& map,
                                    const yaml::Node& other) const {
  if (declared != nullptr && declared->shape != schema::Shape::Any) return declared;
  for (const yaml::Node* naming : {&map, &other}) {
    const std::string_view api_version = (*naming)["apiVersion"].text();
    if (api_version.empty()) continue;
    if (const schema::KindInfo* known = catalog.find(api_version, (*naming)["kind"].text())) return known->type;
  }
  return declared;
}

ListPlan Guide::list_plan(const schema::Type* declared, std::span<const yaml::Step> path) const {
  const bool is_array = declared != nullptr && declared->shape == schema::Shape::Array;
  const schema::Type* element = is_array ? declared->element : nullptr;
  const auto stars = [](const ListRule& rule) { return std::ranges::count(rule.pointer.segments, "*"); };
  const ListRule* best = nullptr;
  for (const ListRule& rule : rules) {
    const bool fits = rule.pointer.segments.size() == path.size() && rule.pointer.overlaps(path, true);
    if (fits && (best == nullptr || stars(rule) < stars(*best))) best = &rule;
  }
  if (best != nullptr) return {best->merge, best->keys, element};
  if (!is_array || declared->list == schema::ListKind::Atomic) return {.element = element};
  return {declared->list == schema::ListKind::Keyed ? ListMerge::Keyed : ListMerge::Primitive, declared->keys, element};
}

}  // namespace patchset::patch
