#include "renderers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "application.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/config/fragment.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/engine/plan/roles.hpp"
#include "patchset/project/job/ignore.hpp"

namespace patchset::commands::argocd {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSkipMarker = "+argocd:skip-file-rendering";

std::string how_to_skip() { return fmt::format("put `# {}` in the file to skip it", kSkipMarker); }

bool has_text(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// A library that lies in the Application's directory has resources in its tests, which are not meant to be deployed.
bool holds_library_tests(const fs::path& directory) {
  const fs::path library = directory.parent_path() / config::kLibraryFile;
  if (std::error_code missing; directory.filename() != "tests" || !fs::is_regular_file(library, missing)) return false;
  krm::Input input;
  Diagnostics().attempt([&] { input.add(library, os::read_file(library, kMaxSourceFileBytes), library); });
  return std::ranges::any_of(input.items(),
                             [](const yaml::Node& item) { return krm::is_library(krm::Identity::of(item)); });
}

/// The files come in name order, those at the top first. Symlinks to directories are not entered, and broken ones are
/// passed over.
std::vector<fs::path> candidate_files(bool recurse) {
  std::vector<fs::path> files;
  const auto visit = [&](const os::DirectoryEntry& entry) {
    const fs::path path = entry.path.lexically_normal();
    const bool has_extension = source::is_manifest_name(path.string()) || path.string().ends_with(".jsonnet");
    // These two are read for the patch files that they name.
    const bool is_config = path.filename() == "Kustomization" || path.filename() == "Kptfile";
    if ((has_extension || is_config) && entry.is_regular()) files.push_back(path);
    return recurse && !holds_library_tests(path);
  };
  os::walk(".", visit, [](const fs::path& /*directory*/, const std::error_code& fault) {
    throw Error(Code::CannotRead, {}, "cannot read the Application's directory: " + fault.message());
  });
  std::stable_partition(files.begin(), files.end(), [](const fs::path& file) { return !file.has_parent_path(); });
  return files;
}

void add_candidate(const fs::path& file, std::string bytes, krm::Input& input, std::vector<job::FoundFile>& found) {
  const SourceText source(file, bytes);
  if (has_text(source.text(), kSkipMarker)) return;
  if (file.string().ends_with(".jsonnet")) {
    throw Error(Code::Unsupported, {.file = file}, "the plugin cannot render Jsonnet",
                "commit what it renders, or give it an Application without the plugin; or " + how_to_skip());
  }
  const std::string real_path = job::real_path(file);
  try {
    input.add(file, std::move(bytes), real_path);
    found.push_back({.names = {file.string()}, .real_path = real_path, .below = file});
  } catch (const Error& error) {
    // Argo CD knows no ignore files, and takes hidden files and a chart's templates like any other.
    if (!has_text(source.text(), "apiVersion") && !has_text(source.text(), "kind")) return;
    Diagnostic fault = error.diagnostic();
    fault.hint += (fault.hint.empty() ? "" : "; or ") + how_to_skip();
    throw Error(std::move(fault));
  }
}

/// Calls `on_fault` with each file that cannot be used, and the reason.
template <typename OnFault>
job::Manifests read_candidates(std::span<const fs::path> files, OnFault on_fault) {
  const auto input = std::make_shared<krm::Input>();
  job::Manifests manifests{.input = input, .is_from_files = true};
  std::set<std::optional<job::FileIdentity>> seen;
  std::size_t total = 0;
  for (const fs::path& file : files) {
    if (!seen.insert(job::identify(file)).second) continue;
    std::string bytes = os::read_file(file, kMaxInputBytes);
    total += bytes.size();
    if (total > kMaxInputBytes) {
      throw Error(Code::Limit, {.file = file},
                  fmt::format("with this file the input passes the limit of {} MiB", kMaxInputBytes >> 20),
                  "split the Application");
    }
    try {
      add_candidate(file, std::move(bytes), *input, manifests.files);
    } catch (const Error& error) {
      on_fault(file, error.diagnostic());
    }
  }
  return manifests;
}

/// Argo CD takes whatever has a kind for a resource. We also notice one whose kind is misspelt.
bool is_meant_as_resource(const yaml::Node& document) {
  return document["kind"].exists() || (document["apiVersion"].exists() && document["metadata"].exists());
}

/// Decides which documents that are no resources may be left out of what is deployed.
class OmissionCheck {
 public:
  OmissionCheck(const job::Run& run, Diagnostics& diagnostics) : plan_(*run.result.plan), diagnostics_(diagnostics) {
    for (const krm::InputFile& file : run.manifests.input->files()) {
      for (const krm::Resource& each : std::span(run.result.resources).subspan(file.first, file.count)) {
        if (krm::is_library(each.id)) libraries_.push_back(fs::path(file.path).parent_path());
      }
    }
  }

  void check(const krm::Resource& omitted, const krm::InputFile& file, bool is_beside_resource) {
    const yaml::Node& document = omitted.original;
    const auto refuse = [&](Code code, std::string message, std::string_view step) {
      diagnostics_.error(code, document.where(), std::move(message), fmt::format("{}; or {}", step, how_to_skip()));
    };
    if (is_own_or_inert(omitted, file)) return;
    if (krm::is_patch_set(document)) {
      refuse(Code::LeftOut, "this PatchSet would not be applied, since only the patchset.yaml at the top is",
             "move its entries there");
    } else if (omitted.role == krm::Role::SchemaFile && omitted.id.kind == "CustomResourceDefinition") {
      refuse(Code::LeftOut, "this CRD would not be deployed, since it is named as a schema",
             "to deploy it, write `schemas: [{fromInput: true}]`");
    } else if (omitted.role == krm::Role::Unnamed && is_meant_as_resource(document)) {
      refuse(Code::InvalidInput, fmt::format("this resource has no {}", omitted.id.kind.empty() ? "kind" : "name"),
             "add one");
    } else if (omitted.role == krm::Role::Unnamed && is_beside_resource && document.size > 0) {
      refuse(Code::InvalidInput, "this document lies among resources, and has no kind",
             "add one, or remove a --- that cuts a resource in two");
    } else if (!plan_.local_files.contains(file.path) && is_meant_as_resource(document)) {
      refuse(Code::LeftOut,
             fmt::format("this would not be deployed, since a config that is not run takes it as {}",
                         krm::describe(omitted.role)),
             "to deploy it, skip that config's file");
    }
  }

 private:
  [[nodiscard]] bool is_own_or_inert(const krm::Resource& omitted, const krm::InputFile& file) const {
    if (krm::is_patch_set(omitted.original)) return file.path == job::real_path(kPatchSetFile);
    if (krm::is_fragment(omitted.id) || krm::is_library(omitted.id) || krm::is_kptfile(omitted.id)) return true;
    if (krm::is_kustomization(omitted.original, fs::path(file.path).filename().string())) return true;
    const auto holds_it = [&](const fs::path& library) { return job::path_below(library, file.path).has_value(); };
    const bool is_source = omitted.role == krm::Role::PatchFile || omitted.role == krm::Role::SchemaFile;
    return is_source && std::ranges::any_of(libraries_, holds_it);
  }

  const engine::Plan& plan_;
  Diagnostics& diagnostics_;
  std::vector<fs::path> libraries_;
};

}  // namespace

job::Manifests read_directory(bool recurse, Diagnostics& diagnostics) {
  return read_candidates(candidate_files(recurse),
                         [&](const fs::path& /*file*/, const Diagnostic& fault) { diagnostics.add(fault); });
}

void check_no_manifest_is_below(const engine::Plan& plan, Diagnostics& diagnostics) {
  std::vector<fs::path> files = candidate_files(true);
  if (files.empty() || !files.back().has_parent_path()) return;
  std::erase_if(files, [](const fs::path& file) { return file.extension() == ".jsonnet"; });
  std::set<std::string> below;
  // A manifest that this commit has broken may have been deployed by the last one.
  const job::Manifests all = read_candidates(files, [&](const fs::path& file, const Diagnostic& /*fault*/) {
    if (file.has_parent_path() && job::reason_to_skip(file, {}).empty()) below.insert(file);
  });
  const std::vector<krm::Role> roles = engine::assign_roles(*all.input, engine::FileIndex(*all.input), plan);
  for (std::size_t i = 0; i < all.files.size(); ++i) {
    if (!all.files[i].below.has_parent_path()) continue;
    const krm::InputFile& file = all.input->files()[i];
    for (std::size_t item = file.first; item < file.first + file.count; ++item) {
      const bool lacks_name = roles[item] == krm::Role::Unnamed && is_meant_as_resource(all.input->items()[item]);
      if (lacks_name || !krm::is_tooling(roles[item])) below.insert(all.files[i].name());
    }
  }
  if (below.empty()) return;
  const std::string others = below.size() > 1 ? fmt::format(", like {} more,", below.size() - 1) : "";
  diagnostics.error(Code::LeftOut, {.file = *below.begin()},
                    fmt::format("this manifest{} lies in a subdirectory, and the Application does not say whether to "
                                "recurse",
                                others),
                    R"(add {name: recurse, string: "true"} to plugin.parameters to deploy subdirectories, as earlier )"
                    R"(releases did, or "false" to leave them out)");
}

std::vector<job::EditedFile> resource_files(const job::Run& run, yaml::Arena& scratch, Diagnostics& diagnostics) {
  const krm::Input& input = *run.manifests.input;
  OmissionCheck omissions(run, diagnostics);
  std::vector<krm::Resource> resources = run.result.resources;
  std::vector<job::EditedFile> files;
  for (const krm::InputFile& file : input.files()) {
    const std::span<krm::Resource> own = std::span(resources).subspan(file.first, file.count);
    const bool had_resource = !std::ranges::all_of(own, krm::is_tooling, &krm::Resource::role);
    for (krm::Resource& each : own) {
      if (!krm::is_tooling(each.role)) continue;
      omissions.check(each, file, had_resource);
      each.root = {};
    }
    const auto leaves_nothing = [](const krm::Resource& each) { return each.deleted() && each.followers.empty(); };
    if (!std::ranges::all_of(own, leaves_nothing))
      files.push_back({input.documents_with(resources, file, {}, scratch), file, nullptr});
  }
  return files;
}

}  // namespace patchset::commands::argocd
