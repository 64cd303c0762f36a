// Finds what the API server would refuse in the finished build, and the line of a patch that answers for it.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <string>

#include "findings.hpp"
#include "patchset/core/krm/sops.hpp"
#include "patchset/core/rules/validate.hpp"
#include "patchset/core/schema/formats.hpp"
#include "patchset/project/kustomize/last_layer.hpp"

namespace patchset::inspect {
namespace {

using schema::Finding;
using yaml::Node;

/// A later layer may put another bad value in the place of a bad one, and then answers for it alone.
bool is_same_fault(const Finding& written, const Finding& built) {
  return written.fault == built.fault &&
         (written.subject != Finding::Subject::Value || written.diagnostic.message == built.diagnostic.message);
}

std::vector<Finding> faults_of_whole(const Node& resource, const schema::Catalog& catalog) {
  return rules::validate(catalog, {}, resource, {});
}

void add_placeholders(const Node& value, std::set<std::string>& places) {
  if (value.is_string() && schema::is_placeholder(value.text())) places.insert(to_string(value.where()));
  for (const Node& item : value.items()) add_placeholders(item, places);
  for (const yaml::MapEntry& entry : value.entries()) add_placeholders(entry.value, places);
}

/// Gives the places in the patches that a tool such as envsubst or SOPS rewrites before the API server sees them.
std::set<std::string> places_rewritten_later(const engine::Report& report) {
  std::set<std::string> places;
  for (const engine::Application& application : report.applications) {
    add_placeholders(application.patch, places);
    if (krm::is_encrypted(application.patch)) places.insert(to_string(application.patch.find("sops")->key.where()));
  }
  return places;
}

/// A resource that lacks a required field both before the patches and in the build is a part, for server-side apply.
bool is_applied_in_part(const krm::Resource& resource, std::span<const Finding> lasting,
                        const schema::Catalog& catalog) {
  return std::ranges::any_of(faults_of_whole(resource.original, catalog), [&](const Finding& each) {
    return each.subject == Finding::Subject::MissingField &&
           std::ranges::count(lasting, each.fault, &Finding::fault) > 0;
  });
}

struct Retyping {
  const krm::Resource* resource = nullptr;
  const yaml::Change* change = nullptr;
};

std::vector<Retyping> retypings_of(const engine::Result& result) {
  std::vector<Retyping> found;
  for (const auto& [position, report] : result.reports) {
    for (const engine::Application& application : report.applications) {
      for (const yaml::Change& change : std::span(report.changes).subspan(application.first, application.count)) {
        const bool is_retyped = change.after.is_number() || change.after.kind == yaml::Kind::Bool;
        if (application.patch.is_map() && change.before.is_string() && is_retyped)
          found.push_back({&result.resources[position], &change});
      }
    }
  }
  return found;
}

}  // namespace

schema::Catalog catalog_for(const PatchRun& done, std::span<const Node> built) {
  const engine::Result& result = done.run.result;
  schema::Catalog catalog;
  std::set<std::string_view> kinds;
  for (const auto& [position, report] : result.reports) kinds.insert(result.resources[position].id.kind);
  for (const Node& each : built) {
    if (each["kind"].text() == "CustomResourceDefinition" && kinds.contains(each["spec"]["names"]["kind"].text()))
      Diagnostics().attempt([&] { catalog.add(each); });
  }
  return catalog;
}

std::vector<Diagnostic> refusals_in(const PatchRun& done, std::span<const Node> built, const schema::Catalog& catalog,
                                    bool is_patched_later) {
  const engine::Result& result = done.run.result;
  std::vector<Diagnostic> refusals;
  for (const auto& [position, report] : result.reports) {
    const krm::Resource& resource = result.resources[position];
    if (resource.deleted() || report.changes.empty()) continue;
    schema::History history;
    for (const engine::Application& each : report.applications)
      history.add(std::span(report.changes).subspan(each.first, each.count));
    std::vector<Finding> written =
        rules::validate(catalog, resource.original, resource.root, history, schema::Stage::Layer);
    if (written.empty()) continue;
    const std::set<std::string> rewritten = places_rewritten_later(report);
    std::vector<Finding> lasting;
    const std::vector<Node> successors = kustomize::successors_of(resource, result.resources, built);
    for (const Node& successor : successors)
      std::ranges::move(faults_of_whole(successor, catalog), std::back_inserter(lasting));
    for (Finding& finding : written) {
      const auto is_it = [&](const Finding& each) { return is_same_fault(finding, each); };
      const bool is_unknown = finding.subject == Finding::Subject::UnknownField;
      const bool lasts = std::ranges::any_of(lasting, is_it);
      if (!lasts && !successors.empty() && finding.subject == Finding::Subject::Value) continue;
      if (!finding.diagnostic.is_likely_typo && (!lasts || (is_patched_later && !is_unknown))) continue;
      if (rewritten.contains(to_string(finding.diagnostic.where))) continue;
      if (finding.subject == Finding::Subject::MissingField && is_applied_in_part(resource, lasting, catalog)) continue;
      finding.diagnostic.resource = resource.id.ref();
      refusals.push_back(std::move(finding.diagnostic));
    }
  }
  return refusals;
}

bool may_inherit_quotes(const PatchRun& done) { return !retypings_of(done.run.result).empty(); }

std::vector<Diagnostic> inherited_quotes_in(const PatchRun& done, std::span<const Node> probed,
                                            std::span<const Node> plain, const schema::Catalog& catalog) {
  const engine::Result& result = done.run.result;
  std::vector<Diagnostic> findings;
  for (const auto& [resource, change] : retypings_of(result)) {
    const std::vector<Node> meant = kustomize::successors_of(*resource, result.resources, probed);
    const std::vector<Node> real = kustomize::successors_of(*resource, result.resources, plain);
    if (meant.empty() || real.empty()) continue;
    const Node value = value_at(real.front(), change->path);
    if (!value.is_string() || value.text() != change->after.text()) continue;
    const std::vector<Finding> known = faults_of_whole(meant.front(), catalog);
    const auto is_for_quotes = [&](const Finding& each) {
      return each.diagnostic.where.line == value.where().line &&
             std::ranges::count(known, each.fault, &Finding::fault) == 0;
    };
    if (std::ranges::none_of(faults_of_whole(real.front(), catalog), is_for_quotes)) continue;
    findings.push_back({Severity::Warning, Code::KustomizeDiffers, change->cause.where(),
                        fmt::format("kustomize keeps the quotes of the old value, so {} becomes a string that the API "
                                    "server refuses",
                                    yaml::to_string(change->path)),
                        "take the quotes off the old value, or write this change as a JSON patch", resource->id.ref()});
  }
  return findings;
}

}  // namespace patchset::inspect
