#include "patchset/engine/apply/validation.hpp"

#include <algorithm>
#include <tuple>

#include "patchset/base/os/parallel.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/rules/validate.hpp"
#include "patchset/core/yaml/deferred.hpp"
#include "patchset/engine/plan/use.hpp"

namespace patchset::engine {
namespace {

bool lies_within(const Location& where, const yaml::Node& node) {
  if (node.source == nullptr) return false;
  const Location first = node.where();
  return where.file == first.file && where.line >= first.line && where.line <= node.source->locate(node.end).line;
}

/// Gives the last of the patches that is written at that place, or has an argument that is.
const Patch* find_author(const Location& where, const std::vector<const Patch*>& patches) {
  const auto is_there = [&](const yaml::Node& node) { return lies_within(where, node); };
  const auto found = std::find_if(patches.rbegin(), patches.rend(), [&](const Patch* patch) {
    return is_there(patch->document) || std::ranges::any_of(patch->body.arguments, is_there);
  });
  return found != patches.rend() ? *found : nullptr;
}

/// A kustomization without a kind is known by its file's name, and is the only config that may lack it.
bool is_a_kustomization(const krm::Resource& item) {
  return item.role == krm::Role::Config &&
         (!item.original["kind"].is_set() || krm::is_kustomization(item.original, ""));
}

schema::Stage stage_of(const krm::Resource& resource, bool has_later_layer) {
  const yaml::Node local = krm::annotations(resource.root)["config.kubernetes.io/local-config"];
  if (local.is_set() && local.text() != "false") return schema::Stage::Unsent;
  const bool is_in_pipeline = krm::is_from_build(resource.original) || !krm::file_path(resource.original).empty();
  return is_in_pipeline || has_later_layer ? schema::Stage::Layer : schema::Stage::Final;
}

}  // namespace

schema::History& Validation::note(std::size_t position, std::span<const Patch* const> patches) {
  Edited& edited = edited_[position];
  for (const Patch* patch : patches) {
    if (patch->via != nullptr) edited.from_fragments.push_back(patch);
  }
  return edited.history;
}

void Validation::report(Result& result) const {
  const std::span<const krm::Resource> resources = result.resources;
  const bool has_kustomization = std::ranges::any_of(resources, is_a_kustomization);
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < resources.size(); ++position) {
    if (edited_.find(position) != nullptr && !resources[position].deleted()) positions.push_back(position);
  }
  std::vector<std::vector<schema::Finding>> all_findings(positions.size());
  constexpr std::size_t kBatch = 256;
  os::in_batches(positions.size(), kBatch, [&](std::size_t i) {
    const yaml::Glance glance;
    const krm::Resource& resource = resources[positions[i]];
    const bool has_later_layer = has_kustomization || (resource.is_created && result.input->has_sent_files());
    all_findings[i] =
        rules::validate(result.plan->catalog, resource.is_created ? yaml::Node() : resource.original, resource.root,
                        edited_.find(positions[i])->history, stage_of(resource, has_later_layer));
  });
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (all_findings[i].empty()) continue;
    const std::size_t position = positions[i];
    const Edited* edited = edited_.find(position);
    const krm::Resource& resource = resources[position];
    std::vector<schema::Finding> findings = std::move(all_findings[i]);
    std::ranges::stable_sort(findings, {}, [](const schema::Finding& each) {
      return std::tie(each.diagnostic.where.file, each.diagnostic.where.line);
    });
    for (schema::Finding& finding : findings) {
      Diagnostic& message = finding.diagnostic;
      message.resource = resource.id.ref();
      if (const Patch* author = find_author(message.where, edited->from_fragments))
        message = with_chain(std::move(message), *author);
      if (is_open_finding(message)) result.open_findings.push_back({position, std::move(finding.fault), message});
      result.diagnostics.add(std::move(message));
    }
  }
}

}  // namespace patchset::engine
