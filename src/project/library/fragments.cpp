#include "patchset/project/library/fragments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "patchset/core/krm/resource.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/engine/plan/misfit.hpp"

namespace patchset::library {
namespace {

template <typename Neighbours>
Names with_all_reachable(Names names, const Neighbours& neighbours_of) {
  std::vector<std::string_view> pending(names.begin(), names.end());
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    for (const std::string_view next : neighbours_of(name)) {
      if (names.emplace(next).second) pending.push_back(next);
    }
  }
  return names;
}

using engine::Fragment;
using yaml::Node;

/// The order of keys counts, since it shows where a patch writes into a string.
bool is_same_data(const Node& a, const Node& b) {
  if (a.kind != b.kind) return false;
  if (a.is_list()) return std::ranges::equal(a.items(), b.items(), is_same_data);
  if (!a.is_map()) return !a.is_set() || (a.text() == b.text() && yaml::interchangeable(a, b));
  return std::ranges::equal(a.entries(), b.entries(), [](const yaml::MapEntry& one, const yaml::MapEntry& other) {
    return is_same_data(one.key, other.key) && is_same_data(one.value, other.value);
  });
}

/// Whether two maps agree in all but one field. A null stands for an empty map.
bool is_same_but_for(std::string_view ignored, const Node& a, const Node& b) {
  const auto is_within = [&](const Node& part, const Node& whole) {
    return std::ranges::all_of(part.entries(), [&](const yaml::MapEntry& entry) {
      return entry.key.text() == ignored || is_same_data(entry.value, whole[entry.key.text()]);
    });
  };
  return is_within(a, b) && is_within(b, a);
}

bool has_same_parameters(const Fragment& a, const Fragment& b) {
  const auto is_kept = [&](const config::DeclaredParameter& old) {
    return std::ranges::any_of(b.parameters, [&](const config::DeclaredParameter& now) {
      return old.name.text() == now.name.text() && is_same_but_for("description", old.declaration, now.declaration);
    });
  };
  return a.parameters.size() == b.parameters.size() && std::ranges::all_of(a.parameters, is_kept);
}

bool is_same_patch(const engine::Patch& a, const engine::Patch& b) {
  const auto own_options = [](const engine::Patch& patch) { return krm::annotations(patch.document)[krm::kOptions]; };
  return a.entry->label == b.entry->label && a.creates == b.creates && is_same_data(a.body.written, b.body.written) &&
         is_same_but_for("patch", a.declared, b.declared) && is_same_data(own_options(a), own_options(b));
}

bool is_same_part(const Fragment::Part& a, const Fragment::Part& b) {
  if (a.index() != b.index()) return false;
  if (const auto* patch = std::get_if<engine::Patch>(&a)) return is_same_patch(*patch, std::get<engine::Patch>(b));
  const auto& old = std::get<engine::Inclusion>(a);
  const auto& now = std::get<engine::Inclusion>(b);
  return old.use.name.text() == now.use.name.text() && is_same_data(old.use.with, now.use.with) &&
         is_same_data(old.written["target"], now.written["target"]);
}

/// The entry that loads a fragment gives it a mode, options and bounds.
bool is_same_fragment(const Fragment& a, const Fragment& b) {
  return a.is_short == b.is_short && a.entry->label == b.entry->label && has_same_parameters(a, b) &&
         std::ranges::equal(a.parts, b.parts, is_same_part);
}

std::string describe_type(const Node& declaration) {
  if (declaration["x-kubernetes-int-or-string"].text() == "true") return "integer or string";
  const std::string_view type = declaration["type"].text();
  if (type == "array" && declaration["items"]["type"].is_string())
    return "array of " + describe_type(declaration["items"]);
  return type.empty() ? "any" : std::string(type);
}

std::vector<std::string> describe_rules(const Node& declaration) {
  constexpr std::array<std::string_view, 4> kShownElsewhere = {"type", "description", "default",
                                                               "x-kubernetes-int-or-string"};
  std::vector<std::string> rules;
  for (const auto& [key, value] : declaration.entries()) {
    const bool is_in_type = key.text() == "items" && value.size == 1 && value["type"].exists();
    if (is_in_type || std::ranges::find(kShownElsewhere, key.text()) != kShownElsewhere.end()) continue;
    rules.push_back(
        fmt::format("{}: {}", key.text(), value.is_string() ? std::string(value.text()) : yaml::spell(value)));
  }
  return rules;
}

ParameterDescription describe_parameter(const config::DeclaredParameter& declared) {
  ParameterDescription parameter{.name = std::string(declared.name.text()),
                                 .description = std::string(declared.description),
                                 .type = describe_type(declared.declaration),
                                 .rules = describe_rules(declared.declaration),
                                 .declaration = declared.declaration};
  if (declared.default_value.exists())
    parameter.default_value = declared.default_value.is_null() ? "null" : yaml::spell(declared.default_value);
  return parameter;
}

}  // namespace

std::vector<std::string_view> direct_uses(const engine::Fragment& fragment) {
  std::vector<std::string_view> names;
  for (const engine::Fragment::Part& part : fragment.parts) {
    const auto* inclusion = std::get_if<engine::Inclusion>(&part);
    if (inclusion != nullptr && std::ranges::find(names, inclusion->use.name.text()) == names.end())
      names.push_back(inclusion->use.name.text());
  }
  return names;
}

Names with_all_they_use(Names names, const engine::FragmentLibrary& library) {
  return with_all_reachable(std::move(names), [&](std::string_view name) {
    const engine::Fragment* fragment = library.find(name);
    return fragment != nullptr ? direct_uses(*fragment) : std::vector<std::string_view>();
  });
}

Names with_all_their_users(Names names, const engine::FragmentLibrary& library) {
  std::map<std::string_view, std::vector<std::string_view>> users;
  for (const auto& [name, fragment] : library.all()) {
    for (const std::string_view used : direct_uses(fragment)) users[used].push_back(name);
  }
  return with_all_reachable(std::move(names), [&](std::string_view name) { return users[name]; });
}

Changes compare(const engine::FragmentLibrary& before, const engine::FragmentLibrary& after) {
  Changes changes;
  Names differing;
  for (const auto& [name, old] : before.all()) {
    const Fragment* now = after.find(name);
    if (now == nullptr) changes.removed.emplace(name);
    if (now == nullptr || !is_same_fragment(old, *now)) differing.emplace(name);
    if (now != nullptr && old.deprecated.empty() && !now->deprecated.empty()) changes.deprecated.emplace(name);
  }
  for (const auto& [name, now] : after.all()) {
    if (before.find(name) == nullptr) changes.added.emplace(name);
  }
  differing.insert(changes.added.begin(), changes.added.end());
  changes.changed = with_all_their_users(std::move(differing), after);
  std::erase_if(changes.changed, [&](const std::string& name) {
    return changes.added.contains(name) || changes.removed.contains(name);
  });
  return changes;
}

std::vector<FragmentDescription> describe_fragments(const engine::FragmentLibrary& library) {
  std::vector<FragmentDescription> descriptions;
  for (const auto& [name, fragment] : library.all()) {
    const std::vector<std::string_view> uses = direct_uses(fragment);
    FragmentDescription described{.name = std::string(name),
                                  .description = std::string(fragment.description),
                                  .deprecated = std::string(fragment.deprecated),
                                  .fits = engine::fits_of(fragment, library),
                                  .creates = engine::kinds_created_by(fragment, library),
                                  .uses = {uses.begin(), uses.end()}};
    for (const config::DeclaredParameter& parameter : fragment.parameters)
      described.parameters.push_back(describe_parameter(parameter));
    descriptions.push_back(std::move(described));
  }
  return descriptions;
}

}  // namespace patchset::library
