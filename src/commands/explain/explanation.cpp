#include "patchset/commands/explain/explanation.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "patchset/base/diag/redact.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/compare/difference.hpp"
#include "patchset/core/krm/created.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/changes.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/embedded.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "patchset/engine/plan/use.hpp"
#include "patchset/project/job/job.hpp"

namespace patchset::commands {
namespace {

using yaml::Node;

/// Gives the patch whose document holds the cause, or else the last one, or null if none took part.
const engine::Patch* responsible_patch(const engine::Application& application, const Node& cause) {
  const auto holder = std::ranges::find_if(
      application.patches, [&](const engine::Patch* patch) { return yaml::originates_in(cause, patch->document); });
  if (holder != application.patches.end()) return *holder;
  return application.patches.empty() ? nullptr : application.patches.back();
}

/// Only the lines of a `|` block are lines of its file, so a cause in any other text has the place of that text.
Location place_of_cause(const Node& cause, const engine::Patch* patch) {
  if (patch == nullptr || cause.source != patch->document.source) return cause.where();
  const Node text = (patch->declared.exists() ? patch->declared : patch->entry->written)["patch"];
  const bool is_better = text.is_string() && text.style != yaml::Style::Literal && text.where().line != 0;
  return is_better ? text.where() : cause.where();
}

/// Credits one of the application's changes or, given an empty change, the application itself. An opt-in that led to it
/// is written on `asker`.
Credit credit_for(const engine::Application& application, const yaml::Change& change, const krm::Resource& asker,
                  const engine::Plan& plan) {
  const Node& cause = change.cause.exists() ? change.cause : application.patch;
  const auto git = plan.git_origins.find(cause.source);
  const engine::Patch* patch = responsible_patch(application, cause);
  Credit credit{application.entry, place_of_cause(cause, patch),
                git != plan.git_origins.end() ? &git->second : nullptr};
  if (patch == nullptr || patch->via == nullptr) return credit;
  for (const engine::Use* use = patch->via; use != nullptr; use = use->outer) {
    const Node asked_for = use->name.exists() ? use->name : krm::annotations(asker.original)[krm::kUse];
    credit.uses.push_back({use->fragment->name.text(), asked_for.where()});
  }
  for (const auto& [name, argument] : patch->via->arguments) {
    if (yaml::has_part_from(change.after, argument)) credit.arguments.push_back({name, argument.where()});
  }
  return credit;
}

using yaml::Change;

bool is_place_of(const engine::Patch& patch, const yaml::Trail& trail, const Node& resource) {
  return std::ranges::any_of(patch.options.at,
                             [&](const path::Path& at) { return at.relate(trail, resource) == path::Relation::At; });
}

/// Breaks the change to a string into the changes within it, each with its whole path and its cause. It gives none
/// unless the application has that string as a place of `at`.
std::vector<Change> changes_inside(const Change& change, const engine::Application& application, const Node& resource,
                                   const schema::Catalog& catalog, yaml::Arena& arena) {
  if (!change.before.is_string() || !change.after.is_string()) return {};
  std::vector<patch::AppliedPatch> applied;
  for (const engine::Patch* each : application.patches) {
    if (is_place_of(*each, change.path, resource)) applied.push_back({&each->body, &each->options});
  }
  if (applied.empty()) return {};

  Node before;
  Node after;
  // Another patch of the entry may have set the string, from or to plain text.
  const bool both_hold_data = Diagnostics().attempt([&] {
    before = yaml::read_embedded(change.before, arena);
    after = yaml::read_embedded(change.after, arena);
  });
  if (!both_hold_data) return {};

  const auto is_opaque = [](const Change& /*inner*/) { return true; };
  std::vector<Change> changes = compare::changes_of({before, after}, catalog, is_opaque, arena);
  for (Change& each : changes) each.path.insert(each.path.begin(), change.path.begin(), change.path.end());
  patch::attribute(changes, applied, resource, change.cause);
  return changes;
}

/// A reordered list is shown by what identifies each element.
Node element_names(yaml::Arena& arena, const Node& list) {
  std::vector<Node> names;
  for (const Node& item : list.items()) {
    names.push_back(item["name"].is_set() ? item["name"] : item.entries().empty() ? item : item.entries()[0].value);
  }
  return yaml::with_items(arena, {.kind = yaml::Kind::List, .style = yaml::Style::Flow}, names);
}

/// Masks all that is secret in a change.
Change presentable(Change change, const krm::Resource& resource, const secret::Mask& mask, yaml::Arena& arena) {
  change = mask.over(std::move(change), {resource.original, resource.root}, arena);
  for (Node* value : {&change.before, &change.after}) {
    if (change.op == Change::Op::Reorder && value->is_list()) *value = element_names(arena, *value);
  }
  return change;
}

/// Remembers which change last touched each field.
class FieldOwners {
 public:
  /// Notes a change, and gives the latest earlier one, before `since`, that set the same field or one around or in it.
  std::optional<std::size_t> take(const Change& change, std::size_t position, std::size_t since) {
    if (change.op == Change::Op::Reorder) return std::nullopt;
    std::optional<std::size_t> earlier;
    const auto consider = [&](std::size_t other) {
      if (other < since) earlier = std::max(earlier.value_or(0), other);
    };
    std::string field;
    for (const yaml::Step& step : change.path) {
      // Adding to what another patch added overrides nothing.
      if (const auto around = owners_.find(field); around != owners_.end() && change.op != Change::Op::Add)
        consider(around->second);
      field += yaml::to_string({&step, 1}) + "\n";
    }
    const bool inserts = change.op == Change::Op::Add && !change.path.empty() && change.path.back().in_list &&
                         change.path.back().keys.empty();
    auto inside = owners_.lower_bound(field);
    while (!inserts && inside != owners_.end() && inside->first.starts_with(field)) {
      consider(inside->second);
      inside = owners_.erase(inside);
    }
    owners_[field] = position;
    return earlier;
  }

 private:
  std::map<std::string, std::size_t> owners_;
};

/// Gives, for each resource that a `create` made or found, the first one on whose behalf it did.
using Targets = std::map<std::size_t, std::size_t>;

const krm::Resource& asker_of(std::size_t position, const Targets& targets, const engine::Result& result) {
  // A resource of the input may be what was asked for on its own behalf, so only created ones lead further.
  for (auto target = targets.find(position); target != targets.end(); target = targets.find(position)) {
    if (krm::annotations(result.resources[position].original)[krm::kUse].exists()) break;
    position = target->second;
    if (!result.resources[position].is_created) break;
  }
  return result.resources[position];
}

Explanation explain_resource(const engine::Result& result, std::size_t position, const Targets& targets,
                             const secret::Mask& mask, yaml::Arena& arena) {
  const krm::Resource& resource = result.resources[position];
  Explanation explanation{presentable_name(resource, mask), resource.original.where()};
  explanation.is_created = resource.is_created;
  if (const auto target = targets.find(position); resource.is_created && target != targets.end())
    explanation.created_for = presentable_name(result.resources[target->second], mask);
  const krm::Resource& asker = asker_of(position, targets, result);
  const auto report = result.reports.find(position);
  if (report == result.reports.end()) return explanation;
  FieldOwners owners;
  for (const engine::Application& application : report->second.applications) {
    if (application.count == 0) {
      explanation.skipped.push_back({application.skipped.empty() ? "it changes nothing" : application.skipped,
                                     credit_for(application, {}, asker, *result.plan)});
    }
    const std::size_t first = explanation.changes.size();
    const auto add = [&](const Change& change, const Change& shown) {
      explanation.changes.push_back({shown, credit_for(application, change, asker, *result.plan),
                                     owners.take(change, explanation.changes.size(), first)});
    };
    for (std::size_t i = application.first; i < application.first + application.count; ++i) {
      const Change& change = report->second.changes[i];
      const Change whole = presentable(change, resource, mask, arena);
      const std::vector<Change> inside =
          changes_inside(change, application, resource.original, result.plan->catalog, arena);
      if (inside.empty()) add(change, whole);
      // Even the keys in a secret string are secret.
      const bool is_masked = whole.before.text() == kMask || whole.after.text() == kMask;
      for (const Change& each : inside) add(each, is_masked ? whole : presentable(each, resource, mask, arena));
    }
  }
  return explanation;
}

}  // namespace

bool is_wanted(const krm::Resource& resource, const std::string& wanted) {
  const std::size_t first = wanted.find('/');
  const std::size_t last = wanted.rfind('/');
  return !krm::is_tooling(resource.role) && resource.any_name([&](const krm::Name& name) {
    return lower_case(wanted.substr(0, first)) == lower_case(name.kind) && name.name == wanted.substr(last + 1) &&
           (first == last || name.ns == wanted.substr(first + 1, last - first - 1));
  });
}

ResourceRef presentable_name(const krm::Resource& resource, const secret::Mask& mask) {
  const secret::Versions versions{resource.original, resource.root};
  ResourceRef name = resource.id.ref();
  if (mask.is_copy(resource.root["metadata"]["name"], versions)) name.name = kMask;
  if (mask.is_copy(resource.root["metadata"]["namespace"], versions)) name.ns = kMask;
  return name;
}

std::vector<Explanation> explain_resources(const engine::Result& result, const std::string& wanted,
                                           yaml::Arena& arena) {
  std::vector<Explanation> explanations;
  Targets targets;
  for (const engine::Creation& each : result.creations) {
    const bool is_first =
        each.outcome == engine::Creation::Outcome::Made || !result.resources[each.position].is_created;
    if (is_first && each.target) targets.try_emplace(each.position, *each.target);
  }
  const auto explain_all = [&](const std::vector<std::size_t>& positions) {
    std::optional<secret::Mask> mask;
    for (const std::size_t i : positions) {
      if (wanted.empty() ? !result.reports.contains(i) : !is_wanted(result.resources[i], wanted)) continue;
      if (!mask) mask = job::mask_for(result, positions);
      explanations.push_back(explain_resource(result, i, targets, *mask, arena));
    }
  };
  const std::vector<krm::InputFile>& files = result.input->files();
  for (const krm::InputFile& file : files) explain_all(result.positions_in(file));
  if (files.empty() || !files.front().path.empty()) explain_all(krm::with_followers(result.unplaced, result.resources));
  return explanations;
}

}  // namespace patchset::commands
