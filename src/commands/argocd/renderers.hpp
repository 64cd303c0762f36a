// Renders the working directory as Argo CD itself would: as a kustomization, as a chart or as a plain directory.
#pragma once

#include <string>
#include <vector>

#include "application.hpp"
#include "images.hpp"
#include "patchset/base/os/process.hpp"
#include "patchset/project/job/job.hpp"
#include "patchset/project/kustomize/build.hpp"

namespace patchset::commands::argocd {

/// This error says that helm or kustomize ran and failed.
struct ToolFailure : Error {
  ToolFailure(const std::string& command, const std::string& words)
      : Error(Code::BuildFailed, {}, command + ": " + words), complaint(words) {}

  std::string complaint;  ///< These are the program's own words.
};

/// Runs helm or kustomize, and gives what it prints. If `offline`, it can open no connection. Throws Error, with the
/// program's own words, if it fails or is not installed.
std::string run_tool(os::Launch launch, bool offline = false);

struct BuiltKustomization {
  std::string text{};
  bool awaits_patch_set = false;  ///< The directory has a patchset.yaml that no kustomization lists.
  ImageOverrides late_images{};   ///< These are still to be applied, after the last PatchSet.
};

/// Builds as Argo CD's own kustomize does with the legacy plugin. Throws Error, or reports it, and then the text is of
/// no use.
[[nodiscard]] BuiltKustomization build_kustomization(const Application& application, kustomize::BuildSettings settings,
                                                     source::Sources& sources, Diagnostics& diagnostics);

/// Renders the chart. It gets the dependencies that `charts/` lacks, and writes nothing into the chart. If `offline`,
/// helm can open no connection. Throws Error.
[[nodiscard]] std::string render_chart(const Application& application, bool offline);

/// Reads a plain directory, and reports each file that Argo CD would refuse, or would render in a way that we cannot.
[[nodiscard]] job::Manifests read_directory(bool recurse, Diagnostics& diagnostics);

/// Reports a manifest in a subdirectory, for an Application that does not say whether to deploy those. The files that
/// the plan or another config takes as patches or schemas do not count. Throws Error.
void check_no_manifest_is_below(const engine::Plan& plan, Diagnostics& diagnostics);

/// Gives the patched files with only their resources, and without those that have none. It is an error to leave out
/// what Argo CD would have deployed, other than a config or a source of the PatchSet. The roots may point into
/// `scratch`.
[[nodiscard]] std::vector<job::EditedFile> resource_files(const job::Run& run, yaml::Arena& scratch,
                                                          Diagnostics& diagnostics);

}  // namespace patchset::commands::argocd
