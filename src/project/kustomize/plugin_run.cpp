#include "plugin_run.hpp"

#include <algorithm>

#include "patchset/base/diag/placed.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/krm/resource_list.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/project/kustomize/checks.hpp"
#include "patchset/project/kustomize/real_places.hpp"

namespace patchset::kustomize {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

std::string from_directory(const std::string& directory, const std::string& path) {
  if (is_remote(path)) return path;
  return display_path((fs::path(directory) / path).lexically_normal());
}

bool widens_reach(const job::Job& declared) {
  return !declared.config.empty() || !declared.patch_files.empty() || !declared.root.empty() || !declared.restricted ||
         !declared.overrides.empty();
}

bool stays_below(const std::string& directory, const job::Job& declared) {
  const auto is_below = [&](const std::string& path) {
    std::error_code missing;
    const fs::path real = fs::canonical((fs::path(directory) / path).lexically_normal(), missing);
    return is_remote(path) || (!missing && job::path_below(directory, real));
  };
  return declared.restricted && declared.overrides.empty() && is_below(declared.config) && is_below(declared.root) &&
         std::ranges::all_of(declared.patch_files, is_below);
}

/// A declared program starts in the kustomization's directory.
void add_declared_flags(const job::Job& declared, const std::string& directory, job::Job& job) {
  if (!declared.config.empty()) {
    job.config = from_directory(directory, declared.config);
    job.root.clear();
  }
  for (const std::string& path : declared.patch_files) job.patch_files.push_back(from_directory(directory, path));
  if (!declared.root.empty()) job.root = from_directory(directory, declared.root);
  if (job.default_namespace == "default") job.default_namespace = declared.default_namespace;
  std::vector<std::string> overrides = declared.overrides;
  for (std::string& each : overrides) each = engine::override_from(directory, each);
  job.overrides.insert(job.overrides.begin(), overrides.begin(), overrides.end());
  job.restricted = job.restricted && declared.restricted;
  job.strict = job.strict || declared.strict;
  job.verbose = job.verbose || declared.verbose;
}

std::string mounted_root(const krm::FunctionSpec& declared, const std::string& directory) {
  const std::string root = job::real_path(fs::path(directory) / declared.source_mount);
  if (job::path_below(directory, root)) return display_path(root);
  throw Error(Code::OutsideRoot, declared.written.where(), "this mount leads out of the kustomization's directory",
              "kustomize refuses that too; share files through a repository with `directory`");
}

/// The declared overrides come first, and are for this PatchSet alone.
void check_declared_overrides(const engine::Plan& plan, std::size_t count) {
  engine::RepositoriesMet own;
  own.add(engine::repositories_of(plan.patch_set, plan.settings.root));
  own.check(std::span(plan.settings.overrides).first(count));
}

std::string patched_stream(const job::Run& run) {
  yaml::Arena scratch;
  const krm::InputFile& file = run.manifests.input->files().front();
  return run.result.documents_of(file, scratch).rendered(file).str();
}

}  // namespace

template <typename Plugins>
const Plugin* PluginRunner::find_plugin(const Plugins& plugins, const std::string& directory, const Node& sent) {
  const krm::Identity id = krm::Identity::of(sent);
  const std::vector<std::string_view> earlier = krm::split_list(krm::annotations(sent)[krm::kPreviousNames].text());
  const Plugin* found = nullptr;
  for (const Plugin& plugin : plugins) {
    const krm::Identity written = krm::Identity::of(plugin.config);
    if (plugin.lister->path != directory || written.kind != id.kind || written.api_version != id.api_version) continue;
    if (written.name != (earlier.empty() ? id.name : earlier.front())) continue;
    if (found == nullptr || has_run(*found)) found = &plugin;
  }
  if (found != nullptr) called_.insert(found);
  return found;
}

job::Job PluginRunner::job_for(const std::string& directory, const krm::FunctionSpec& declared, bool is_in_clone) {
  job::Job job = settings_.job;
  // kustomize shows no message of a legacy plugin that succeeds.
  job.hides_warnings = job.hides_warnings || (!declared.written.exists() && !settings_.shows_warnings);
  // The plugin's shim names its own root, and a container does not get the variable.
  if (settings_.root_is_variable && !job.root.empty())
    job.root = declared.is_exec() ? from_directory(directory, job.root) : "";
  if (job.root.empty())
    job.root = declared.source_mount.empty() ? display_path(directory) : mounted_root(declared, directory);
  if (declared.flags.empty()) return job;

  const job::Job flags = placed_at(declared.written, [&] { return settings_.read_flags(declared.flags); });
  if (!settings_.is_trusted && widens_reach(flags)) {
    build_.needs_trust = true;
    throw Error(Code::OutsideRoot, declared.written.where(),
                "these args name other files, which a checkout that is not trusted may not do",
                "say it in the PatchSet instead");
  }
  if (is_in_clone && !is_switched_on(settings_.arguments, "--enable-exec") && !stays_below(directory, flags)) {
    build_.needs_trust = true;
    throw Error(Code::OutsideRoot, declared.written.where(), "these args lead a remote base out of its directory",
                "if you trust that base with your files, end the command with `-- --enable-exec`");
  }
  if ((settings_.frozen || is_switched_on(declared.flags, "--frozen")) && !flags.overrides.empty()) {
    throw Error(Code::NotPinned, declared.written.where(), "--frozen refuses the override among these args",
                "pin the repository instead");
  }
  add_declared_flags(flags, directory, job);
  return job;
}

std::unique_ptr<source::Sources> PluginRunner::stricter_sources(const krm::FunctionSpec& declared) const {
  // An override asks for another version on purpose, and a checkout's own cache is not the one at hand.
  if (!settings_.job.overrides.empty()) return nullptr;
  const bool offline = settings_.offline || (settings_.is_trusted && is_switched_on(declared.flags, "--offline"));
  const bool frozen = settings_.frozen || is_switched_on(declared.flags, "--frozen");
  if (offline == settings_.offline && frozen == settings_.frozen) return nullptr;
  return std::make_unique<source::Sources>(
      source::RemoteSettings{.offline = offline, .frozen = frozen, .timeout_seconds = settings_.timeout_seconds});
}

PatchSetRun PluginRunner::run(PluginCall call, Diagnostics& diagnostics) {
  job::GivenConfig config;
  SourceText& config_text = config.memory->add_source(display_path(call.directory), std::move(call.config));
  config.root = yaml::parse(config_text, *config.memory).documents.at(0).root;
  krm::relabel_config(config_text, config.root);
  const Plugin* plugin = find_plugin(tree_.plugins, call.directory, config.root);
  const Plugin* declared_as = plugin != nullptr ? plugin : find_plugin(remote_, call.directory, config.root);
  if (plugin != nullptr) config.root = with_real_places(config.root, plugin->config, *config.memory);

  const auto input = std::make_shared<krm::Input>();
  SourceText& text = input->add("<stdin>", std::move(call.input), "");
  relabel_resources(text, *input, tree_, plugin != nullptr ? plugin->lister : nullptr, store_);
  const krm::FunctionSpec spec =
      declared_as != nullptr ? krm::FunctionSpec::of(declared_as->config) : krm::FunctionSpec();
  const job::Job job = job_for(call.directory, spec, plugin == nullptr);
  const std::unique_ptr<source::Sources> stricter = stricter_sources(spec);
  job::Run done = job::run_on(job, {.input = input}, config, {.keeps_reports = settings_.keeps_reports},
                              stricter ? *stricter : sources_, diagnostics);
  if (const std::size_t declared = job.overrides.size() - settings_.job.overrides.size();
      declared > 0 && done.result.plan != nullptr)
    placed_at(config.root, [&] { check_declared_overrides(*done.result.plan, declared); });
  return {call.directory, std::move(done), job, plugin != nullptr ? std::optional(*plugin) : std::nullopt};
}

std::optional<std::string> PluginRunner::answer(PluginCall call) {
  Diagnostics diagnostics;
  std::optional<std::string> output;
  diagnostics.attempt([&] {
    PatchSetRun done = run(std::move(call), diagnostics);
    if (!diagnostics.failed()) output = patched_stream(done.run);
    build_.runs.push_back(std::move(done));
  });
  for (const Diagnostic& each : diagnostics.all()) build_.diagnostics.add(each);
  return output;
}

}  // namespace patchset::kustomize
