#include "patchset/core/match/bounds.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/yaml/embedded.hpp"
#include "patchset/core/yaml/key_index.hpp"

namespace patchset::match {
namespace {

using yaml::Node;

/// This holds the places of some paths, as a tree that follows the resource's.
struct Cover {
  bool whole = false;
  std::map<std::string_view, Cover> keys{};
  std::map<std::size_t, Cover> elements{};

  [[nodiscard]] bool leads_on() const { return !keys.empty() || !elements.empty(); }
};

Cover cover_of(std::span<const path::Path* const> paths, const Node& resource) {
  Cover top;
  for (const path::Path* each : paths) {
    for (const path::Place& place : each->find(resource)) {
      Cover* cover = &top;
      for (const yaml::Step& step : place.trail)
        cover = step.in_list ? &cover->elements[step.index] : &cover->keys[step.key];
      cover->whole = true;
    }
  }
  return top;
}

/// This is a value of one version, with what is covered in it. A value that is covered whole counts as Absent.
struct Side {
  Node node{};
  const Cover* cover = nullptr;
  std::size_t index = 0;

  [[nodiscard]] bool has_cover() const { return cover != nullptr && cover->leads_on(); }

  template <typename Key>
  [[nodiscard]] Side child(const Node& value, const std::map<Key, Cover> Cover::*children, const Key& key) const {
    if (cover == nullptr) return {value};
    const auto found = (cover->*children).find(key);
    if (found == (cover->*children).end()) return {value};
    return found->second.whole ? Side() : Side{value, &found->second};
  }

  [[nodiscard]] std::vector<Side> uncovered_elements() const {
    std::vector<Side> elements;
    for (std::size_t i = 0; i < node.items().size(); ++i) {
      Side element = child(node.items()[i], &Cover::elements, i);
      element.index = i;
      if (element.node.exists()) elements.push_back(element);
    }
    return elements;
  }
};

/// Each `differ` leaves the trail at the difference that it finds.
class Comparison {
 public:
  bool differ(const Side& before, const Side& after) {
    if (yaml::shared(before.node, after.node)) return false;
    const bool same_shape = before.node.is_collection() && before.node.kind == after.node.kind;
    const bool parent_came = !before.node.is_set() && after.has_cover();
    const bool parent_went = !after.node.is_set() && before.has_cover();
    if (!same_shape && !parent_came && !parent_went) return !yaml::equal(before.node, after.node);
    return before.node.is_map() || after.node.is_map() ? maps_differ(before, after) : lists_differ(before, after);
  }

  yaml::Trail trail;

 private:
  bool maps_differ(const Side& before, const Side& after) {
    const yaml::KeyIndex old_keys(before.node.entries());
    const yaml::KeyIndex new_keys(after.node.entries());
    const auto field_differs = [&](std::string_view key, const Node& old, const Node& now) {
      trail.push_back({.key = key});
      if (differ(before.child(old, &Cover::keys, key), after.child(now, &Cover::keys, key))) return true;
      trail.pop_back();
      return false;
    };
    for (const auto& [key, now] : after.node.entries()) {
      const std::size_t old = old_keys.find(key);
      if (field_differs(key.text(), old == yaml::KeyIndex::kNone ? Node() : before.node.entries()[old].value, now))
        return true;
    }
    return std::ranges::any_of(before.node.entries(), [&](const yaml::MapEntry& old) {
      return new_keys.find(old.key) == yaml::KeyIndex::kNone && field_differs(old.key.text(), old.value, {});
    });
  }

  bool lists_differ(const Side& before, const Side& after) {
    static constexpr std::string_view kName = "name";
    const std::vector<Side> old = before.uncovered_elements();
    const std::vector<Side> now = after.uncovered_elements();
    // Where elements came, went or moved, it is the list that has changed.
    if (old.size() != now.size()) return true;
    for (std::size_t i = 0; i < now.size(); ++i) {
      const Side old_name = old[i].child(old[i].node[kName], &Cover::keys, kName);
      const Side new_name = now[i].child(now[i].node[kName], &Cover::keys, kName);
      if (!yaml::equal(old_name.node, new_name.node)) return true;
      trail.push_back({.in_list = true, .index = now[i].index, .element = now[i].node, .keys = {&kName, 1}});
      if (differ(old[i], now[i])) return true;
      trail.pop_back();
    }
    return false;
  }
};

/// Finds what `field` leads to inside strings that hold YAML or JSON, each with the trail of its string.
std::vector<path::Place> find_in_strings(const path::Path& field, const yaml::Node& resource, yaml::Arena& arena) {
  std::vector<path::Place> found;
  for (auto split = field.tokens.begin(); split != field.tokens.end(); ++split) {
    if (split == field.tokens.begin()) continue;
    const path::Path outer{field.start, {field.tokens.begin(), split}, field.written, field.pod_templates};
    const path::Path inner{path::Start::Here, {split, field.tokens.end()}};
    for (const path::Place& string : outer.find(resource)) {
      if (!string.node.is_string()) continue;
      Diagnostics plain_text;
      plain_text.attempt([&] {
        for (const path::Place& place : inner.find(yaml::read_embedded(string.node, arena)))
          found.push_back({string.trail, place.node});
      });
    }
  }
  return found;
}

/// Finds the string in which what `field` leads to has changed.
std::optional<yaml::Trail> find_change_in_strings(const path::Path& field, const yaml::Node& before,
                                                  const yaml::Node& after) {
  yaml::Arena arena;
  const std::vector<path::Place> old = find_in_strings(field, before, arena);
  const std::vector<path::Place> now = find_in_strings(field, after, arena);
  const auto [in_old, in_now] = std::ranges::mismatch(old, now, yaml::equal, &path::Place::node, &path::Place::node);
  if (in_now != now.end()) return in_now->trail;
  return in_old != old.end() ? std::optional(in_old->trail) : std::nullopt;
}

bool is_covered(const BoundPattern& pattern, const krm::Resource& resource, std::string_view destination) {
  const bool goes_there = !destination.empty() && resource.lacks_namespace();
  return resource.any_name([&](krm::Name name) {
    if (goes_there) name.ns = destination;
    return pattern.identity.matches(resource.id, name);
  });
}

/// Finds the first field that differs and lies under none of `paths`. Each version's places are found in that version,
/// so renaming an element into a path's reach gains nothing. A parent that comes or goes only for such places does not
/// count. The trail is empty if `after` is Absent.
std::optional<yaml::Trail> find_change_outside(std::span<const path::Path* const> paths, const Node& before,
                                               const Node& after) {
  const Cover old_cover = cover_of(paths, before);
  if (old_cover.whole) return std::nullopt;
  if (!after.exists()) return yaml::Trail();
  const Cover new_cover = cover_of(paths, after);
  Comparison comparison;
  if (!comparison.differ({before, &old_cover}, {after, &new_cover})) return std::nullopt;
  return std::move(comparison.trail);
}

}  // namespace

bool Bounds::permits(const krm::Resource& resource) const {
  const auto covers = [&](const BoundPattern& pattern) { return is_covered(pattern, resource, destination); };
  const auto shuts_out = [&](const BoundPattern& pattern) { return !pattern.fields && covers(pattern); };
  return std::ranges::none_of(deny, shuts_out) && (!has_allow || std::ranges::any_of(allow, covers));
}

std::optional<yaml::Trail> Bounds::forbidden_change(const krm::Resource& resource, const yaml::Node& before,
                                                    const yaml::Node& after) const {
  for (const BoundPattern& pattern : deny) {
    if (!pattern.fields || !is_covered(pattern, resource, destination)) continue;
    for (const path::Path& field : *pattern.fields) {
      if (!after.exists()) return yaml::Trail();
      if (std::optional<path::Place> place = field.first_difference(before, after)) return std::move(place->trail);
      if (std::optional<yaml::Trail> string = find_change_in_strings(field, before, after)) return string;
    }
  }
  if (!has_allow) return std::nullopt;

  std::vector<const path::Path*> allowed;
  for (const BoundPattern& pattern : allow) {
    if (!is_covered(pattern, resource, destination)) continue;
    if (!pattern.fields) return std::nullopt;
    for (const path::Path& field : *pattern.fields) allowed.push_back(&field);
  }
  return find_change_outside(allowed, before, after);
}

}  // namespace patchset::match
