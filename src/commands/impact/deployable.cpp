#include "patchset/commands/impact/deployable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/commands/common/runs.hpp"
#include "patchset/project/fleet/deployments.hpp"
#include "patchset/project/kustomize/checks.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::commands::impact {
namespace {

namespace fs = std::filesystem;

ListedPatchSet as_listed(const fleet::Consumer& found) {
  return {found.patch_set, found.settings.root, !found.diagnostics.failed()};
}

ListedPatchSet decode_listed(const kustomize::Plugin& plugin, const job::Job& job) {
  ListedPatchSet listed{{.written = plugin.config},
                        job.root.empty() ? kustomize::display_path(plugin.lister->path) : job.root};
  Diagnostics faults;
  faults.attempt([&] { listed.patch_set = config::decode(plugin.config, faults); });
  config::check_pins(listed.patch_set, faults);
  listed.is_sound = !faults.failed();
  return listed;
}

std::string real_path_of(const fleet::Consumer& found) {
  std::error_code gone;
  return found.file != nullptr ? found.file->found().real_path : fs::weakly_canonical(found.path, gone).string();
}

std::string directory_holding(const std::string& name) { return fleet::place_of_name(name).parent_path(); }

class DeployableFinder {
 public:
  DeployableFinder(std::span<const std::string> paths, const fleet::Checkouts& checkouts, const job::Job& job)
      : checkouts_(checkouts), job_(job) {
    std::vector<std::string> real_paths;
    for (const std::string& each : paths) real_paths.push_back(job::real_path(each));
    const std::vector<std::string>& found = checkouts.kustomizations;
    for (const std::string& path : found)
      kustomizations_[path] = {.path = fleet::as_given(path, paths, real_paths),
                               .directory = path,
                               .is_built_on = !checkouts.graph.is_top(path)};
    os::in_parallel(found.size(), [&](std::size_t position) { read(kustomizations_.at(found[position])); });
  }

  std::vector<Deployable> find() && {
    std::vector<Deployable> all;
    for (auto& [path, each] : kustomizations_) {
      note_patch_sets_of(each);
      const auto readable = checkouts_.graph.readable().find(path);
      const bool is_component = readable != checkouts_.graph.readable().end() && readable->second->is_component();
      if (!is_component || !each.is_built_on) all.push_back(each);
    }
    for (const fleet::Consumer& found : checkouts_.consumers) {
      if (!accounted_for_.contains(real_path_of(found))) all.push_back(of_unlisted(found, found.path));
      if (found.file == nullptr) continue;
      // A link to a PatchSet is a PatchSet of the directory that it lies in.
      for (const std::string& link : std::span(found.file->found().names).subspan(1)) {
        if (directory_holding(link) != directory_holding(found.path) && !is_listed(link))
          all.push_back(of_unlisted(found, link));
      }
    }
    std::ranges::stable_sort(all, {}, &Deployable::path);
    return all;
  }

 private:
  void read(Deployable& deployable) const {
    deployable.faults.attempt([&] {
      kustomize::Tree tree = kustomize::read_tree(deployable.directory, *checkouts_.store);
      for (const kustomize::Plugin& plugin : tree.plugins) {
        if (plugin.is_ours()) deployable.patch_sets.push_back(decode_listed(plugin, job_));
      }
      deployable.tree = std::move(tree);
    });
  }

  /// A tree that cannot be read whole is taken to run the PatchSets that its parts list or lie beside.
  void note_patch_sets_of(Deployable& deployable) {
    if (deployable.tree) {
      for (const kustomize::Plugin& plugin : deployable.tree->plugins) {
        if (plugin.is_ours()) accounted_for_.insert(plugin.file->path);
      }
      return;
    }
    const kustomize::Graph& graph = checkouts_.graph;
    const std::set<std::string> reach = graph.reach_of(deployable.directory);
    const auto is_reached = [&](const kustomize::Directory* lister) { return reach.contains(lister->path); };
    for (const fleet::Consumer& found : checkouts_.consumers) {
      const std::string file = real_path_of(found);
      const std::string beside = fs::path(file).parent_path();
      const bool is_run = std::ranges::any_of(found.listers, is_reached);
      if (!is_run && !reach.contains(beside)) continue;
      deployable.patch_sets.push_back(as_listed(found));
      // One beside a sound base may be applied to that base alone.
      if (is_run || beside == deployable.directory) accounted_for_.insert(file);
    }
  }

  /// Whether a kustomization lists a file by this very name.
  [[nodiscard]] bool is_listed(const std::string& name) {
    if (listed_names_.empty()) {
      for (const auto& [path, directory] : checkouts_.graph.readable()) {
        for (const kustomize::BuildInput& input : kustomize::inputs_of(*directory)) {
          if (!input.is_remote()) listed_names_.insert(fleet::place_of_name(input.path));
        }
      }
    }
    return listed_names_.contains(fleet::place_of_name(name));
  }

  /// `name` is one of those that its file has.
  [[nodiscard]] Deployable of_unlisted(const fleet::Consumer& found, const std::string& name) const {
    const auto beside = kustomizations_.find(directory_holding(name));
    Deployable deployable = beside != kustomizations_.end() ? beside->second : Deployable();
    deployable.path = fs::path(name + found.label.substr(found.path.size())).lexically_normal();
    deployable.unlisted = name;
    ListedPatchSet& listed = deployable.patch_sets.emplace_back(as_listed(found));
    if (name != found.path && job_.root.empty()) listed.root = kustomize::display_path(directory_holding(name));
    deployable.faults.append(found.diagnostics);
    deployable.is_built_on = false;
    return deployable;
  }

  const fleet::Checkouts& checkouts_;
  const job::Job& job_;
  std::map<std::string, Deployable> kustomizations_;
  std::set<fs::path> listed_names_;      ///< These are the inputs of all kustomizations, once `is_listed` needs them.
  std::set<std::string> accounted_for_;  ///< These are the files of the PatchSets that some kustomization runs.
};

job::Manifests manifests_beside(const std::filesystem::path& file, Diagnostics& diagnostics) {
  const job::InputRequest request{.paths = {file.has_parent_path() ? file.parent_path() : "."}};
  Diagnostics unheard;
  for (const job::FoundFile& each : job::find_manifests(request, unheard).files) {
    kustomize::refuse_special_file(each.real_path);
    // The search for PatchSets has said that it skips such a file.
    if (std::error_code gone;
        fs::is_regular_file(each.real_path, gone) && fs::file_size(each.real_path, gone) > kMaxSourceFileBytes) {
      throw Error(Code::Limit, {.file = each.name()},
                  fmt::format("this file is larger than {} MiB, so the PatchSet beside it was not tried",
                              kMaxSourceFileBytes >> 20),
                  "run the command that patches it with each version");
    }
  }
  return job::read_manifests(request, diagnostics);
}

void build_tree(const kustomize::Tree& tree, const kustomize::BuildSettings& settings, kustomize::Store& store,
                source::Sources& sources, Rendering& rendering) {
  for (const kustomize::BuildInput& input : kustomize::inputs_of(tree)) kustomize::refuse_special_file(input.path);
  kustomize::Build build = kustomize::build(tree, settings, store, sources);
  rendering.diagnostics.append(build.diagnostics);
  rendering.needs_trust = build.needs_trust;
  rendering.kustomize_failed = build.kustomize_failed;
  for (kustomize::PatchSetRun& each : build.runs) rendering.runs.push_back(std::move(each.run));
  const auto built = std::make_shared<krm::Input>();
  built->add("<kustomize build>", std::move(build.output), "");
  rendering.built = built;
  rendering.resources.assign(built->items().begin(), built->items().end());
}

void apply_unlisted(const Deployable& deployable, job::Job job, source::Sources& sources, Rendering& rendering) {
  const ListedPatchSet& unlisted = deployable.patch_sets.back();
  job.root = unlisted.root;
  Diagnostics& diagnostics = rendering.diagnostics;
  job::Manifests manifests = rendering.built != nullptr ? job::Manifests{.input = rendering.built}
                                                        : manifests_beside(deployable.unlisted, diagnostics);
  const job::Run& run = rendering.runs.emplace_back(
      job::run_on(job, std::move(manifests), {unlisted.patch_set.written}, {}, sources, diagnostics));
  rendering.unlisted_has_run = true;
  rendering.resources.clear();
  for (const krm::Resource& each : run.result.resources) {
    if (!krm::is_tooling(each.role) && !each.deleted()) rendering.resources.push_back(each.root);
  }
}

}  // namespace

std::vector<Deployable> find_deployables(std::span<const std::string> paths, const fleet::Checkouts& checkouts,
                                         const job::Job& job) {
  return DeployableFinder(paths, checkouts, job).find();
}

bool has_new_version(const Deployable& deployable, const job::Job& job) {
  return std::ranges::any_of(deployable.patch_sets, [&](const ListedPatchSet& each) {
    return !job.overrides_for(each.patch_set, each.root).empty();
  });
}

Rendering render(const Deployable& deployable, const kustomize::BuildSettings& settings, kustomize::Store& store,
                 source::Sources& sources) {
  Rendering rendering{.diagnostics = deployable.faults};
  rendering.diagnostics.attempt([&] {
    if (deployable.tree && !rendering.diagnostics.failed())
      build_tree(*deployable.tree, settings, store, sources, rendering);
    if (!deployable.unlisted.empty() && !rendering.diagnostics.failed())
      apply_unlisted(deployable, settings.job, sources, rendering);
  });
  return rendering;
}

}  // namespace patchset::commands::impact
