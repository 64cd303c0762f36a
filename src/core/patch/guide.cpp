#include "patchset/core/patch/guide.hpp"

#include <algorithm>
#include <cstddef>

#include "patchset/core/schema/catalog.hpp"

namespace patchset::patch {
namespace {

using schema::Type;
using yaml::Node;
using yaml::Step;

/// Many CRDs leave their pod template open, or copy its fields without the keys of its lists.
bool has_keyed_containers(const Type* pod) {
  const Type* containers = schema::field_type(schema::field_type(pod, "spec"), "containers");
  return containers != nullptr && containers->list == schema::ListKind::Keyed;
}

std::ptrdiff_t count_stars(const ListRule& rule) {
  return std::ranges::count_if(rule.path.tokens, &path::Token::is_star);
}

}  // namespace

Guide::Guide(const schema::Catalog& catalog, std::span<const Options* const> options, const Node& resource)
    : catalog_(catalog), options_(options), resource_(resource) {
  for (const Options* each : options) {
    const auto at_pod = std::ranges::find_if(each->at, &path::Path::starts_in_pod);
    if (at_pod == each->at.end()) continue;
    pods_ = path::find_pods(resource, path::Start::Containers, at_pod->pod_templates.get());
    break;
  }
}

const Type* Guide::root_type(const Node& other) const {
  for (const Node* naming : {&resource_, &other}) {
    if (const schema::KindInfo* known = catalog_.find(resource_["apiVersion"].text(), (*naming)["kind"].text()))
      return or_pod_type(known->type, {});
  }
  return or_pod_type(nullptr, {});
}

const Type* Guide::field_type(const Type* parent, std::span<const Step> trail) const {
  return or_pod_type(schema::field_type(parent, trail.back().key), trail);
}

const Type* Guide::or_pod_type(const Type* declared, std::span<const Step> trail) const {
  const bool is_pod = std::ranges::any_of(
      pods_, [&](const path::Place& pod) { return pod.trail.size() == trail.size() && path::passes_like(trail, pod); });
  return is_pod && !has_keyed_containers(declared) ? schema::built_in_definition(schema::kPodTemplateName) : declared;
}

const Type* Guide::map_type(const Type* declared, const Node& map, const Node& other) const {
  if (declared != nullptr && declared->shape != schema::Shape::Any) return declared;
  for (const Node* naming : {&map, &other}) {
    const std::string_view api_version = (*naming)["apiVersion"].text();
    if (api_version.empty()) continue;
    if (const schema::KindInfo* known = catalog_.find(api_version, (*naming)["kind"].text())) return known->type;
  }
  return declared;
}

bool Guide::governs(const ListRule& rule, const Options& options, std::span<const Step> trail) const {
  const auto ends_at = [&](const path::Path& path, std::span<const Step> steps, std::size_t here) {
    return path.relate(steps, resource_, here) == path::Relation::At;
  };
  if (options.at.empty() || rule.path.start != path::Start::Here) return ends_at(rule.path, trail, 0);
  if (rule.path.tokens.size() > trail.size()) return false;
  const std::size_t here = trail.size() - rule.path.tokens.size();
  return ends_at(rule.path, trail, here) &&
         std::ranges::any_of(options.at, [&](const path::Path& at) { return ends_at(at, trail.first(here), 0); });
}

ListPlan Guide::list_plan(const Type* declared, std::span<const Step> trail) const {
  const bool is_array = declared != nullptr && declared->shape == schema::Shape::Array;
  const Type* element = is_array ? declared->element : nullptr;
  const ListRule* best = nullptr;
  for (const Options* options : options_) {
    for (const ListRule& rule : options->lists) {
      if (governs(rule, *options, trail) && (best == nullptr || count_stars(rule) < count_stars(*best))) best = &rule;
    }
  }
  if (best != nullptr) return {best->merge, best->keys, element, true};
  if (!is_array || declared->list == schema::ListKind::Atomic) return {.element = element};
  return {declared->list == schema::ListKind::Keyed ? ListMerge::Keyed : ListMerge::Primitive, declared->keys, element};
}

Node Guide::field_of(const Node& map, std::string_view key) const {
  constexpr std::size_t kLargestScanned = 256;
  if (!map.is_map() || map.size <= kLargestScanned) return map[key];
  const std::size_t place = large_maps_.try_emplace(map.data, map.entries()).first->second.find(key);
  return place != yaml::KeyIndex::kNone ? map.entries()[place].value : Node();
}

const Type* Guide::type_at(std::span<Step> trail) const {
  const Type* type = root_type({});
  // Only a map of which no schema knows needs to be looked at, so `node` follows no further than that needs.
  Node node = resource_;
  std::size_t depth_of_node = 0;
  for (std::size_t i = 0; i < trail.size(); ++i) {
    Step& step = trail[i];
    if (step.in_list) {
      const ListPlan plan = list_plan(type, trail.first(i));
      if (!plan.keys.empty()) step.keys = plan.keys;
      type = plan.element;
      node = step.element;
      depth_of_node = i + 1;
      continue;
    }
    if (type == nullptr || type->shape == schema::Shape::Any) {
      for (; depth_of_node < i; ++depth_of_node) node = field_of(node, trail[depth_of_node].key);
      if (field_of(node, "apiVersion").exists()) type = map_type(type, node, {});
    }
    type = field_type(type, trail.first(i + 1));
  }
  return type;
}

}  // namespace patchset::patch
