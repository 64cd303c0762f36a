#include "patchset/project/kustomize/build.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <sstream>

#include "complaint.hpp"
#include "patchset/base/diag/placed.hpp"
#include "patchset/project/kustomize/checks.hpp"
#include "patchset/project/kustomize/last_layer.hpp"
#include "patchset/project/kustomize/mirror.hpp"
#include "patchset/project/kustomize/relay.hpp"
#include "plugin_run.hpp"
#include "remote_bases.hpp"
#include "version.hpp"

namespace patchset::kustomize {
namespace {

bool is_on_path(const char* program) {
  std::istringstream directories(os::variable("PATH"));
  for (std::string directory; std::getline(directories, directory, ':');) {
    if (access((std::filesystem::path(directory) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

Error no_kustomize() {
  return {Code::BuildFailed,
          {},
          "neither kustomize nor kubectl is on PATH",
          "install one of them, since patchset builds no kustomization itself"};
}

std::vector<std::string> words_that_build() {
  if (is_on_path("kustomize")) return {"kustomize", "build"};
  if (is_on_path("kubectl")) return {"kubectl", "kustomize"};
  throw no_kustomize();
}

void serve_config(const Plugin& plugin, Relay& relay) {
  const krm::Identity id = krm::Identity::of(plugin.config);
  placed_at(plugin.config, [&] { relay.serve(id.api_version, id.kind); });
}

/// kustomize's notices of deprecated fields quote nothing.
bool is_deprecation_notice(std::string_view line) { return line.starts_with("# Warning: "); }

/// Gives kustomize's arguments without `--output`, so that it prints the build.
std::vector<std::string> without_output_flag(std::span<const std::string> arguments) {
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word == "-o" || word == "--output") {
      ++i;
    } else if (!word.starts_with("-o") && !word.starts_with("--output=")) {
      kept.push_back(word);
    }
  }
  return kept;
}

/// Has kustomize build one tree that has passed `check_before_build`, and judges what comes of it.
class Builder {
 public:
  Builder(const Tree& tree, const BuildSettings& settings, Store& store, source::Sources& sources, Build& build)
      : tree_(tree),
        settings_(settings),
        store_(store),
        build_(build),
        copy_(scratch_tree(tree, settings.watcher.place_probes)),
        remote_bases_(settings),
        runner_(tree, settings, store, sources, build) {}

  void run() {
    report_exit(run_kustomize(tree_.top().path, build_.output));
    if (build_.diagnostics.failed()) return;
    if (settings_.watcher.see_output) settings_.watcher.see_output(build_.output);

    if (settings_.is_final) judge_last_layer(build_);
    if (settings_.is_final || settings_.is_deployed) check_denied_namespaces(build_);
    Diagnostics own;
    for (const Plugin& plugin : tree_.plugins) {
      if (!plugin.is_ours() || runner_.has_run(plugin) || is_left_out_on_purpose(plugin)) continue;
      own.error(Code::SkippedFunction, plugin.config.where(), "kustomize did not run this PatchSet",
                "list its file itself under `transformers`, rather than a directory that changes it");
    }
    warn_of_empty_plugin_files(tree_, store_, own);
    const DeployRules rules{.judges_opt_ins = settings_.always_judges_opt_ins || !build_.runs.empty(),
                            .is_deployed = settings_.is_deployed};
    if (settings_.is_final) check_output(build_.output, tree_, rules, store_, own);
    if (settings_.job.strict) own.promote_warnings();
    build_.diagnostics.append(own);
  }

 private:
  [[nodiscard]] std::string in_users_terms(std::string text) const {
    return copy_ ? copy_->outside(std::move(text)) : text;
  }

  [[nodiscard]] Location top_place() const { return {.file = display_path(tree_.top().file->path)}; }

  void set_up(Relay& relay) const {
    relay.serve("patchset.dev/v1", "PatchSet");
    if (settings_.watcher.place_probes) relay.serve("patchset.dev/v1", kProbeKind);
    for (const Plugin& plugin : tree_.plugins) {
      if (plugin.is_ours()) serve_config(plugin, relay);
    }
    if (settings_.is_trusted) relay.offer_plugins_of(plugin_home_in_use());
    if (is_on_path("git")) relay.watch_clones();
    if (!may_run_helm(settings_)) relay.forbid("helm");
    if (!is_on_path("docker")) return;
    // A tree can hide a function from us, so kustomize must be unable to start one. An exec function that the user has
    // allowed may itself need docker.
    const bool runs_any_program = settings_.is_trusted && is_switched_on(settings_.arguments, "--enable-exec");
    if (!may_run_containers(settings_) && !runs_any_program) relay.forbid("docker");
    if (settings_.offline) relay.forbid_pulls();
  }

  void prepare_clone(const std::string& clone, Relay& relay) {
    for (const Plugin& plugin : remote_bases_.prepare(clone)) {
      serve_config(plugin, relay);
      runner_.expect_remote(plugin);
    }
  }

  void report_refusal(const std::string& program) {
    build_.needs_trust = true;
    build_.diagnostics.error(Code::BuildFailed, top_place(),
                             fmt::format("its build would run {}, which this command does not allow", program),
                             fmt::format("if you trust all of this tree, end the command with `-- {}`",
                                         program == "helm" ? "--enable-helm" : "--enable-alpha-plugins"));
  }

  os::Exit run_kustomize(const std::string& directory, std::string& output) {
    Relay relay({.run_plugin = [&](PluginCall call) -> std::optional<std::string> {
                   call.directory = in_users_terms(call.directory);
                   const auto& take_call = settings_.watcher.take_call;
                   if (take_call && take_call(call, build_)) return std::move(call.input);
                   return runner_.answer(std::move(call));
                 },
                 .prepare_clone = [&](const std::string& clone) { prepare_clone(clone, relay); },
                 .note_refusal = [&](const std::string& program) { report_refusal(program); }});
    set_up(relay);

    os::Launch launch{
        .arguments = words_that_build(), .environment = relay.environment(), .is_offline = settings_.offline};
    const std::shared_future<void> version = check_version_of(launch.arguments.front());
    if (!settings_.is_trusted) launch.environment.set("GIT_ALLOW_PROTOCOL", settings_.untrusted_protocols);
    if (settings_.enables_plugins) launch.arguments.emplace_back("--enable-alpha-plugins");
    launch.arguments.push_back(copy_ ? copy_->inside(directory) : directory);
    launch.arguments.insert(launch.arguments.end(), settings_.arguments.begin(), settings_.arguments.end());
    launch.output = [&](std::string_view piece) { output += piece; };
    std::optional<os::Exit> exit = os::run(launch, os::Deadline::never());
    version.get();
    relay.finish();
    if (!exit) throw no_kustomize();
    // The annotations of `buildMetadata` repeat a path that was made to lead into the copy.
    output = in_users_terms(std::move(output));
    return std::move(*exit);
  }

  /// A PatchSet that failed has said why, and kustomize adds nothing to that.
  void report_exit(const os::Exit& exit) {
    Diagnostics& diagnostics = build_.diagnostics;
    if (exit.status != 0 && diagnostics.failed()) return;
    if (const RemoteBases::Refusal* refusal = remote_bases_.refusal_behind(exit.errors)) {
      build_.needs_trust = refusal->needs_trust;
      return diagnostics.error(refusal->fault.code, top_place(), refusal->fault.message, refusal->fault.hint);
    }
    std::string said = in_users_terms(exit.errors);
    if (!std::ranges::all_of(os::output_lines(said), is_deprecation_notice))
      said = without_secrets(std::move(said), tree_, build_.runs, store_);
    std::vector<std::string_view> lines = os::output_lines(said);
    if (exit.status == 0) {
      for (const std::string_view line : lines) {
        diagnostics.info(Code::Applied, top_place(),
                         fmt::format("kustomize says: {}", line.substr(is_deprecation_notice(line) ? 2 : 0)));
      }
      return;
    }
    std::erase_if(lines, is_deprecation_notice);
    if (!lines.empty() && lines.front().starts_with("Error: ")) lines.front().remove_prefix(sizeof "Error:");
    build_.kustomize_failed = true;
    diagnostics.error(Code::BuildFailed, top_place(),
                      lines.empty() ? fmt::format("kustomize cannot build it, and ended with status {}", exit.status)
                                    : fmt::format("kustomize cannot build it: {}", fmt::join(lines, " ")),
                      settings_.offline && said.find("network is down") != std::string::npos
                          ? "something in the build needs the network, which --offline forbids"
                          : "");
  }

  /// A directory of configs may delete or rename a PatchSet, which is meant. It may also declare it as a function,
  /// which kustomize then skips.
  bool is_left_out_on_purpose(const Plugin& plugin) {
    const Directory& lister = *plugin.lister;
    if (plugin.file == lister.file || std::ranges::count(lister.plugin_files, plugin.file->path) > 0) return false;
    return std::ranges::all_of(lister.plugin_directories, [&](const std::string& directory) {
      std::string text;
      if (run_kustomize(directory, text).status != 0) return false;
      krm::Input configs;
      configs.add(display_path(directory), std::move(text), "");
      return std::ranges::none_of(configs.items(), [](const yaml::Node& config) {
        return krm::is_own_config(config) && krm::declares_function(config);
      });
    });
  }

  const Tree& tree_;
  const BuildSettings& settings_;
  Store& store_;
  Build& build_;
  std::unique_ptr<Mirror> copy_;
  RemoteBases remote_bases_;
  PluginRunner runner_;
};

Build build_once(const Tree& tree, const BuildSettings& settings, Store& store, source::Sources& sources) {
  Build build;
  build.diagnostics.attempt([&] {
    check_before_build(tree, settings, build);
    if (!build.diagnostics.failed()) Builder(tree, settings, store, sources, build).run();
  });
  if (build.diagnostics.failed()) build.output.clear();
  return build;
}

}  // namespace

std::vector<std::string> build_command() {
  std::vector<std::string> words = words_that_build();
  check_version_of(words.front()).get();
  return words;
}

Build build(const Tree& tree, const BuildSettings& settings, Store& store, source::Sources& sources) {
  // What kustomize writes to files cannot be judged, so it writes them only after a printed build has passed.
  BuildSettings printing = settings;
  printing.arguments = without_output_flag(settings.arguments);
  Build judged = build_once(tree, printing, store, sources);
  if (judged.diagnostics.failed() || printing.arguments == settings.arguments) return judged;
  if (Build written = build_once(tree, settings, store, sources); written.diagnostics.failed()) return written;
  judged.output.clear();
  return judged;
}

}  // namespace patchset::kustomize
