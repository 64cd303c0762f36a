#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include "patchset/base/diag/redact.hpp"
#include "patchset/commands/impact/deployable.hpp"
#include "patchset/commands/impact/verdict.hpp"
#include "patchset/core/compare/difference.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/path/path.hpp"
#include "patchset/core/secret/mask.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/scalar.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::commands::impact {
namespace {

using secret::Versions;
using secret::Zone;
using yaml::Node;

/// A shorter value, such as `true` or `admin`, turns up elsewhere by chance, and masking it there would reveal it.
constexpr std::size_t kShortestTelling = 8;

/// Secrets also hold plain words, such as a database's name, which are part of many an image and label.
bool is_plain_word(std::string_view text) {
  return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_.") == std::string_view::npos;
}

/// A Mask knows a copy of a secret by its address, which is lost on the way through kustomize. This knows its text too.
class Secrets {
 public:
  Secrets(std::span<const secret::Versions> resources, const Rendering& before, const Rendering& after);

  /// Gives the change with all that is secret masked. Its values need no memory but that of `arena`.
  [[nodiscard]] yaml::Change masked(yaml::Change change, const secret::Versions& resource, yaml::Arena& arena) const;

  /// Gives all of the later version in the same way.
  [[nodiscard]] Node masked_whole(const secret::Versions& resource, yaml::Arena& arena) const;

  [[nodiscard]] ResourceRef name_of(const secret::Versions& resource) const;

 private:
  void gather(const secret::Versions& resource, const secret::Mask& mask);
  void gather(const yaml::Node& node, secret::Zone zone, const secret::Versions& resource, const secret::Mask& mask);
  [[nodiscard]] bool gives_away(const yaml::Node& scalar, const secret::Versions& resource) const;

  secret::Mask mask_;
  std::set<std::string, std::less<>> values_;  ///< These are Secrets' data, both encoded and decoded.
  std::set<std::string, std::less<>> copies_;  ///< Patches made these of such data, in the same resource.
};

Secrets::Secrets(std::span<const Versions> resources, const Rendering& before, const Rendering& after)
    : mask_(resources) {
  for (const Versions& resource : resources) gather(resource, mask_);
  for (const Rendering* rendering : {&before, &after}) {
    for (const job::Run& run : rendering->runs) {
      for (const krm::Resource& each : run.result.resources) {
        if (!each.changed()) continue;
        const Versions resource{each.original, each.root};
        gather(resource, secret::Mask({&resource, 1}));
      }
    }
  }
}

void Secrets::gather(const Versions& resource, const secret::Mask& mask) {
  if (!mask.is_needed()) return;
  for (const Node& root : {resource.original, resource.patched}) gather(root, secret::zone_of(root), resource, mask);
}

void Secrets::gather(const Node& node, Zone zone, const Versions& resource, const secret::Mask& mask) {
  for (const Node& item : node.items()) gather(item, secret::zone_below(zone, {}, item), resource, mask);
  for (const auto& [key, value] : node.entries())
    gather(value, secret::zone_below(zone, key.text(), value), resource, mask);
  if (node.text().empty()) return;
  if (zone != Zone::Value) {
    if (mask.is_copy(node, resource)) copies_.emplace(node.text());
    return;
  }
  for (const std::string& text : {std::string(node.text()), yaml::decode_binary(node.text()).value_or("")}) {
    if (text.size() >= kShortestTelling) values_.insert(text);
  }
}

bool Secrets::gives_away(const Node& scalar, const Versions& resource) const {
  const std::string_view text = scalar.text();
  const auto is_in_it = [&](const std::string& value) {
    return text == value || (!is_plain_word(value) && text.find(value) != std::string_view::npos);
  };
  if (std::ranges::any_of(values_, is_in_it)) return true;
  return copies_.contains(text) &&
         (secret::contains_secret(resource.original) || secret::contains_secret(resource.patched));
}

yaml::Change Secrets::masked(yaml::Change change, const Versions& resource, yaml::Arena& arena) const {
  return mask_.over(std::move(change), resource, arena,
                    [&](const Node& scalar) { return gives_away(scalar, resource); });
}

Node Secrets::masked_whole(const Versions& resource, yaml::Arena& arena) const {
  return mask_.over(resource.patched, resource, {}, arena,
                    [&](const Node& scalar) { return gives_away(scalar, resource); });
}

ResourceRef Secrets::name_of(const Versions& resource) const {
  const Node& root = resource.patched.exists() ? resource.patched : resource.original;
  ResourceRef name = krm::Identity::of(root).ref();
  // This does not go by `values_`, since a Secret often holds the name of what it is for.
  if (!secret::contains_secret(root)) return name;
  if (copies_.contains(name.name)) name.name = kMask;
  if (copies_.contains(name.ns)) name.ns = kMask;
  return name;
}

bool is_from_repository(const Location& where, const engine::Plan& plan) {
  const auto holds = [&](const config::Entry* entry, const Node& document) {
    return entry->repository && document.source != nullptr && document.source->name() == where.file;
  };
  const auto is_in_fragment = [&](const auto& named) { return holds(named.second.entry, named.second.document); };
  const auto is_in_entry = [&](const engine::PlannedEntry& planned) {
    return std::ranges::any_of(planned.patches,
                               [&](const engine::Patch& each) { return holds(each.entry, each.document); });
  };
  return std::ranges::any_of(plan.fragments.all(), is_in_fragment) || std::ranges::any_of(plan.entries, is_in_entry);
}

std::optional<Location> place_in_repository(const Node& value, const engine::Plan& plan) {
  const Location where = value.where();
  const auto origin = plan.git_origins.find(value.source);
  if (origin != plan.git_origins.end()) return Location{.file = origin->second.path, .line = where.line};
  if (is_from_repository(where, plan)) return Location{.file = where.file, .line = where.line};
  return std::nullopt;
}

/// Gives the place in a shared repository that wrote `value`, which is at `trail` in one of the rendering's resources.
/// There is none for a value of the consumer's own, or for one that kustomize has changed since.
std::optional<Location> author_of(const Rendering& rendering, const Node& resource, const yaml::Trail& trail,
                                  const Node& value) {
  const krm::Identity id = krm::Identity::of(resource);
  for (std::size_t later = rendering.runs.size(); later > 0; --later) {
    const job::Run& run = rendering.runs[later - 1];
    for (const krm::Resource& each : run.result.resources) {
      // An overlay may have added to the name since.
      const bool may_be_it = each.id.kind == id.kind && id.name.find(each.id.name) != std::string_view::npos;
      if (!may_be_it || !each.changed()) continue;
      Node found = each.root;
      for (const yaml::Step& step : trail) found = path::follow(found, step);
      if (!found.exists() || !yaml::equal(found, value)) continue;
      if (std::optional<Location> place = place_in_repository(found, *run.result.plan)) return place;
    }
  }
  return std::nullopt;
}

using yaml::Change;

std::string with_any_keys(const yaml::Trail& path) {
  std::string text;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const std::string step = yaml::to_string({&path[i], 1});
    text += !path[i].keys.empty() ? "[*]" : i == 0 || step.starts_with('[') ? step : "." + step;
  }
  return text;
}

/// A reordered list is shown by what its elements are called.
Node names_of_elements(const Node& list, yaml::Arena& arena) {
  if (!list.is_list()) return list;
  std::vector<Node> names;
  for (const Node& item : list.items()) names.push_back(item["name"].is_set() ? item["name"] : item);
  return yaml::with_items(arena, list, names);
}

std::optional<Location> author_of_change(const Change& change, const secret::Versions& resource,
                                         const Rendering& before, const Rendering& after) {
  if (change.path.empty() || change.op == Change::Op::Reorder) return std::nullopt;
  if (change.after.exists()) return author_of(after, resource.patched, change.path, change.after);
  return author_of(before, resource.original, change.path, change.before);
}

}  // namespace

std::vector<Effect> effects_between(const Rendering& before, const Rendering& after, yaml::Arena& values) {
  std::vector<Effect> effects;
  const std::vector<secret::Versions> resources = compare::pair_resources(before.resources, after.resources);
  const Secrets secrets(resources, before, after);
  const schema::Catalog built_in;
  yaml::Arena scratch;
  for (const secret::Versions& resource : resources) {
    const auto is_secret = [&](const Change& change) {
      const Change shown = secrets.masked(change, resource, scratch);
      return shown.before.text() != change.before.text() || shown.after.text() != change.after.text();
    };
    for (const Change& change : compare::changes_of(resource, built_in, is_secret, scratch)) {
      Change shown = secrets.masked(change, resource, values);
      if (shown.op == Change::Op::Reorder) {
        shown.before = names_of_elements(shown.before, values);
        shown.after = names_of_elements(shown.after, values);
      }
      effects.push_back({secrets.name_of(resource), shown.op, yaml::to_string(shown.path), with_any_keys(shown.path),
                         shown.before, shown.after, author_of_change(change, resource, before, after),
                         !shown.path.empty() && shown.path.back().key == krm::kApplied});
      if (!resource.original.exists()) effects.back().new_resource = secrets.masked_whole(resource, values);
    }
  }
  return effects;
}

std::string key_of_values(const Effect& effect) {
  const auto text_of = [](const yaml::Node& value) { return value.exists() ? yaml::canonical_json(value) : ""; };
  return fmt::format("{}\n{}\n{}", static_cast<int>(effect.op), text_of(effect.before), text_of(effect.after));
}

}  // namespace patchset::commands::impact
