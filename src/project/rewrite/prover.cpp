#include "patchset/project/rewrite/prover.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "patchset/base/diag/fold.hpp"
#include "patchset/core/compare/difference.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "patchset/project/kustomize/mirror.hpp"

namespace patchset::rewrite {
namespace {

using yaml::Node;

/// Names the first difference, as in `Deployment/web would change at spec.replicas`. It quotes no value.
std::string first_difference(const std::string& before, const std::string& after) {
  yaml::Arena arena;
  const std::vector<Node> old = roots_of(yaml::parse("the build", before, arena));
  const std::vector<Node> now = roots_of(yaml::parse("the build", after, arena));
  const auto name_of = [](const Node& resource) { return to_string(krm::Identity::of(resource).ref()); };
  const auto is_opaque = [](const yaml::Change& /*change*/) { return true; };
  const schema::Catalog catalog;
  for (const Node& resource : old) {
    const auto twin = std::ranges::find(now, krm::Identity::of(resource), krm::Identity::of);
    if (twin == now.end()) return name_of(resource) + " would be renamed or missing";
    const std::vector<yaml::Change> changes = compare::changes_of({resource, *twin}, catalog, is_opaque, arena);
    if (!changes.empty())
      return fmt::format("{} would change at {}", name_of(resource), yaml::to_string(changes.front().path));
  }
  return old.size() < now.size() ? "there would be more resources"
                                 : "the same data would be in another order or spelling";
}

namespace fs = std::filesystem;

bool may_need_plugins(const kustomize::Tree& tree) {
  return !tree.first_remote().empty() || !std::ranges::all_of(tree.plugins, &kustomize::Plugin::is_built_in);
}

void note_what_was_read(const kustomize::PatchSetRun& run, Prover::Original& original) {
  const engine::Plan& plan = *run.run.result.plan;
  for (const auto& [path, role] : plan.local_files) original.patch_set_files.push_back(path);
  for (const config::Repository& repository : plan.patch_set.repositories) {
    const fs::path root = run.directory;
    if (!repository.directory.empty()) original.patch_set_files.push_back(root / repository.directory / "library.yaml");
    if (std::error_code missing; !repository.url.empty() && fs::exists(root / repository.url, missing))
      original.reads_unknown_files = true;
  }
}

void lay_out(kustomize::Mirror& mirror, const Prover::Original& before, const Trial& trial) {
  mirror.copy(before.tree, before.tree.has_charts());
  for (const std::string& file : before.patch_set_files) mirror.copy(file);
  for (const std::string& file : trial.files) mirror.copy(file);
  for (const kustomize::Plugin& plugin : before.tree.plugins) {
    if (plugin.is_foreign()) mirror.copy(plugin.lister->path);
  }
  for (const auto& [path, bytes] : trial.changes) {
    if (bytes) mirror.put(path, *bytes);
  }
  if (before.reads_unknown_files) mirror.link_the_rest();
  for (const auto& [path, bytes] : trial.changes) {
    // With its directory in the mirror, the name cannot lead through a link to the user's file.
    const fs::path copy = mirror.inside(path);
    if (std::error_code absent; !bytes && fs::canonical(copy.parent_path(), absent) == copy.parent_path())
      fs::remove(copy, absent);
  }
}

}  // namespace

kustomize::BuildSettings Prover::settings_for(const kustomize::Tree& tree) const {
  kustomize::BuildSettings settings = settings_;
  // kustomize will start the PatchSets without this command's flags, so the proof must not lean on them.
  settings.job = {};
  // What a base leaves open, an overlay may settle.
  settings.is_final = graph_.is_top(tree.top().path);
  if (settings.is_trusted && tree.has_charts()) settings.arguments.insert(settings.arguments.begin(), "--enable-helm");
  return settings;
}

Prover::Original Prover::build_original(const std::string& directory, const OnBuild& on_build) {
  Original original;
  Diagnostics diagnostics;
  diagnostics.attempt([&] {
    original.tree = kustomize::read_tree(directory, store_);
    kustomize::Build build = kustomize::build(original.tree, settings_for(original.tree), store_, sources_);
    diagnostics.append(build.diagnostics);
    if (on_build) on_build(build);
    if (diagnostics.failed()) return;
    original.output = std::move(build.output);
    original.reads_unknown_files = std::ranges::any_of(original.tree.plugins, &kustomize::Plugin::is_foreign);
    for (const kustomize::PatchSetRun& run : build.runs) note_what_was_read(run, original);
  });
  if (diagnostics.failed()) original.fault = diagnostics.first_error();
  if (original.fault && original.fault->code == Code::CannotWrite) throw Error(*original.fault);
  return original;
}

const Prover::Original& Prover::original(const std::string& directory, const OnBuild& on_build) {
  return originals_.get(directory, [&] { return build_original(directory, on_build); });
}

Diagnostic TrialBuild::in_users_terms(Diagnostic diagnostic) const {
  std::error_code missing;
  if (const fs::path file = fs::canonical(diagnostic.where.file, missing); !missing)
    diagnostic.where.file = mirror.outside(file);
  return diagnostic;
}

BuildDifference Prover::difference(const std::string& directory, const Trial& trial,
                                   const std::function<void(const TrialBuild&)>& on_same) {
  const Original& before = original(directory);
  kustomize::Mirror mirror;
  lay_out(mirror, before, trial);
  kustomize::BuildSettings settings = settings_for(before.tree);
  for (const auto& [url, local] : trial.directories_of_urls)
    settings.job.overrides.push_back(url + "=" + mirror.inside(local));

  kustomize::Store store(os::disk(),
                         trial.is_as_deployed ? kustomize::Compiled::AsWritten : kustomize::Compiled::FromSource);
  TrialBuild done{mirror, store};
  kustomize::Build& after = done.build;
  after.diagnostics.attempt([&] {
    done.tree = kustomize::read_tree(mirror.inside(before.tree.top().path), store);
    settings.enables_plugins = !trial.is_as_deployed || may_need_plugins(done.tree);
    after = kustomize::build(done.tree, settings, store, sources_);
  });
  if (!after.diagnostics.failed()) {
    if (after.output != before.output) return {first_difference(before.output, after.output)};
    if (on_same) on_same(done);
    return {};
  }
  const Diagnostic& fault = after.diagnostics.first_error();
  if (fault.code == Code::CannotWrite) throw Error(fault);
  BuildDifference difference{"it would fail: " + mirror.outside(message_with_resource(fault))};
  for (const Diagnostic& error : after.diagnostics.all()) {
    if (error.severity == Severity::Error) difference.errors.push_back(done.in_users_terms(error));
  }
  return difference;
}

}  // namespace patchset::rewrite
