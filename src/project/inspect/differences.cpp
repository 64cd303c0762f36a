// Finds where kustomize's result is not what the patches say.
#include <fmt/core.h>

#include <algorithm>

#include "findings.hpp"
#include "patchset/base/diag/redact.hpp"
#include "patchset/core/compare/difference.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/path/path.hpp"
#include "patchset/core/schema/check.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/project/kustomize/last_layer.hpp"

namespace patchset::inspect {
namespace {

using yaml::Change;
using yaml::Node;

/// The API server takes a null for a missing field, and kustomize trims only some inline patches.
bool is_harmless(const Change& change) {
  const auto is_blank = [&](const Node& value) {
    return !value.is_set() || (value.size == 0 && change.path.back().key == "annotations");
  };
  const auto trimmed = [](const Node& value) {
    return value.text().substr(0, value.text().find_last_not_of(" \n") + 1);
  };
  if (change.op == Change::Op::Reorder || (is_blank(change.before) && is_blank(change.after))) return true;
  return change.after.is_string() && (change.before.is_string() || change.before.is_null()) &&
         trimmed(change.before) == trimmed(change.after);
}

bool is_same_step(const yaml::Step& a, const yaml::Step& b) {
  if (!a.in_list || !b.in_list) return a.in_list == b.in_list && a.key == b.key;
  return a.keys.empty() || b.keys.empty() ? a.index == b.index : yaml::to_string({&a, 1}) == yaml::to_string({&b, 1});
}

/// Gives the part of a patch that wrote nearest to the trail, or the last patch if none changed anything.
Node nearest_cause(const engine::Report& report, const yaml::Trail& trail) {
  Node cause = report.applications.back().patch;
  std::ptrdiff_t longest = 0;
  for (const Change& change : report.changes) {
    const std::ptrdiff_t common = std::ranges::mismatch(trail, change.path, is_same_step).in1 - trail.begin();
    if (common < longest || !change.cause.exists()) continue;
    longest = common;
    cause = change.cause;
  }
  return cause;
}

/// Words the differences in one resource.
class DifferenceWriter {
 public:
  DifferenceWriter(const krm::Resource& resource, const engine::Report& report)
      : resource_(resource),
        report_(report),
        is_secret_(secret::contains_secret(resource.original) || secret::contains_secret(resource.root)) {}

  /// The change leads from our result to kustomize's.
  [[nodiscard]] Diagnostic describe(const Change& change) const {
    const std::span<const yaml::Step> trail(change.path);
    const std::string field = yaml::to_string(trail.first(secret::follow(resource_.root, trail).visible_steps));
    const bool is_directive = patch::is_directive(trail.back().key);
    if (const Node inner = patch::find_directive(change.after); is_directive || inner.exists()) {
      const std::string_view directive = is_directive ? trail.back().key : inner.text();
      const std::string place = is_directive ? yaml::to_string(trail.first(trail.size() - 1)) : field;
      return finding(place_of(directive, change.path),
                     fmt::format("kustomize does not obey {}, and prints it in {}", directive,
                                 place.empty() ? "the resource" : place),
                     "take it out, and write that change as a JSON patch");
    }
    const Node old = value_at(resource_.original, trail);
    return finding(nearest_cause(report_, change.path), what_happens(change, old, field),
                   "write this change as a JSON patch; `patchset diff -k DIR --all` shows what kustomize does");
  }

  [[nodiscard]] Diagnostic describe_survival() const {
    return finding(nearest_cause(report_, {}), "kustomize keeps the resource, which this patch deletes", "");
  }

 private:
  [[nodiscard]] std::string what_happens(const Change& change, const Node& old, const std::string& field) const {
    const bool is_ignored = old.exists() ? yaml::equal(old, change.after) : !change.after.exists();
    if (!change.before.exists() && old.exists())
      return fmt::format("kustomize keeps {}, which the patch removes", field);
    if (is_ignored) return fmt::format("kustomize ignores what the patch says of {}", field);
    if (!change.after.exists()) return fmt::format("kustomize drops {}, which the patch does not remove", field);
    return fmt::format("kustomize sets {} to {}, where the patch {}", field, shown(change.after),
                       change.before.exists() ? "gives " + shown(change.before) : "leaves it out");
  }

  [[nodiscard]] std::string shown(const Node& value) const {
    return is_secret_ ? std::string(kMask) : schema::shown(value);
  }

  /// A directive changes nothing by itself, so it is looked for in the patches: on the trail, or else anywhere.
  [[nodiscard]] Node place_of(std::string_view directive, const yaml::Trail& trail) const {
    Node place;
    for (const engine::Application& application : report_.applications) {
      Node part = application.patch;
      for (auto step = trail.begin(); part.exists();
           part = step == trail.end() ? Node() : path::follow(part, *step++)) {
        const Node found = part.find(directive) != nullptr ? part.find(directive)->key : patch::find_directive(part);
        if (found.text() == directive) place = found;
      }
    }
    return place.exists() ? place : nearest_cause(report_, trail);
  }

  [[nodiscard]] Diagnostic finding(const Node& cause, std::string message, std::string hint) const {
    Location where = cause.where();
    if (is_secret_) where.excerpt.clear();
    return {Severity::Warning, Code::KustomizeDiffers, where, std::move(message), std::move(hint), resource_.id.ref()};
  }

  const krm::Resource& resource_;
  const engine::Report& report_;
  bool is_secret_;
};

/// Gives the resource as the next probe showed it, or else as it was printed. It is Absent if none did.
Node next_version(const krm::Resource& resource, const PatchRun& done, std::span<const PatchRun> later,
                  std::span<const Node> built) {
  const auto is_it = [&](const krm::Resource& each) {
    return each.any_name([&](const krm::Name& name) { return name == resource.name; });
  };
  for (const PatchRun& next : later) {
    const std::vector<krm::Resource>& resources = next.run.result.resources;
    if (const auto found = std::ranges::find_if(resources, is_it); found != resources.end()) return found->original;
  }
  const std::vector<Node> successors = kustomize::successors_of(resource, done.run.result.resources, built);
  return successors.empty() ? Node() : successors.front();
}

/// kustomize's other transformers add fields to maps, and give strings and `replicas` new values.
bool is_like_other_transformers(const Change& change, const Node& old) {
  const auto is_null_as_text = [](const Node& value) { return value.text() == "null"; };
  const yaml::Step& last = change.path.back();
  if (!change.after.exists() || is_null_as_text(change.after)) return false;
  if (!change.before.exists()) {
    return !old.exists() && !last.in_list && !patch::is_directive(last.key) &&
           !patch::find_directive(change.after).exists() &&
           std::ranges::none_of(change.after.entries(), is_null_as_text, &yaml::MapEntry::value);
  }
  const bool is_text = change.before.is_string() && change.after.is_string();
  return (is_text || last.key == "replicas") && !yaml::equal(old, change.after) &&
         !change.after.text().ends_with("T00:00:00Z");
}

std::vector<Change> differences_between(const Node& ours, const Node& theirs, const schema::Catalog& catalog,
                                        yaml::Arena& arena) {
  std::vector<Change> changes = compare::changes_of(
      {ours, theirs}, catalog, [](const Change&) { return true; }, arena);
  std::erase_if(changes, is_harmless);
  return changes;
}

}  // namespace

bool may_differ(const PatchRun& done, std::span<const PatchRun> later, std::span<const Node> built) {
  const engine::Result& result = done.run.result;
  yaml::Arena arena;
  for (const auto& [position, report] : result.reports) {
    const krm::Resource& resource = result.resources[position];
    const Node next = resource.deleted() ? Node() : next_version(resource, done, later, built);
    if (!next.exists()) continue;
    for (const Change& change : differences_between(krm::hide_bookkeeping(arena, resource.root),
                                                    krm::hide_bookkeeping(arena, next), result.plan->catalog, arena)) {
      if (!is_like_other_transformers(change, value_at(resource.original, change.path))) return true;
    }
  }
  return false;
}

std::vector<Node> results_by_position(const PatchRun& done) {
  const std::vector<krm::Resource>& resources = done.run.result.resources;
  const std::span<const Node> theirs = done.result->items();
  // kustomize keeps the order, so the positions differ only after a deletion.
  if (theirs.size() == resources.size()) return {theirs.begin(), theirs.end()};
  std::vector<Node> results;
  auto next = theirs.begin();
  for (const krm::Resource& resource : resources) {
    const bool is_next = next != theirs.end() && (krm::Identity::of(*next) == resource.id ||
                                                  krm::Identity::of(*next) == krm::Identity::of(resource.original));
    results.push_back(is_next ? *next++ : Node());
  }
  return results;
}

Differences differences_in(const PatchRun& done, bool may_know_more) {
  const engine::Result& result = done.run.result;
  const std::vector<Node> results = results_by_position(done);
  Differences differences;
  yaml::Arena arena;
  for (std::size_t position = 0; position < results.size(); ++position) {
    const krm::Resource& resource = result.resources[position];
    const Node ours = resource.deleted() ? Node() : krm::hide_bookkeeping(arena, resource.root);
    const Node theirs = results[position].exists() ? krm::hide_bookkeeping(arena, results[position]) : Node();
    if (yaml::equal(ours, theirs)) continue;
    const auto report = result.reports.find(position);
    if (report == result.reports.end() || !theirs.exists()) {
      differences.has_unknown_cause = true;
      continue;
    }
    const DifferenceWriter writer(resource, report->second);
    if (!ours.exists()) {
      differences.findings.push_back(writer.describe_survival());
      continue;
    }
    const schema::Catalog& catalog = result.plan->catalog;
    const bool knows_lists = !may_know_more || catalog.find(resource.id.api_version, resource.id.kind) != nullptr;
    for (const Change& change : differences_between(ours, theirs, catalog, arena)) {
      if (!knows_lists && std::ranges::any_of(change.path, &yaml::Step::in_list)) continue;
      differences.findings.push_back(writer.describe(change));
    }
  }
  return differences;
}

}  // namespace patchset::inspect
