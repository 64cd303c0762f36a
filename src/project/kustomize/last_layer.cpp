#include "patchset/project/kustomize/last_layer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "patchset/core/path/path.hpp"
#include "patchset/core/rules/validate.hpp"
#include "patchset/engine/apply/validation.hpp"

namespace patchset::kustomize {
namespace {

bool is_same_kind(const krm::Identity& a, const krm::Identity& b) { return a.kind == b.kind && a.group() == b.group(); }

/// Gives how well a resource of a run explains the name of a built one; 0 for not at all. Later layers add prefixes and
/// suffixes, so the longest name that is a part of it wins, and the namespace settles a tie.
std::size_t likeness(const krm::Resource& earlier, const krm::Identity& built) {
  if (earlier.deleted() || !is_same_kind(earlier.id, built)) return 0;
  if (built.name.find(earlier.id.name) == std::string_view::npos) return 0;
  return 2 * earlier.id.name.size() + (earlier.id.ns == built.ns ? 1 : 0);
}

/// Gives the finding at its patch's line, with what is true of the built resource.
Diagnostic confirmed(const engine::OpenFinding& open, const schema::Finding& now, const yaml::Node& built) {
  Diagnostic finding = open.diagnostic;
  finding.advisory = false;
  finding.severity = now.diagnostic.severity;
  finding.resource = krm::Identity::of(built).ref();
  // Only the run knows whether a patch removed the field.
  if (now.subject != schema::Finding::Subject::MissingField) finding.message = now.diagnostic.message;
  return finding;
}

std::vector<yaml::Node> resources_of(const Build& build, yaml::Arena& arena) {
  return krm::unpacked(yaml::parse("the build", build.output, arena).documents);
}

Diagnostics uncured_findings(const PatchSetRun& done, std::span<const yaml::Node> built) {
  const engine::Result& result = done.run.result;
  std::map<std::size_t, std::vector<const engine::OpenFinding*>> by_resource;
  for (const engine::OpenFinding& open : result.open_findings) by_resource[open.position].push_back(&open);

  Diagnostics uncured;
  uncured.belong_to(std::string(done.run.config.patch_set.name));
  for (const auto& [position, open_findings] : by_resource) {
    for (const yaml::Node& root : successors_of(result.resources[position], result.resources, built)) {
      const std::vector<schema::Finding> faults = rules::validate(result.plan->catalog, {}, root, {});
      for (const engine::OpenFinding* open : open_findings) {
        const auto now = std::ranges::find(faults, open->fault, &schema::Finding::fault);
        if (now != faults.end()) uncured.add(confirmed(*open, *now, root));
      }
    }
  }
  job::apply_strict(done.job, done.run.config.patch_set, uncured);
  return uncured;
}

std::vector<const match::Pattern*> denied_namespaces(const config::PatchSet& patch_set) {
  std::vector<const match::Pattern*> denied;
  for (const config::Entry* entry : patch_set.all_entries()) {
    for (const match::Bounds* bounds : engine::bounds_of(*entry, patch_set)) {
      for (const match::BoundPattern& each : bounds->deny) {
        if (!each.identity.ns.is_any()) denied.push_back(&each.identity.ns);
      }
    }
  }
  return denied;
}

/// A resource has one successor for each run of its PatchSet, and any further candidates come from other bases. This
/// keeps those that show the most changes, and then those whose identity is nearest.
void keep_likeliest(std::vector<yaml::Node>& candidates, std::size_t count, const krm::Resource& resource,
                    const engine::Report& report) {
  const auto distance = [&](const yaml::Node& built) {
    const auto is_lost = [&](const yaml::Change& change) {
      yaml::Node now = built;
      for (const yaml::Step& step : change.path) now = path::follow(now, step);
      return !yaml::equal(now, change.after);
    };
    const krm::Identity id = krm::Identity::of(built);
    return std::tuple(std::ranges::count_if(report.changes, is_lost), id.name.size(), id.ns != resource.id.ns);
  };
  std::ranges::sort(candidates, {}, distance);
  candidates.resize(std::min(candidates.size(), count));
}

/// Whether the bounds deny these changes to the resource, which is as they left it but for its namespace.
bool denies(const match::Bounds& bounds, const krm::Resource& moved, std::span<const yaml::Change> changes) {
  const match::Bounds denials{.deny = bounds.deny};
  if (!denials.permits(moved)) return true;
  const std::optional<yaml::Trail> field = denials.forbidden_change(moved, moved.original, moved.root);
  const auto is_same = [](const yaml::Step& a, const yaml::Step& b) { return a.key == b.key && a.index == b.index; };
  return field && std::ranges::any_of(changes, [&](const yaml::Change& change) {
           const auto [in_field, in_change] = std::ranges::mismatch(*field, change.path, is_same);
           return in_field == field->end() || in_change == change.path.end();
         });
}

void check_move(krm::Resource moved, const krm::Identity& built, const engine::Report& report, Diagnostics& faults) {
  if (built.ns.empty() || built.ns == moved.id.ns || moved.name.ns == krm::kNoNamespace) return;
  moved.id.ns = moved.name.ns = built.ns;
  moved.history.clear();
  for (const engine::Application& applied : report.applications) {
    const auto changes = std::span(report.changes).subspan(applied.first, applied.count);
    for (const engine::Patch* patch : applied.patches) {
      for (const match::Bounds* bounds : patch->bounds) {
        if (changes.empty() || !denies(*bounds, moved, changes)) continue;
        faults.add({Severity::Error, Code::OutOfBounds, bounds->written["deny"].where(),
                    fmt::format("{} patched it, and a later layer moved it into the namespace {}, which is denied",
                                applied.entry, built.ns),
                    "deny it by kind or name, or list the PatchSet under `transformers` where the namespace is set",
                    built.ref()});
      }
    }
  }
}

}  // namespace

std::vector<yaml::Node> successors_of(const krm::Resource& resource, std::span<const krm::Resource> run,
                                      std::span<const yaml::Node> built) {
  const auto is_explained_better = [&](const krm::Identity& id) {
    const std::size_t own = likeness(resource, id);
    return std::ranges::any_of(run, [&](const krm::Resource& other) { return likeness(other, id) > own; });
  };
  for (const bool is_renamed : {false, true}) {
    std::vector<yaml::Node> found;
    for (const yaml::Node& root : built) {
      const krm::Identity id = krm::Identity::of(root);
      const bool is_candidate = is_renamed ? is_same_kind(resource.id, id) : likeness(resource, id) > 0;
      if (is_candidate && !is_explained_better(id)) found.push_back(root);
    }
    if (!found.empty()) return found;
  }
  return {};
}

void judge_last_layer(Build& build) {
  if (std::ranges::none_of(build.diagnostics.all(), engine::is_open_finding)) return;
  yaml::Arena arena;
  const std::vector<yaml::Node> built = resources_of(build, arena);
  Diagnostics judged;
  for (const Diagnostic& each : build.diagnostics.all()) {
    if (!engine::is_open_finding(each)) judged.add(each);
  }
  for (const PatchSetRun& done : build.runs) {
    const Diagnostics uncured = uncured_findings(done, built);
    for (const Diagnostic& each : uncured.all()) judged.add(each);
  }
  build.diagnostics = std::move(judged);
}

void check_denied_namespaces(Build& build) {
  yaml::Arena arena;
  std::vector<yaml::Node> built;
  for (const PatchSetRun& done : build.runs) {
    const std::vector<const match::Pattern*> denied = denied_namespaces(done.run.result.plan->patch_set);
    if (!denied.empty() && built.empty()) built = resources_of(build, arena);
    const auto is_in_denied = [&](const yaml::Node& root) {
      const std::string_view ns = krm::Identity::of(root).ns;
      return std::ranges::any_of(denied, [&](const match::Pattern* each) { return each->matches(ns); });
    };
    if (std::ranges::none_of(built, is_in_denied)) continue;

    // Only reports tell which patch changed what. They are costly, so the run is repeated for them in this rare case.
    const engine::Result result =
        engine::apply_plan(done.run.result.plan, done.run.result.input, {.keeps_reports = true});
    const auto run_count = std::ranges::count_if(build.runs, [&](const PatchSetRun& each) {
      return each.directory == done.directory && each.run.config.patch_set.name == done.run.config.patch_set.name;
    });
    for (const auto& [position, report] : result.reports) {
      const krm::Resource& resource = result.resources[position];
      if (resource.deleted() || report.changes.empty()) continue;
      std::vector<yaml::Node> successors = successors_of(resource, result.resources, built);
      keep_likeliest(successors, static_cast<std::size_t>(run_count), resource, report);
      for (const yaml::Node& root : successors)
        check_move(resource, krm::Identity::of(root), report, build.diagnostics);
    }
  }
}

}  // namespace patchset::kustomize
