#include "patchset/project/kustomize/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "patchset/base/diag/placed.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/krm/sops.hpp"
#include "patchset/core/source/download.hpp"
#include "patchset/engine/plan/own_annotations.hpp"
#include "patchset/engine/record/record.hpp"
#include "patchset/project/kustomize/graph.hpp"
#include "patchset/project/kustomize/real_places.hpp"
#include "patchset/project/kustomize/relay.hpp"

namespace patchset::kustomize {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

constexpr std::array kFieldsThatLeadOn = {"resources",  "bases",        "components",
                                          "generators", "transformers", "validators"};
constexpr std::array<std::string_view, 8> kFieldsThatKeepKinds = {
    "apiVersion", "kind", "metadata", "resources", "bases", "namePrefix", "nameSuffix", "namespace"};

[[noreturn]] void refuse_hiding(const Node& written, std::string_view what, std::string hint) {
  throw Error(Code::BuildFailed, written.where(),
              fmt::format("{}, which a checkout that is not trusted may not do", what), std::move(hint));
}

/// kustomize takes a field's name in any case, and folds some letters beyond ASCII too.
void check_field_spellings(const Directory& directory) {
  for (const yaml::MapEntry& entry : directory.document.entries()) {
    const std::string key(entry.key.text());
    const auto is_respelt = [&](const char* field) { return key != field && lower_case(key) == field; };
    if (!is_ascii(key) || std::ranges::any_of(kFieldsThatLeadOn, is_respelt))
      refuse_hiding(entry.key, "this spells a field in a way of its own", "write it in lower case");
  }
}

/// What is taken for a URL or an inline config is not followed, but kustomize may follow it if there is such a path.
void check_entries_are_what_they_seem(const Directory& directory) {
  for (const char* field : kFieldsThatLeadOn) {
    for (const Node& entry : directory.document[field].items()) {
      const bool is_unfollowed =
          std::ranges::count(directory.remotes, entry.text()) > 0 || krm::is_inline_text(entry.text());
      std::error_code missing;
      if (is_unfollowed && fs::exists(path_named_by(directory, entry.text()), missing))
        refuse_hiding(entry, "this names a path that looks like a URL or a config", "rename that");
    }
  }
  if (directory.plugin_files.size() + directory.plugin_directories.size() != directory.lists.plugins.size())
    refuse_hiding(directory.document, "this names a plugin's config that is not on disk", "name a local file");
}

void check_only_lists_configs(const Directory& directory) {
  for (const yaml::MapEntry& entry : directory.document.entries()) {
    if (std::ranges::find(kFieldsThatKeepKinds, entry.key.text()) == kFieldsThatKeepKinds.end())
      refuse_hiding(entry.key, "this changes plugins' configs", "list them as they are, under `resources`");
  }
  if (directory.bases.size() + directory.resource_files.size() != directory.lists.parts.size())
    refuse_hiding(directory.document, "this names a plugin's config that is not on disk", "name a local file");
}

void check_configs_stay_as_written(const Tree& tree) {
  for (const Directory* directory : tree.config_directories) check_only_lists_configs(*directory);
}

/// kustomize goes by the first kind that a config says it had, and by the first of two equal keys.
void check_config_has_one_name(const Node& config) {
  const Node annotations = krm::annotations(config);
  const bool has_twins =
      config.has(yaml::kMerged) || config["metadata"].has(yaml::kMerged) || annotations.has(yaml::kMerged);
  if (has_twins || annotations[krm::kPreviousKinds].exists())
    refuse_hiding(config, "this config may go by another kind", "write each key once, without `<<` or earlier kinds");
  const krm::Identity id = krm::Identity::of(config);
  placed_at(config, [&] { static_cast<void>(plugin_path(id.api_version, id.kind)); });
}

void refuse_for_want_of_trust(Code code, Location where, std::string message, std::string hint, Build& build) {
  build.needs_trust = true;
  build.diagnostics.error(code, std::move(where), std::move(message), std::move(hint));
}

void check_foreign_plugin(const Node& config, const BuildSettings& settings, Build& build) {
  const krm::Identity id = krm::Identity::of(config);
  // kustomize has the better message for a file that is no config at all.
  if (!id.complete() || krm::is_built_in_plugin(config)) return;
  const std::string name = to_string(id.ref());
  const krm::FunctionSpec spec = krm::FunctionSpec::of(config);
  if (id.group() == krm::kOwnGroup) {
    build.diagnostics.error(Code::InvalidConfig, config["kind"].where(),
                            fmt::format("kustomize cannot run a {} as a plugin", id.kind),
                            "write `kind: PatchSet`; a file of fragments goes under a PatchSet's `fragments`");
  } else if (!settings.is_trusted) {
    refuse_for_want_of_trust(Code::BuildFailed, config.where(),
                             name + " is another program's plugin, and a checkout that is not trusted may not run one",
                             "", build);
  } else if (!spec.image.empty() && !may_run_containers(settings)) {
    refuse_for_want_of_trust(Code::BuildFailed, spec.written.where(),
                             fmt::format("{} would start a container from the image {}", name, spec.image),
                             "if you trust all of this tree, end the command with `-- --enable-alpha-plugins`", build);
  } else if (spec.is_exec() && !is_switched_on(settings.arguments, "--enable-exec")) {
    refuse_for_want_of_trust(
        Code::SkippedFunction, spec.written.where(),
        fmt::format("kustomize would skip {} without a word, as it runs the program {}", name, spec.program),
        "if you trust all of this tree, end the command with `-- --enable-exec`", build);
  } else if (spec.written.exists() && spec.program.empty() && spec.image.empty()) {
    build.diagnostics.error(Code::SkippedFunction, spec.written.where(),
                            fmt::format("kustomize would skip {}, as this names no program and no image", name),
                            "write `exec: {path: PROGRAM}` or `container: {image: IMAGE}`");
  }
}

/// kustomize downloads such a file for itself, so a PatchSet in it cannot be made a legacy plugin.
void check_remote_configs(const std::string& url, const BuildSettings& settings, Build& build) {
  constexpr double kSecondsToDownload = 30;
  krm::Input file;
  // What is no file of YAML is a repository, whose clone is checked, or a fault for kustomize to report.
  Diagnostics().attempt([&] {
    const source::Endpoint endpoint = source::parse_endpoint(url);
    if (endpoint.is_http())
      file.add(endpoint.shown_url(), source::download_body(endpoint, os::Deadline(kSecondsToDownload)), url);
  });
  for (const Node& config : file.items()) {
    if (!krm::is_own_config(config)) {
      check_foreign_plugin(config, settings, build);
    } else if (krm::declares_function(config)) {
      build.diagnostics.error(Code::SkippedFunction, config.where(),
                              "a PatchSet that kustomize downloads runs here only as a legacy plugin",
                              "take its function annotation off, or copy its file into the tree");
    }
  }
}

/// The opt-in for a fragment with a mode stays on the resource once it is served, beside a record of that.
bool is_recorded(const engine::OptIn& opt_in, const Node& resource) {
  const Node annotation = krm::annotations(resource)[krm::kApplied];
  if (!annotation.is_set()) return false;
  return std::ranges::any_of(record::decode(annotation), [&](const auto& by_patch_set) {
    return opt_in.is_for(by_patch_set.first) && by_patch_set.second.contains(fmt::format("use:{}", opt_in.name));
  });
}

void check_opt_ins_were_served(const Node& resource, Severity severity, std::string_view cure,
                               Diagnostics& diagnostics) {
  for (const engine::OptIn& opt_in : engine::read_opt_ins(resource)) {
    if (is_recorded(opt_in, resource)) continue;
    const std::string server =
        opt_in.names_a_patch_set() ? fmt::format("named {}", opt_in.word.substr(0, opt_in.word.find('/'))) : "";
    diagnostics.add({severity, Code::NoEffect, krm::annotations(resource)[krm::kUse].where(),
                     fmt::format("it asks for {}, but no PatchSet {}{}with fragments ran after that", opt_in.word,
                                 server, server.empty() ? "" : " "),
                     fmt::format("{}, or take the name out of patchset.dev/use", cure),
                     krm::Identity::of(resource).ref()});
  }
}

bool is_plugin_config(const Node& document) {
  return krm::is_own_config(document) || krm::is_built_in_plugin(document) || krm::declares_function(document);
}

/// The `cure` tells how an opt-in gets served under the caller at hand.
void check_resources(std::span<const Node> resources, const DeployRules& rules, std::string_view cure,
                     Diagnostics& diagnostics) {
  // A directory that another kustomization lists under `transformers` builds to configs alone.
  const bool has_only_configs = std::ranges::all_of(resources, is_plugin_config);
  for (const Node& resource : resources) {
    diagnostics.attempt([&] {
      check_opt_ins_were_served(resource, rules.judges_opt_ins ? Severity::Error : Severity::Warning, cure,
                                diagnostics);
    });
    if (krm::is_patch_set(resource)) {
      diagnostics.add({.severity = has_only_configs ? Severity::Warning : Severity::Error,
                       .code = Code::NoEffect,
                       .where = resource.where(),
                       .message = "this PatchSet is printed as a resource, and patches nothing",
                       .hint = "list it under `transformers`, and not under `resources`",
                       .resource = krm::Identity::of(resource).ref(),
                       .advisory = has_only_configs});
    }
    if (const Node key = krm::find_stranded_cipher_text(resource); key.exists()) {
      diagnostics.add(
          {rules.is_deployed ? Severity::Error : Severity::Warning, Code::Encrypted, key.where(),
           fmt::format("its value for {} is SOPS ciphertext, which nothing can decrypt after the build", key.text()),
           "decrypt the generator's env file before the build, or list an encrypted Secret under "
           "`resources`, or name the encrypted file under the generator's `files`",
           krm::Identity::of(resource).ref()});
    }
  }
}

}  // namespace

void check_nothing_is_hidden(const Tree& tree) {
  for (const Directory* directory : tree.directories) {
    check_field_spellings(*directory);
    check_entries_are_what_they_seem(*directory);
  }
  check_configs_stay_as_written(tree);
  for (const Plugin& plugin : tree.plugins) check_config_has_one_name(plugin.config);
}

bool may_change_configs(const Tree& tree) {
  return !tree.remote_configs.empty() || !Diagnostics().attempt([&] { check_configs_stay_as_written(tree); });
}

bool is_switched_on(std::span<const std::string> arguments, std::string_view flag) {
  bool is_on = false;
  for (const std::string_view word : arguments) {
    if (word.substr(0, word.find('=')) != flag) continue;
    is_on = word == flag || word.find_first_of("tT1", flag.size()) == flag.size() + 1;
  }
  return is_on;
}

bool may_run_helm(const BuildSettings& settings) {
  return settings.is_trusted || is_switched_on(settings.arguments, "--enable-helm");
}

bool may_run_containers(const BuildSettings& settings) {
  return settings.is_trusted && is_switched_on(settings.arguments, "--enable-alpha-plugins");
}

void refuse_special_file(const std::string& path) {
  if (std::error_code missing; std::filesystem::is_other(path, missing))
    throw Error(Code::CannotRead, {.file = display_path(path)}, "this is not a regular file");
}

void check_before_build(const Tree& tree, const BuildSettings& settings, Build& build) {
  Diagnostics& diagnostics = build.diagnostics;
  if (!settings.is_trusted && !diagnostics.attempt([&] { check_nothing_is_hidden(tree); })) build.needs_trust = true;
  if (!settings.is_trusted) {
    for (const BuildInput& input : inputs_of(tree)) diagnostics.attempt([&] { refuse_special_file(input.path); });
  }
  for (const Plugin& plugin : tree.plugins) {
    if (!plugin.is_ours()) check_foreign_plugin(plugin.config, settings, build);
  }
  if (!may_run_helm(settings) && tree.has_charts()) {
    refuse_for_want_of_trust(Code::BuildFailed, {.file = display_path(tree.top().file->path)},
                             "its build needs helm, which a checkout that is not trusted may not run",
                             "to allow it, end patchset's command with `-- --enable-helm`", build);
  }
  if (const std::string remote = settings.offline ? tree.first_remote() : ""; !remote.empty()) {
    diagnostics.error(Code::Offline, {.file = display_path(tree.top().path)},
                      fmt::format("its build needs {}, and --offline forbids fetching it", remote),
                      "kustomize keeps no cache; `kustomize localize` makes a copy that needs no network, and "
                      "`kustomize build --enable-helm` leaves each chart in the tree");
  }
  if (diagnostics.failed()) return;
  for (const std::string& url : tree.remote_configs) check_remote_configs(url, settings, build);
}

void warn_of_empty_plugin_files(const Tree& tree, Store& store, Diagnostics& diagnostics) {
  for (const Directory* directory : tree.directories) {
    for (const std::string& path : directory->plugin_files) {
      if (std::ranges::any_of(store.file(path).stream.documents, &Node::is_set, &yaml::Document::root)) continue;
      diagnostics.warn(Code::NoEffect, {.file = display_path(path)},
                       "this file holds no config, so kustomize runs nothing",
                       fmt::format("restore it, or take it out of {}", display_path(directory->file->path)));
    }
  }
}

void check_deployable(const job::Run& run, const DeployRules& rules, Diagnostics& diagnostics) {
  std::vector<Node> resources;
  for (const krm::Resource& each : run.result.resources) {
    if (!each.deleted() && (rules.judges_tooling || !krm::is_tooling(each.role))) resources.push_back(each.root);
  }
  check_resources(resources, rules, "load the fragment under the PatchSet's `fragments`", diagnostics);
}

void check_output(const std::string& output, const Tree& tree, const DeployRules& rules, Store& store,
                  Diagnostics& diagnostics) {
  const auto has = [&](std::string_view words) { return output.find(words) != std::string::npos; };
  if (!has(krm::kUse) && !has("kind: PatchSet") && !krm::may_hold_cipher_text(output)) return;
  krm::Input built;
  relabel_resources(built.add("the build", output, ""), built, tree, nullptr, store);
  check_resources(built.items(), rules,
                  "list a PatchSet that has this fragment under `transformers`, or build the overlay that does",
                  diagnostics);
}

}  // namespace patchset::kustomize
