#include "obstacles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "patchset/core/krm/function_spec.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/core/source/revision.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::commands::impact {
namespace {

namespace fs = std::filesystem;
using kustomize::BuildInput;

Diagnostic obstacle(const Deployable& deployable, std::string message, std::string hint) {
  return {Severity::Error, Code::LeftOut, {.file = deployable.path}, std::move(message), std::move(hint)};
}

/// A manifest that is downloaded holds resources, and runs nothing.
bool may_be_remote_kustomization(const BuildInput& input) {
  if (!input.is_remote()) return false;
  const bool is_download = input.written.starts_with("http") && source::is_manifest_name(input.written);
  return input.role == BuildInput::Role::Plugin || (input.role == BuildInput::Role::Part && !is_download);
}

bool patches_anything(const job::Run& run) {
  return std::ranges::any_of(run.result.resources, &krm::Resource::changed);
}

bool has_file_named(const job::Run& run, std::span<const std::string_view> names) {
  return std::ranges::any_of(run.manifests.files, [&](const job::FoundFile& file) {
    return std::ranges::count(names, fs::path(file.name()).filename().string()) > 0;
  });
}

/// The signs are files that are no manifests, such as templates and values, and patches that find no target.
bool seems_fed_by_pipe(const job::Run& run) {
  return !run.manifests.passed_over.empty() || has_file_named(run, krm::kKustomizationFiles) ||
         std::ranges::count(run.result.resources, krm::Role::Unnamed, &krm::Resource::role) > 0 ||
         std::ranges::count(run.result.diagnostics.all(), Code::NoMatch, &Diagnostic::code) > 0;
}

}  // namespace

bool may_hide_patch_sets(const kustomize::Tree& tree, const kustomize::BuildSettings& settings) {
  const auto names_other_config = [&](const kustomize::Plugin& plugin) {
    if (!plugin.is_ours()) return false;
    job::Job declared;
    const bool is_read = Diagnostics().attempt([&] {
      const std::vector<std::string> flags = krm::FunctionSpec::of(plugin.config).flags;
      if (!flags.empty()) declared = settings.read_flags(flags);
    });
    return is_read && (!declared.config.empty() || !declared.patch_files.empty());
  };
  return std::ranges::any_of(tree.plugins, names_other_config) ||
         std::ranges::any_of(kustomize::inputs_of(tree), may_be_remote_kustomization);
}

std::optional<Diagnostic> obstacle_to_building(const Deployable& deployable, const kustomize::BuildSettings& settings) {
  using source::RepositoryId;
  for (const ListedPatchSet& listed : deployable.patch_sets) {
    for (const engine::Override& wanted : settings.job.overrides_for(listed.patch_set, listed.root)) {
      const auto& repositories = listed.patch_set.repositories;
      const auto own = std::ranges::find(repositories, wanted.name, &config::Repository::name);
      if (own == repositories.end()) continue;
      if (!RepositoryId::of_directory(own->directory, listed.root)
               .is_same_as(RepositoryId::of_directory(wanted.directory)))
        continue;
      return obstacle(deployable,
                      fmt::format("it reads {} already, which would be compared with itself", wanted.directory),
                      "compare it with a commit instead, as in `patchset impact --base main`");
    }
  }
  if (deployable.tree && deployable.tree->top().is_component() && deployable.unlisted.empty()) {
    return obstacle(deployable, "it is a Component, and no kustomization in the directories takes it in",
                    "name the checkouts of those that do too");
  }
  return std::nullopt;
}

std::optional<Diagnostic> doubt_about_input(const Deployable& deployable, const Rendering& before,
                                            const Rendering& after) {
  if (!before.unlisted_has_run) return std::nullopt;
  const char* hint = "run the pipe that feeds it with and without --override";
  const job::Run& run = before.runs.back();
  if (has_file_named(run, std::array<std::string_view, 1>{"Chart.yaml"}))
    return obstacle(deployable, "it lies beside a chart, whose values and release are not known", hint);
  const auto stops_at_miss = [](const Diagnostic& each) {
    return each.code == Code::NoMatch && each.severity == Severity::Error;
  };
  if (std::ranges::any_of(before.diagnostics.all(), stops_at_miss))
    return obstacle(deployable, "no kustomization lists it, and not all that it patches is in its directory", hint);
  const bool has_effect = patches_anything(run) || (after.unlisted_has_run && patches_anything(after.runs.back()));
  if (run.result.plan == nullptr || run.result.plan->diagnostics.failed() || has_effect) return std::nullopt;
  if (!before.resources.empty() && !seems_fed_by_pipe(run)) return std::nullopt;
  return obstacle(deployable, "no kustomization lists it, and what it patches is not in its directory", hint);
}

std::optional<Diagnostic> doubt_about_failure(const Deployable& deployable, const Rendering& failed,
                                              const kustomize::BuildSettings& settings,
                                              const fleet::Checkouts& checkouts) {
  std::vector<std::string> libraries;
  for (const ListedPatchSet& listed : deployable.patch_sets) {
    for (const config::Repository& each : listed.patch_set.repositories) {
      if (!each.directory.empty())
        libraries.push_back(fs::absolute(fs::path(listed.root) / each.directory).lexically_normal());
    }
  }
  const kustomize::Tree* tree = deployable.tree ? &*deployable.tree : nullptr;
  return fleet::doubt_about_failure({deployable.path, deployable.directory, tree, failed.kustomize_failed, libraries},
                                    checkouts.graph, checkouts.directories, settings);
}

}  // namespace patchset::commands::impact
