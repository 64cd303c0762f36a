#include "patch_order.hpp"

#include <algorithm>

#include "patchset/core/krm/resource.hpp"
#include "patchset/core/schema/catalog.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;

/// An extent is all that one document of a patch may read or change.
struct Extent {
  std::string kind{};  ///< This is empty for any kind.
  std::string name{};  ///< This is empty for any name.
  bool selects_by_metadata = false;
  std::vector<KeyTrail> fields{};   ///< An empty trail stands for the whole resource.
  std::vector<KeyTrail> parents{};  ///< A JSON patch needs these maps, which a merge patch may make.
  bool is_merge = false;
};

/// A merge puts its elements first, so a list is one field. Only the one container of a built-in kind is looked into.
void add_merged_fields(const Node& node, const KeyTrail& trail, bool has_keyed_lists, Extent& extent) {
  const bool is_one_container = has_keyed_lists && node.is_list() && node.size == 1 && !trail.empty() &&
                                is_container_list(trail.back()) && node.items()[0]["name"].is_set();
  const Node map = is_one_container ? node.items()[0] : node;
  const auto is_directive = [](const yaml::MapEntry& field) { return field.key.text().starts_with('$'); };
  if (map.entries().empty() || std::ranges::any_of(map.entries(), is_directive)) return extent.fields.push_back(trail);
  const KeyTrail here = is_one_container ? extended(trail, map["name"].text()) : trail;
  if (is_one_container && map.size == 1) return extent.fields.push_back(here);
  for (const yaml::MapEntry& field : map.entries()) {
    if (!is_structural(trail, field) && !(is_one_container && field.key.text() == "name"))
      add_merged_fields(field.value, extended(here, field.key.text()), has_keyed_lists, extent);
  }
}

/// An operation on an element moves the others, and so changes the whole list.
void add_operation_fields(const Node& operation, Extent& extent) {
  for (const Node& pointer : {operation["path"], operation["from"]}) {
    if (!pointer.exists()) continue;
    KeyTrail trail = pointer_tokens(pointer.text());
    if (trail.empty() || trail == KeyTrail{"kind"}) extent.kind.clear();
    if (trail.empty() || trail == KeyTrail{"metadata"} || trail == KeyTrail{"metadata", "name"}) extent.name.clear();
    if (trail.size() == 1 || trail == KeyTrail{"metadata", "name"} || trail == KeyTrail{"metadata", "namespace"})
      trail.clear();
    if (!trail.empty() && is_index(trail.back())) trail.pop_back();
    if (trail.size() > 2 && trail[trail.size() - 2] != "spec" && trail[trail.size() - 2] != "metadata")
      extent.parents.emplace_back(trail.begin(), trail.end() - 1);
    extent.fields.push_back(std::move(trail));
  }
}

Extent extent_of(const PatchOccurrence& occurrence, const Node& document) {
  const krm::Identity id = krm::Identity::of(document);
  Extent extent{std::string(id.kind), std::string(id.name)};
  if (occurrence.has_target()) {
    const Target& target = occurrence.target;
    extent = {literal_of(target, "kind"), literal_of(target, "name"),
              target.contains("labelSelector") || target.contains("annotationSelector")};
  }
  // The options let a patch change a resource's kind or name.
  if (occurrence.options().size > 0 || id.kind.ends_with("List")) return {.fields = {KeyTrail()}};
  const bool is_built_in =
      extent.kind == id.kind && schema::Catalog().find(document["apiVersion"].text(), id.kind) != nullptr;
  extent.is_merge = document.is_map();
  if (extent.is_merge) add_merged_fields(document, {}, is_built_in, extent);
  for (const Node& operation : document.items()) add_operation_fields(operation, extent);
  return extent;
}

bool overlap(const KeyTrail& a, const KeyTrail& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a == a.end() || in_b == b.end()) return true;
  return is_index(*in_a) || is_index(*in_b) || (in_a != a.begin() && is_container_list(*(in_a - 1)));
}

/// Tells whether the first changes anything that the second writes, needs or selects by.
bool disturbs(const Extent& writer, const Extent& other) {
  std::vector<KeyTrail> needed = other.fields;
  if (writer.is_merge) needed.insert(needed.end(), other.parents.begin(), other.parents.end());
  if (other.selects_by_metadata) needed.push_back({"metadata"});
  return std::ranges::any_of(writer.fields, [&](const KeyTrail& field) {
    return std::ranges::any_of(needed, [&](const KeyTrail& each) { return overlap(field, each); });
  });
}

bool are_apart(const Extent& a, const Extent& b, bool has_affixes) {
  const auto differ = [](const std::string& x, const std::string& y) { return !x.empty() && !y.empty() && x != y; };
  // A resource answers to its name with a base's prefix or suffix, and without.
  const bool may_be_alias =
      has_affixes && (a.name.find(b.name) != std::string::npos || b.name.find(a.name) != std::string::npos);
  if (differ(a.kind, b.kind) || (differ(a.name, b.name) && !may_be_alias)) return true;
  return !disturbs(a, b) && !disturbs(b, a);
}

}  // namespace

bool commute(const PatchOccurrence& a, const PatchOccurrence& b) {
  if (a.documents.empty() || b.documents.empty()) return false;
  return std::ranges::all_of(a.documents, [&](const Node& x) {
    const Extent extent = extent_of(a, x);
    return std::ranges::all_of(
        b.documents, [&](const Node& y) { return are_apart(extent, extent_of(b, y), a.list_file->has_affixes); });
  });
}

}  // namespace patchset::commands::migrate
