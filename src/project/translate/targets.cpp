#include "targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "patchset/base/text/words.hpp"
#include "patchset/core/match/index.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "refusal.hpp"
#include "writing.hpp"

namespace patchset::translate {
namespace {

using match::IdentityPattern;
using match::Pattern;
using match::Selector;
using yaml::Node;

struct TargetField {
  std::string_view name;
  std::string Target::*text;
  Pattern IdentityPattern::*pattern = nullptr;
};

constexpr std::array<TargetField, 7> kTargetFields = {{
    {"group", &Target::group, &IdentityPattern::group},
    {"version", &Target::version, &IdentityPattern::version},
    {"kind", &Target::kind, &IdentityPattern::kind},
    {"name", &Target::name, &IdentityPattern::name},
    {"namespace", &Target::ns, &IdentityPattern::ns},
    {"labelSelector", &Target::labels},
    {"annotationSelector", &Target::annotations},
}};
constexpr std::size_t kIdentityFields = 5;

Node as_node(const Target& target, yaml::Arena& arena) {
  Node map = yaml::empty_map();
  for (const TargetField& field : kTargetFields) {
    if (!(target.*field.text).empty())
      map = yaml::set(arena, map, field.name, yaml::make_string(arena, target.*field.text));
  }
  return map;
}

/// kustomize takes an empty pattern for any, so the core group needs one of its own.

std::string regex_of(const Pattern& pattern) {
  if (pattern.is_regex()) return std::string(pattern.text());
  if (pattern.is_exact()) return exact_pattern(pattern.text());
  std::string regex;
  for (const char c : pattern.text()) regex += c == '*' ? ".*" : literal_pattern({&c, 1});
  return regex;
}

std::vector<const Selector*> selectors_of(const engine::Patch& patch) {
  std::vector<const Selector*> selectors = {&patch.selector};
  for (const engine::Use* use = patch.via; use != nullptr; use = use->outer) {
    if (use->target != nullptr) selectors.push_back(use->target);
  }
  return selectors;
}

/// Tells whether `wide` matches all that `narrow` does.
bool includes(const Pattern& wide, const Pattern& narrow) {
  if (wide.is_any() || narrow.is_any()) return wide.is_any();
  return narrow.is_exact() ? wide.matches(narrow.text()) : regex_of(wide) == regex_of(narrow);
}

/// Tells whether the bounds permit every resource that fits the pattern.
bool permits_all(const match::Bounds& bounds, const IdentityPattern& selected) {
  const auto fields = std::span(kTargetFields).first(kIdentityFields);
  const auto covers = [&](const match::BoundPattern& bound) {
    return std::ranges::all_of(fields, [&](const TargetField& field) {
      return includes(bound.identity.*field.pattern, selected.*field.pattern);
    });
  };
  const auto may_shut_out = [&](const match::BoundPattern& bound) {
    const bool is_other_kind = selected.kind.is_exact() && !bound.identity.kind.matches(selected.kind.text());
    return !bound.fields && !is_other_kind;
  };
  return std::ranges::none_of(bounds.deny, may_shut_out) &&
         (!bounds.has_allow || std::ranges::any_of(bounds.allow, covers));
}

void add_requirement(std::string& selector, std::string_view more) {
  selector.append(selector.empty() || more.empty() ? "" : ",").append(more);
}

/// Tells whether the patch may write at or below a field of `metadata`.
bool may_write_metadata(const engine::Patch& patch, std::span<const std::string_view> fields) {
  const auto is_one = [&](std::string_view field) { return std::ranges::find(fields, field) != fields.end(); };
  const auto* operations = std::get_if<patch::Operations>(&patch.body.form);
  if (!patch.options.at.empty()) return true;
  if (operations == nullptr) {
    const Node metadata = patch.body.written["metadata"];
    return patch::is_expression(metadata) ||
           std::ranges::any_of(fields, [&](std::string_view field) { return metadata[field].exists(); });
  }
  const auto leads_there = [&](const path::Path& path) {
    if (path.tokens.empty()) return path.written.exists();
    const std::string& top = path.tokens[0].text();
    return top == "kind" || top == "apiVersion" ||
           (top == "metadata" && (path.tokens.size() == 1 || is_one(path.tokens[1].text())));
  };
  return std::ranges::any_of(
      *operations, [&](const patch::Operation& each) { return leads_there(each.path) || leads_there(each.from); });
}

}  // namespace

Target Target::with_annotation(std::string_view requirement) const {
  Target narrower = *this;
  add_requirement(narrower.annotations, requirement);
  return narrower;
}

std::string Target::text() const {
  yaml::Arena arena;
  return flow(as_node(*this, arena));
}

std::vector<std::size_t> Target::select(std::span<const krm::Resource> resources) const {
  yaml::Arena arena;
  const Selector selector = Selector::of_target(as_node(*this, arena));
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < resources.size(); ++position) {
    if (match::picks(selector, resources[position])) positions.push_back(position);
  }
  return positions;
}

Reach reach_of(const engine::Patch& patch) {
  Reach reach;
  IdentityPattern narrowest;
  for (const Selector* selector : selectors_of(patch)) {
    const bool is_target = selector->form == Selector::Form::Target;
    for (const TargetField& field : std::span(kTargetFields).first(kIdentityFields)) {
      const Pattern& pattern = selector->identity.*field.pattern;
      Pattern& known = narrowest.*field.pattern;
      // A document's own identity fits every name that a resource has had, and a target only the first and the last.
      const bool goes_by_history = !is_target && (field.text == &Target::name || field.text == &Target::ns);
      if (includes(pattern, known) && (pattern.is_any() || !goes_by_history)) continue;
      if (goes_by_history || !includes(known, pattern)) {
        reach.is_exact = false;
      } else {
        known = pattern;
        reach.target.*field.text = regex_of(pattern);
      }
    }
    if (!is_target) continue;
    add_requirement(reach.target.labels, selector->written["labelSelector"].text());
    add_requirement(reach.target.annotations, selector->written["annotationSelector"].text());
  }
  // kustomize no longer has the annotations of the opt-ins that were served.
  if (reach.target.annotations.find(krm::kOwnGroup) != std::string::npos) reach.is_exact = false;
  reach.is_exact = reach.is_exact && std::ranges::all_of(patch.bounds, [&](const match::Bounds* bounds) {
                     return permits_all(*bounds, narrowest);
                   });
  const std::vector<path::Path>& at = patch.options.at;
  reach.needs_pod = reach.target.kind.empty() && !at.empty() && std::ranges::all_of(at, &path::Path::starts_in_pod);
  return reach;
}

bool demands_a_match(const engine::Patch& patch) {
  using patch::OnNoMatch;
  if (!engine::sees_everything(patch)) return patch.via->written["options"]["onNoMatch"].text() == "error";
  return patch.options.on_no_match.value_or(patch.names_one_resource() ? OnNoMatch::Error : OnNoMatch::Warn) ==
         OnNoMatch::Error;
}

bool changes_own_scope(const engine::PlannedEntry& planned) {
  static constexpr std::array<std::string_view, 2> kNames = {"name", "namespace"};
  static constexpr std::array<std::string_view, 2> kLabels = {"labels", "annotations"};
  if (planned.patches.size() < 2) return false;
  const auto earlier = std::span(planned.patches).first(planned.patches.size() - 1);
  return std::ranges::any_of(planned.uses, [&](const engine::Use& use) {
    if (use.target == nullptr) return false;
    const bool reads_labels = !use.target->labels.empty() || !use.target->annotations.empty();
    return std::ranges::any_of(earlier, [&](const engine::Patch& patch) {
      return (patch.may_rename() && may_write_metadata(patch, kNames)) ||
             (reads_labels && may_write_metadata(patch, kLabels));
    });
  });
}

Address Address::of(std::size_t position, std::span<const krm::Resource> resources, bool is_brief) {
  const krm::Resource& resource = resources[position];
  // The file of created resources does not give one all the earlier names that the function does.
  const krm::Name& oldest = resource.history.empty() || resource.is_created ? resource.name : resource.history.front();
  for (const krm::Name& name : {oldest, resource.name}) {
    const Target brief{.kind = literal_pattern(resource.id.kind), .name = literal_pattern(name.name)};
    Target whole = brief;
    whole.group = exact_pattern(resource.id.group());
    whole.version = literal_pattern(resource.id.version());
    if (name.ns != krm::kNoNamespace) whole.ns = literal_pattern(name.ns);
    if (is_brief && brief.select(resources).size() == 1) return {brief, name};
    if (whole.select(resources).size() == 1) return {whole, name};
  }
  throw refusal("no target of kustomize's tells this resource from another that has, or had, the same name",
                "rename one of the two, or write the entry as a plain patch");
}

std::string Address::replacement_fields(const krm::Resource& resource) const {
  std::string fields = resource.id.group().empty() ? "" : fmt::format("group: {}, ", flow(resource.id.group()));
  fields += fmt::format("kind: {}, name: {}", flow(name.kind), flow(name.name));
  return target.ns.empty() ? fields : fmt::format("{}, namespace: {}", fields, flow(name.ns));
}

void note_selection(const engine::Patch& patch, const krm::Resource& resource, const Address& address,
                    path::Footprint& footprint) {
  const auto read = [&](std::initializer_list<yaml::Step> trail) {
    path::note(&footprint, path::Access::Kind::Value, {trail.begin(), trail.size()});
  };
  const auto read_names = [&](const IdentityPattern& pattern) {
    if (!resource.any_name([&](const krm::Name& name) { return pattern.kind.matches(name.kind); })) return;
    if (!pattern.name.matches(address.name.name)) read({{.key = "metadata"}, {.key = "name"}});
    if (!pattern.ns.matches(address.name.ns)) read({{.key = "metadata"}, {.key = "namespace"}});
  };
  for (const Selector* selector : selectors_of(patch)) {
    read_names(selector->identity);
    for (const match::Requirement& each : selector->labels)
      read({{.key = "metadata"}, {.key = "labels"}, {.key = each.key}});
    for (const match::Requirement& each : selector->annotations)
      read({{.key = "metadata"}, {.key = "annotations"}, {.key = each.key}});
  }
  for (const match::Bounds* bounds : patch.bounds) {
    for (const match::BoundPattern& each : bounds->allow) read_names(each.identity);
    for (const match::BoundPattern& each : bounds->deny) read_names(each.identity);
  }
}

}  // namespace patchset::translate
