// Picks from the engine's messages those that are true of a kustomization.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "findings.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/project/kustomize/last_layer.hpp"

namespace patchset::inspect {
namespace {

using yaml::Node;

constexpr std::array kFaultsOfPatches = {Code::Syntax,           Code::DuplicateKey, Code::InvalidSelector,
                                         Code::InvalidPath,      Code::InvalidPatch, Code::NoMatch,
                                         Code::AmbiguousMatch,   Code::CannotApply,  Code::TestFailed,
                                         Code::IdentityConflict, Code::ListOrder,    Code::DuplicateElement};

/// Whether the elements that both lists have stand in the same order.
bool keeps_order_of(const Node& old, const Node& list) {
  auto last = old.items().begin();
  for (const Node& element : list.items()) {
    const auto is_it = [&](const Node& each) { return each["name"].text() == element["name"].text(); };
    const auto found = std::ranges::find_if(old.items(), is_it);
    if (found == old.items().end()) continue;
    if (found < last) return false;
    last = found;
  }
  return true;
}

/// A patch that names every init container says in which order they are to run, and a later one may restore the old.
bool is_order_harmless(const Diagnostic& fault, const engine::Result& result, std::span<const Node> built) {
  for (const auto& [position, report] : result.reports) {
    for (const engine::Application& application : report.applications) {
      for (const yaml::Change& change : std::span(report.changes).subspan(application.first, application.count)) {
        if (change.op != yaml::Change::Op::Reorder || change.path.back().key == "env") continue;
        const Node list = value_at(application.patch, change.path);
        const krm::Resource& resource = result.resources[position];
        if (list.where() != fault.where || to_string(resource.id.ref()) != to_string(fault.resource)) continue;
        if (list.size >= change.after.size) return true;
        const auto is_restored = [&](const Node& each) {
          return keeps_order_of(value_at(resource.original, change.path), value_at(each, change.path));
        };
        const std::vector<Node> successors = kustomize::successors_of(resource, result.resources, built);
        if (!successors.empty() && std::ranges::all_of(successors, is_restored)) return true;
      }
    }
  }
  return false;
}

/// The engine's own hints for these name options that only a PatchSet has.
void fit_hint(Diagnostic& fault, const PatchRun& done) {
  if (fault.code == Code::ListOrder) {
    fault.hint = "kustomize puts a patch's elements first; name the earlier ones in the patch too, in their order";
  } else if (fault.code == Code::CannotApply && done.result != nullptr) {
    fault.hint =
        "kustomize builds this without a word; `patchset diff -k DIR --all` shows what it does, and a JSON "
        "patch can change one element alone";
  }
}

/// Gives the first field without which the target would select something, or else the target.
Node field_at_fault(const Node& target, std::span<const krm::Resource> resources) {
  yaml::Arena arena;
  for (const char* field : {"labelSelector", "annotationSelector", "namespace", "version", "group", "name", "kind"}) {
    if (!target[field].exists()) continue;
    const match::Selector wider = match::Selector::of_target(yaml::set(arena, target, field, {}));
    const auto is_selected = [&](const krm::Resource& each) { return !each.deleted() && wider.matches(each); };
    if (std::ranges::any_of(resources, is_selected)) return target[field];
  }
  return target;
}

}  // namespace

std::vector<Diagnostic> faults_of(const PatchRun& done, std::span<const Node> built) {
  const engine::Result& result = done.run.result;
  std::vector<Diagnostic> faults;
  std::set<std::string> spoilt;
  for (Diagnostic fault : result.diagnostics.all()) {
    const std::string resource = fault.resource.kind.empty() ? "" : to_string(fault.resource);
    if (fault.code == Code::Validation || spoilt.contains(resource)) continue;
    if (fault.code == Code::NoMatch && fault.severity != Severity::Error) continue;
    if (fault.code == Code::ListOrder) {
      if (is_order_harmless(fault, result, built)) continue;
      fault.severity = Severity::Warning;
    }
    if (fault.severity == Severity::Error && !resource.empty()) spoilt.insert(resource);
    if (std::ranges::count(kFaultsOfPatches, fault.code) == 0) continue;
    fit_hint(fault, done);
    faults.push_back(std::move(fault));
  }
  return faults;
}

std::vector<Target> targets_of(const PatchRun& done) {
  const engine::Result& result = done.run.result;
  // A tool such as `flux bootstrap` has yet to fill the files.
  const bool awaits_resources = result.resources.empty() && !done.lister->resource_files.empty();
  std::vector<Target> targets;
  for (const config::Entry& entry : done.run.config.patch_set.patches) {
    if (!entry.target) continue;
    Target& target = targets.emplace_back(Target{done.lister, entry.label});
    for (const Diagnostic& each : result.diagnostics.all()) {
      if (awaits_resources || each.code != Code::NoMatch || each.where != entry.target->written.where()) continue;
      target.miss = {Severity::Warning, Code::NoMatch, field_at_fault(entry.target->written, result.resources).where(),
                     fmt::format("no resource matches {}, so this patch does nothing", entry.target->describe()),
                     each.hint};
    }
  }
  return targets;
}

}  // namespace patchset::inspect
