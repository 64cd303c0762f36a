#include "patchset/commands/common/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "patchset/base/os/process.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/project/compile/out_of_date.hpp"
#include "patchset/project/kustomize/checks.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::commands {
namespace {

FilesInUse files_used_by(const job::Job& job, const job::Run& run) {
  FilesInUse used = files_named_by(job);
  for (const job::FoundFile& file : run.manifests.files) used.paths.push_back(file.name());
  for (const krm::InputFile& file : run.manifests.input->files()) used.paths.push_back(file.path);
  used.paths.insert(used.paths.end(), run.manifests.passed_over.begin(), run.manifests.passed_over.end());
  if (run.result.plan == nullptr) return used;
  for (const auto& [path, role] : run.result.plan->local_files) used.paths.push_back(path);
  // A caller may have read files on our behalf.
  used.is_complete = !run.result.plan->diagnostics.failed() && !run.manifests.input->resource_list().exists();
  return used;
}

/// Reports an override that names none of the run's repositories.
void check_overrides_of(const job::Job& job, const job::Run& run, Diagnostics& diagnostics) {
  if (job.repositories_met == nullptr || run.result.plan == nullptr) return;
  // A caller hands the environment to every PatchSet of its build, and none of them sees the others.
  const bool is_one_of_many = !os::variable("PATCHSET_OVERRIDE").empty() &&
                              (job.config_is_rewritten || run.manifests.input->resource_list().exists());
  if (is_one_of_many && job.repositories_met->empty()) return job.repositories_met->admit_unknown();
  try {
    job.repositories_met->check(engine::parse_overrides(job.overrides));
  } catch (const Error& error) {
    Diagnostic fault = error.diagnostic();
    if (is_one_of_many) fault.hint += " (if another PatchSet of the build has it, build with `patchset -k`)";
    diagnostics.add(std::move(fault));
  }
}

struct BuildAndStore {
  kustomize::Store store;
  inspect::Inspection found;
};

/// Gives the first of the kustomization's parts that is remote, or that holds no file which was read.
std::string_view first_unread_part(const krm::InputFile& file, const std::set<std::string>& read) {
  const std::filesystem::path path = file.path;
  for (const yaml::Document& document : file.stream.documents) {
    if (!krm::is_kustomization(document.root, path.filename().string())) continue;
    for (const std::string_view part : krm::Kustomization::read(document.root).parts) {
      std::error_code missing;
      const std::string real = std::filesystem::canonical(path.parent_path() / part, missing);
      if (missing ? kustomize::is_remote(part) : !read.contains(real)) return part;
    }
  }
  return {};
}

/// Tells whether the build reads the file as a config, or prints it, which `check_deployable` reports.
bool is_listed(const kustomize::Tree& tree, const kustomize::File& file, const yaml::Node& patch_set) {
  const bool is_printed = !krm::annotations(patch_set)["config.kubernetes.io/local-config"].exists();
  return std::ranges::count(tree.plugins, &file, &kustomize::Plugin::file) > 0 ||
         std::ranges::count(tree.top().lists.patches, "patchset.yaml") > 0 ||
         (is_printed && std::ranges::count(tree.resource_files(), file.path) > 0);
}

/// One build cannot tell whether a Component's target is meant for another.
void add_findings(const inspect::Inspection& found, Diagnostics& diagnostics) {
  diagnostics.append(found.gaps);
  diagnostics.append(found.findings);
  for (const inspect::Target& target : found.targets) {
    if (target.miss && !target.lister->is_component()) diagnostics.add(*target.miss);
  }
}

/// Without `all`, the inspection holds only the build.
const inspect::Inspection& inspect_into(Response& response, const Request& request, BuildPurpose purpose, bool all) {
  const auto made = std::make_shared<BuildAndStore>();
  response.memory = made;
  const kustomize::Tree tree = kustomize::read_tree(request.arguments.kustomization, made->store);
  for (const kustomize::BuildInput& input : kustomize::inputs_of(tree)) {
    if (!input.is_remote()) response.files_in_use.paths.push_back(input.path);
  }
  warn_of_unlisted_patch_set(tree, made->store, response.diagnostics);
  if (request.arguments.job.strict) response.diagnostics.promote_warnings();
  if (response.diagnostics.failed()) return made->found;
  kustomize::BuildSettings settings = build_settings(request.arguments);
  settings.keeps_reports = purpose == BuildPurpose::Explain;
  settings.is_deployed = purpose == BuildPurpose::Deploy;
  const bool is_slow = !tree.first_remote().empty();
  if (is_slow) os::show_progress("building, with remote bases");
  made->found = all ? inspect::inspect_build(tree, settings, inspect::Results::Always, made->store, request.sources)
                    : inspect::Inspection{kustomize::build(tree, settings, made->store, request.sources)};
  if (is_slow) os::show_progress("");
  response.diagnostics.append(made->found.build.diagnostics);
  compile::warn_of_out_of_date(tree, made->found.build, made->store, response.diagnostics);
  if (request.arguments.job.strict) response.diagnostics.promote_warnings();
  if (response.diagnostics.failed()) made->found.build.output.clear();
  add_findings(made->found, response.diagnostics);
  for (const kustomize::PatchSetRun& each : made->found.build.runs) {
    if (each.run.result.plan == nullptr) continue;
    for (const auto& [path, role] : each.run.result.plan->local_files) response.files_in_use.paths.push_back(path);
  }
  return made->found;
}

}  // namespace

const job::Run& run_into(Response& response, const job::Job& job, const engine::RunSettings& settings,
                         source::Sources& sources) {
  const auto run = std::make_shared<const job::Run>(job::run_job(job, settings, sources, response.diagnostics));
  check_overrides_of(job, *run, response.diagnostics);
  response.files_in_use = files_used_by(job, *run);
  response.memory = run;
  return *run;
}

kustomize::BuildSettings build_settings(const Arguments& arguments) {
  return {.job = arguments.job,
          .arguments = arguments.kustomize_arguments,
          .offline = arguments.remote.offline,
          .frozen = arguments.remote.frozen,
          .read_flags = arguments.read_flags,
          .root_is_variable = arguments.root_is_variable,
          .timeout_seconds = arguments.remote.timeout_seconds};
}

kustomize::BuildSettings settings_for_checkouts(const Arguments& arguments, std::string_view command) {
  kustomize::BuildSettings settings = build_settings(arguments);
  settings.is_trusted = kustomize::is_switched_on(settings.arguments, "--enable-alpha-plugins");
  settings.job.config.clear();
  settings.job.verbose = false;
  const auto redirects = [](std::string_view word) { return word.starts_with("-o") || word.starts_with("--output"); };
  if (std::ranges::any_of(settings.arguments, redirects)) {
    throw Error(Code::Usage, {}, fmt::format("{} reads the builds itself, so kustomize takes no --output", command),
                "put -o before --");
  }
  if (!settings.is_trusted && kustomize::is_switched_on(settings.arguments, "--enable-exec")) {
    throw Error(Code::Usage, {}, "--enable-exec lets the checkouts run any program",
                "if you trust them all, give --enable-alpha-plugins with it; PatchSets need neither");
  }
  return settings;
}

const kustomize::Build& build_into(Response& response, const Request& request, BuildPurpose purpose) {
  return inspect_into(response, request, purpose, false).build;
}

bool wants_build(const Arguments& arguments, bool all) {
  if (!all || !arguments.kustomization.empty()) return !arguments.kustomization.empty();
  throw Error(Code::Usage, {}, "--all adds the patches of a kustomization, so it needs -k",
              "name its directory with -k");
}

BuildSteps steps_of_build(Response& response, const Request& request, BuildPurpose purpose, bool all) {
  const inspect::Inspection& found = inspect_into(response, request, purpose, all);
  BuildSteps build{.output = found.build.output};
  auto own = found.runs.begin();
  for (std::size_t i = 0; i <= found.build.runs.size(); ++i) {
    for (; own != found.runs.end() && own->patch_sets_before == i; ++own) build.steps.push_back({&own->run, &*own});
    if (i < found.build.runs.size()) build.steps.push_back({&found.build.runs[i].run});
  }
  return build;
}

void warn_of_unlisted_patch_set(const kustomize::Tree& tree, kustomize::Store& store, Diagnostics& diagnostics) {
  const auto is_tops_own = [&](const kustomize::Plugin& each) { return each.lister == &tree.top() && each.is_ours(); };
  if (std::ranges::any_of(tree.plugins, is_tops_own)) return;
  const std::string beside = tree.top().path + "/patchset.yaml";
  if (std::error_code missing; !std::filesystem::is_regular_file(beside, missing)) return;
  const kustomize::File& file = store.file(job::real_path(beside));
  for (const yaml::Document& document : file.stream.documents) {
    if (!krm::is_patch_set(document.root) || is_listed(tree, file, document.root)) continue;
    return diagnostics.warn(
        Code::NoEffect, {.file = kustomize::display_path(beside)},
        "the kustomization does not list this file as a transformer, so this PatchSet would not run",
        "list it under `transformers`; if it is for Argo CD's sidecar, preview with `patchset argocd`; if it "
        "is for something else, rename it");
  }
}

void warn_of_unread_bases(const job::Run& run, std::string_view command, Diagnostics& diagnostics) {
  if (!run.manifests.is_from_files) return;
  std::set<std::string> read;
  for (const krm::InputFile& file : run.manifests.input->files())
    read.insert({file.path, std::filesystem::path(file.path).parent_path()});
  for (const krm::InputFile& file : run.manifests.given()) {
    const std::string_view part = first_unread_part(file, read);
    if (part.empty()) continue;
    const std::string directory = kustomize::display_path(std::filesystem::path(file.path).parent_path());
    diagnostics.add({.severity = Severity::Warning,
                     .code = Code::LeftOut,
                     .where = {.file = file.stream.source->name()},
                     .message = fmt::format("this kustomization builds on {}, which -f does not read", part),
                     .hint = fmt::format("to see what changes in its build, run `patchset {} -k {}`", command,
                                         shell_word(directory)),
                     .advisory = true});
  }
}

}  // namespace patchset::commands
