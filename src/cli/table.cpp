#include "table.hpp"

#include "completion.hpp"
#include "patchset/core/krm/resource.hpp"

namespace patchset::cli {

std::vector<ListedCommand> all_commands() {
  constexpr std::string_view kFind = "Find what is wrong in your patches";
  constexpr std::string_view kUse = "Use a library";
  constexpr std::string_view kDeploy = "Deploy it";
  constexpr std::string_view kRelease = "Release it";
  constexpr std::string_view kTools = "Set up your editor and shell";
  return {
      {"",
       filter_command(),
       {"patchset -k overlays/prod", "patchset -p patches.yaml < resources.yaml",
        "patchset -c patchset.yaml -f manifests/ --in-place"}},
      {kFind, check_command(), {"patchset check", "patchset check apps/ --since origin/main"}},
      {kFind, diff_command(), {"patchset diff -k overlays/prod", "patchset diff -c patchset.yaml -f manifests/"}},
      {kFind, explain_command(), {"patchset explain -k overlays/prod Deployment/web"}},
      {kUse,
       init_command(),
       {"patchset init overlays/prod", "patchset init --library platform",
        "patchset init overlays/dev --url https://git.example.com/platform.git"}},
      {kUse, migrate_command(), {"patchset migrate overlays/ --check", "patchset migrate overlays/ --share platform/"}},
      {kUse, list_command(), {"patchset list platform/", "patchset list -c patchset.yaml"}},
      {kDeploy, compile_command(), {"patchset compile", "patchset compile --check"}},
      {kDeploy, install_plugin_command(), {"patchset install-plugin"}},
      {kDeploy, bundle_command(), {"patchset bundle -c patchset.yaml > bundled.yaml"}},
      {kDeploy, argocd_command(), {"ARGOCD_APP_NAME=web ARGOCD_APP_NAMESPACE=shop patchset argocd"}},
      {kRelease, test_command(), {"patchset test platform/"}},
      {kRelease,
       impact_command(),
       {"patchset impact checkouts/ --override platform=v2.0.0", "patchset impact --base origin/main"}},
      {kRelease, status_command(), {"patchset status checkouts/"}},
      {kRelease,
       update_command(),
       {"patchset update --latest", "patchset update overlays/ --repository platform --to v2.0.0"}},
      {kTools, schema_command(), {"patchset schema > patchset.schema.json"}},
      {kTools,
       completion_command(),
       {"patchset completion bash > ~/.patchset.bash",
        "patchset completion fish > ~/.config/fish/completions/patchset.fish"}},
  };
}

std::vector<SharedFlag> shared_flags(SharedValues& values) {
  Arguments& arguments = values.arguments;
  job::Job& job = arguments.job;
  return {
      {Scope::Config, {"-c,--config", &arguments.configs, "The PatchSet; wins over a functionConfig", "FILE"}},
      {Scope::Manifests,
       {"-p,--patch-file", &job.patch_files, "Patches to apply, after those of any PatchSet", "PATH..."}},
      {Scope::Manifests,
       {"-f,--filename", &job.input.paths, "Read these files or directories, not standard input", "PATH..."}},
      {Scope::Manifests,
       {"-k,--kustomize", &arguments.kustomization, "Build this; kustomize gets what follows --", "DIR"}},
      {Scope::InPlace, {"-i,--in-place", &arguments.in_place, "Write changes back to the files of -f"}},
      {Scope::Exclusion,
       {"--exclude", &job.input.excludes, "Skip the files and directories that match; may be repeated", "GLOB"}},
      {Scope::Manifests,
       {"-n,--namespace", &job.default_namespace, "Match what names no namespace as if it were in this one", "NS"}},
      {Scope::Manifests, {"--allow-empty", &job.input.allows_empty, "Accept an input that holds nothing"}},
      {Scope::Manifests,
       {"--rewritten-config", &job.config_is_rewritten,
        "The file of -c is a caller's copy, so messages name fields and not lines"}},
      {Scope::Sources, {"--root", &job.root, "Where local paths start (default: the config's directory)", "DIR"}},
      {Scope::Sources,
       {"--load-restrictor",
        &values.load_restrictor,
        "LoadRestrictionsNone lets local paths leave the root",
        "MODE",
        {"LoadRestrictionsRootOnly", "LoadRestrictionsNone"}}},
      {Scope::Sources,
       {"--override", &job.overrides, "Use this ref or directory for a repository; may be repeated", "NAME=REF|DIR"}},
      {Scope::Sources, {"--frozen", &arguments.remote.frozen, "Refuse remote sources that are not pinned to a commit"}},
      {Scope::Network, {"--offline", &arguments.remote.offline, "Never connect; use what is in the cache"}},
      {Scope::Network, {"--timeout", &values.timeout, "Time limit of a fetch", "SECONDS", {}, nullptr, "60"}},
      {Scope::Messages, {"--strict", &job.strict, "Turn warnings into errors"}},
      {Scope::Messages, {"-v,--verbose", &job.verbose, "Say what was applied to what, and shorten no report"}},
      {Scope::Messages, {"--log-file", &arguments.log_file, "Copy all messages to a file", "FILE"}},
      {Scope::Messages,
       {"--diagnostics",
        &values.diagnostics,
        "Format of messages: text, json or github",
        "FORMAT",
        {"text", "json", "github"}}},
  };
}

bool fits(Scope scope, const Command& command) {
  switch (scope) {
    case Scope::Config: return command.operand != Operand::Arguments && command.operand != Operand::Nothing;
    case Scope::Manifests: return command.operand == Operand::Manifests;
    case Scope::InPlace: return command.name.empty();
    case Scope::Exclusion: return command.operand == Operand::Manifests || command.takes_excludes;
    case Scope::Sources: return command.operand != Operand::Nothing;
    case Scope::Network: return command.operand != Operand::Nothing || command.resolves_refs;
    case Scope::Messages: break;
  }
  return true;
}

std::vector<std::string_view> spellings_of(const Flag& flag) { return krm::split_list(flag.names); }

}  // namespace patchset::cli
