#include "patchset/project/job/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/krm/created.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/engine/plan/misfit.hpp"
#include "patchset/project/job/respelling.hpp"

namespace patchset::job {
namespace {

/// Gives the working directory when the config is a pipe.
std::string directory_of_config(const std::string& path) {
  std::error_code unreadable;
  if (path.starts_with("/dev/") || !std::filesystem::is_regular_file(path, unreadable)) return ".";
  const std::filesystem::path directory = std::filesystem::path(path).parent_path();
  return directory.empty() ? "." : directory;
}

/// Whether the config has been through `kustomize build`. `fn run` and kpt keep its spellings.
bool is_sent_by_build(const Job& job, const krm::Input& input) {
  return job.config.empty() ? std::ranges::any_of(input.items(), krm::is_from_build) : job.config_is_rewritten;
}

/// Reads the config file, or else the given one, with the patch files as its last entries.
config::ConfigFile read_config(const Job& job, const GivenConfig& config, const krm::Input& input,
                               Diagnostics& diagnostics) {
  config::ConfigFile file;
  if (!job.config.empty()) {
    file = read_config_file(job, diagnostics);
  } else if (const yaml::Node given = config.root; given.is_set()) {
    // With -p, the config that a caller insists on may be a bare declaration.
    const bool bare = !krm::is_patch_set(given) && given["data"].size == 0;
    if (!bare || job.patch_files.empty()) file.patch_set = config::decode(given, diagnostics, config.memory);
    diagnostics.belong_to(std::string(file.patch_set.name));
  } else if (job.patch_files.empty()) {
    throw Error(
        Code::Usage, {},
        input.resource_list().exists() ? "the ResourceList has no functionConfig" : "there are no patches to apply",
        "name a PatchSet with -c or a file of patches with -p; see patchset --help");
  }
  if (job.as_written && !diagnostics.failed() && may_be_respelt(file.patch_set.written) && is_sent_by_build(job, input))
    file.patch_set = job.as_written(std::move(file.patch_set), diagnostics);
  for (const std::string& path : job.patch_files)
    file.patch_set.patches.push_back({.label = "--patch-file", .source = config::decode_patch_file(path)});
  return file;
}

void set_destination(config::PatchSet& patch_set, const std::string& destination) {
  for (config::Repository& repository : patch_set.repositories)
    repository.bounds.destination = repository.may_create.destination = destination;
  for (config::Entry& entry : patch_set.fragments) entry.bounds.destination = destination;
  for (config::Entry& entry : patch_set.patches) entry.bounds.destination = destination;
}

bool may_create(const engine::Plan& plan) {
  const auto creates = [](const config::Entry& each) {
    return std::holds_alternative<config::NewResource>(each.source);
  };
  return std::ranges::any_of(plan.patch_set.patches, creates) || engine::creates_anything(plan.fragments);
}

/// Gives the `namespace` of the directory's kustomization. It is empty if that is out of sight, as in a container.
std::string namespace_set_in(const std::filesystem::path& directory) {
  for (const std::string_view name : krm::kKustomizationFiles) {
    const std::filesystem::path file = directory / name;
    if (std::error_code missing; !std::filesystem::is_regular_file(file, missing)) continue;
    yaml::Arena arena;
    for (const yaml::Document& each : yaml::parse(file, os::read_file(file, kMaxSourceFileBytes), arena).documents) {
      if (each.root.is_map()) return std::string(krm::folded_field(each.root, "namespace").text());
    }
  }
  return {};
}

/// Callers send the config last, so one without entries may be all that is left of it.
void check_has_entries(const Job& job, const config::PatchSet& patch_set, Diagnostics& diagnostics) {
  if (!patch_set.patches.empty() || !patch_set.fragments.empty() || patch_set.written["patches"].is_list()) return;
  const std::string_view text = patch_set.written.source->text();
  const bool cut_short = job.config.empty() && text.find_last_of("\r\n}") + 1 != text.size();
  diagnostics.add(
      {.severity = cut_short ? Severity::Error : Severity::Warning,
       .code = Code::NoEffect,
       .where = patch_set.written.where(),
       .message = "this PatchSet has no patches and no fragments",
       .hint = cut_short ? "check that the input was not cut short" : "write `patches: []` if that is meant",
       .is_likely_typo = true});
}

std::string describe_application(const engine::Application& application, const engine::Report& report) {
  if (!application.skipped.empty()) return "skipped: " + application.skipped;
  if (application.creates()) return "created it";
  if (application.count == 1 && report.changes[application.first].path.empty()) return "deleted it";
  return fmt::format("applied, with {} change{}", application.count, application.count == 1 ? "" : "s");
}

void note_applications(const engine::Result& result, Diagnostics& diagnostics) {
  for (const auto& [position, report] : result.reports) {
    for (const engine::Application& each : report.applications) {
      diagnostics.add({Severity::Info, Code::Applied, each.patch.where(),
                       each.entry + " " + describe_application(each, report), "", result.resources[position].id.ref()});
    }
  }
}

}  // namespace

config::ConfigFile read_config_file(const Job& job, Diagnostics& diagnostics) {
  config::ConfigFile file =
      config::parse_config_file(job.config, os::read_file(job.config, kMaxSourceFileBytes),
                                job.config_is_rewritten ? config::Author::Caller : config::Author::User, diagnostics);
  diagnostics.belong_to(std::string(file.patch_set.name));
  return file;
}

engine::LoadSettings load_settings(const Job& job) {
  return {.root = job.root.empty() && !job.config.empty() ? directory_of_config(job.config) : job.root,
          .restricted = job.restricted,
          .default_namespace = job.default_namespace,
          .overrides = engine::parse_overrides(job.overrides),
          .repositories_met = job.repositories_met};
}

bool apply_strict(const Job& job, const config::PatchSet& patch_set, Diagnostics& diagnostics) {
  if (job.strict || patch_set.strict.value_or(false)) {
    diagnostics.promote_warnings();
  } else if (job.hides_warnings && !patch_set.strict.has_value()) {
    diagnostics.promote_likely_typos();
  }
  return !diagnostics.failed();
}

Run run_job(const Job& job, const engine::RunSettings& settings, source::Sources& sources, Diagnostics& diagnostics) {
  InputRequest request = job.input;
  // An earlier run may have deleted the last file.
  request.allows_empty_directory = settings.edits_files;
  request.lists_all_skipped = job.verbose;
  Manifests manifests;
  if (!diagnostics.attempt([&] { manifests = read_manifests(request, diagnostics); })) return {};
  const GivenConfig given{manifests.input->resource_list()["functionConfig"]};
  return run_on(job, std::move(manifests), given, settings, sources, diagnostics);
}

Run run_on(const Job& job, Manifests manifests, const GivenConfig& given, engine::RunSettings settings,
           source::Sources& sources, Diagnostics& diagnostics) {
  Run run{std::move(manifests)};
  const std::shared_ptr<const krm::Input> input = run.manifests.input;

  diagnostics.attempt([&] { run.config = read_config(job, given, *input, diagnostics); });
  set_destination(run.config.patch_set, job.destination_namespace);
  const config::PatchSet& patch_set = run.config.patch_set;
  config::check_pins(patch_set, diagnostics);
  if (diagnostics.failed()) return run;
  check_has_entries(job, patch_set, diagnostics);

  settings.keeps_reports = settings.keeps_reports || job.verbose;
  settings.lacks_namespace = job.lacks_namespace;
  diagnostics.attempt([&] {
    engine::LoadSettings load = load_settings(job);
    if (job.check_sources) job.check_sources(patch_set, load.root);
    if (job.overrides_for)
      std::ranges::move(job.overrides_for(patch_set, load.root), std::back_inserter(load.overrides));
    const std::shared_ptr<const engine::Plan> plan = engine::load_plan(patch_set, input, std::move(load), sources);
    if (is_sent_by_build(job, *input)) {
      check_arguments_arrived(*plan, diagnostics);
      if (may_create(*plan)) settings.kustomization_namespace = namespace_set_in(plan->settings.root);
    }
    run.result = engine::apply_plan(plan, input, settings);
  });
  diagnostics.append(run.result.diagnostics);
  if (job.verbose) note_applications(run.result, diagnostics);
  apply_strict(job, patch_set, diagnostics);
  return run;
}

bool EditedFile::changed() const {
  return !added.empty() || !std::ranges::equal(roots, file.stream.documents, yaml::shared, {}, &yaml::Document::root);
}

bool EditedFile::emptied() const { return added.empty() && std::ranges::none_of(roots, &yaml::Node::is_set); }

std::vector<EditedFile> edited_files(const Run& run, yaml::Arena& scratch) {
  std::vector<EditedFile> files;
  for (const krm::InputFile& file : run.manifests.given()) {
    const FoundFile* found = run.manifests.files.empty() ? nullptr : &run.manifests.files[files.size()];
    files.push_back({run.result.documents_of(file, scratch), file, found});
  }
  return files;
}

std::vector<yaml::Node> unplaced_roots(const Run& run) {
  std::vector<yaml::Node> roots;
  if (!run.manifests.is_from_files) return roots;
  for (const std::size_t position : krm::with_followers(run.result.unplaced, run.result.resources)) {
    if (!run.result.resources[position].deleted()) roots.push_back(run.result.resources[position].root);
  }
  return roots;
}

secret::Mask mask_for(const engine::Result& result, const krm::InputFile& file) {
  return mask_for(result, result.positions_in(file));
}

secret::Mask mask_for(const engine::Result& result, std::span<const std::size_t> positions) {
  std::vector<secret::Versions> resources;
  for (const std::size_t position : positions)
    resources.push_back({result.resources[position].original, result.resources[position].root});
  return secret::Mask(resources);
}

}  // namespace patchset::job
