#include <algorithm>

#include "grouping.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/embedded.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;
using Bindings = std::map<std::string_view, Node>;

bool unify(const Node& pattern, const Node& node, Bindings& bindings) {
  if (const Node name = pattern["$param"]; name.is_set())
    return can_be_argument(node) && yaml::interchangeable(bindings.emplace(name.text(), node).first->second, node);
  if (!pattern.is_collection()) return yaml::interchangeable(pattern, node);
  if (pattern.kind != node.kind || pattern.size != node.size) return false;
  return std::ranges::equal(pattern.items(), node.items(),
                            [&](const Node& a, const Node& b) { return unify(a, b, bindings); }) &&
         std::ranges::all_of(pattern.entries(), [&](const yaml::MapEntry& each) {
           return unify(each.value, node[each.key.text()], bindings);
         });
}

/// A pattern is one entry of a fragment.
struct Pattern {
  Node entry;
  Node patch;
  Node body;
  Node options;  ///< These are without `onNoMatch`, which kustomize does not have.
};

/// Gives no pattern if the fragment has an entry that no kustomization could have.
std::vector<Pattern> patterns_of(const engine::Fragment& fragment, yaml::Arena& arena) {
  std::vector<Pattern> patterns;
  if (fragment.is_short || !fragment.deprecated.empty()) return {};
  for (const Node& entry : fragment.document["patches"].items()) {
    Node patch = entry["patch"];
    Diagnostics ignored;
    if (patch.is_string()) ignored.attempt([&] { patch = yaml::read_embedded(patch, arena); });
    if (!patch.is_collection() || entry["at"].exists()) return {};
    const Node options = yaml::set(arena, entry["options"], "onNoMatch", {});
    const bool has_body = patch.is_map() && options.size == 0;
    patterns.push_back({entry, patch, has_body ? without_identity(patch, arena) : patch, options});
  }
  return patterns;
}

/// Tells whether the copy's target has all that the fragment's has.
bool is_aimed_within(const Node& pattern, const Target& target, Bindings& bindings, yaml::Arena& arena) {
  return pattern["kind"].text() == field_of(target, "kind") &&
         std::ranges::all_of(pattern.entries(), [&](const yaml::MapEntry& field) {
           const std::string key(field.key.text());
           if (!field.value.is_map()) return field.value.text() == field_of(target, key);
           const std::string literal = literal_of(target, key);
           return !literal.empty() && unify(field.value, yaml::make_string(arena, literal), bindings);
         });
}

/// Tells whether the copy is what the first patterns say, one for each of its documents.
bool stands_for(std::span<const Pattern> patterns, const PatchOccurrence& occurrence, Bindings& bindings,
                yaml::Arena& arena) {
  if (!occurrence.is_shareable || occurrence.documents.size() > patterns.size()) return false;
  for (std::size_t i = 0; i < occurrence.documents.size(); ++i) {
    const auto& [entry, patch, body, options] = patterns[i];
    if ((options.size > 0 || occurrence.options().size > 0) && !yaml::equal(options, occurrence.options()))
      return false;
    const bool fits = entry["target"].is_set()
                          ? is_aimed_within(entry["target"], occurrence.target, bindings, arena) &&
                                unify(body, occurrence.bodies[i], bindings)
                          : !occurrence.has_target() && unify(patch, occurrence.documents[i], bindings);
    if (!fits) return false;
  }
  return true;
}

/// Gives the bound values in the order of the parameters, or nothing if the fragment would refuse them.
std::optional<std::vector<Node>> arguments_for(const engine::Fragment& fragment, const Bindings& bindings) {
  std::vector<Node> arguments;
  for (const config::DeclaredParameter& parameter : fragment.parameters) {
    const auto found = bindings.find(parameter.name.text());
    const Node value = found != bindings.end() ? found->second : parameter.default_value;
    if (!value.exists() || !parameter.rules.check(parameter.name.text(), value).empty()) return std::nullopt;
    arguments.push_back(yaml::interchangeable(value, parameter.default_value) ? Node() : value);
  }
  return arguments;
}

/// Gives the use that stands for the first of these entries, and as many more as the fragment has.
std::optional<Use> use_at(std::span<const PatchOccurrence> entries, const engine::Fragment& fragment,
                          std::span<const Pattern> patterns, yaml::Arena& arena) {
  Use use;
  Bindings bindings;
  for (; !patterns.empty(); entries = entries.subspan(1)) {
    if (entries.empty() || !stands_for(patterns, entries.front(), bindings, arena)) return std::nullopt;
    const PatchOccurrence& entry = *use.copy.emplace_back(&entries.front());
    const Node target = patterns.front().entry["target"];
    use.has_target = use.has_target || (target.is_set() && target.size < entry.target.size());
    patterns = patterns.subspan(entry.documents.size());
  }
  const auto is_aimed_elsewhere = [&](const PatchOccurrence* each) { return each->target != use.copy.front()->target; };
  std::optional<std::vector<Node>> arguments = arguments_for(fragment, bindings);
  if (!arguments || (use.has_target && std::ranges::any_of(use.copy, is_aimed_elsewhere))) return std::nullopt;
  use.arguments = std::move(*arguments);
  return use;
}

}  // namespace

std::vector<Draft> find_uses(std::span<const Occurrences> lists, std::vector<const engine::Fragment*> fragments,
                             yaml::Arena& arena) {
  std::ranges::stable_sort(fragments, std::greater(), [](const engine::Fragment* each) { return each->parts.size(); });
  std::vector<Draft> drafts;
  std::set<const PatchOccurrence*> taken;
  for (const engine::Fragment* fragment : fragments) {
    const std::vector<Pattern> patterns = patterns_of(*fragment, arena);
    Draft draft{.known = fragment,
                .name = std::string(fragment->name.text()),
                .description = std::string(fragment->description)};
    for (const config::DeclaredParameter& each : fragment->parameters) draft.parameters.emplace_back(each.name.text());
    for (const Occurrences& list : lists) {
      for (std::size_t start = 0; !patterns.empty() && start < list.size(); ++start) {
        std::optional<Use> use = use_at(std::span(list).subspan(start), *fragment, patterns, arena);
        if (!use || std::ranges::any_of(use->copy, [&](const PatchOccurrence* each) { return taken.contains(each); }))
          continue;
        taken.insert(use->copy.begin(), use->copy.end());
        draft.uses.push_back(std::move(*use));
      }
    }
    if (!draft.uses.empty()) drafts.push_back(std::move(draft));
  }
  return drafts;
}

}  // namespace patchset::commands::migrate
