#include "patchset/project/rewrite/checkouts.hpp"

#include <algorithm>

#include "patchset/base/os/files.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/project/job/files.hpp"

namespace patchset::rewrite {
namespace {

namespace fs = std::filesystem;

/// Every file below the top is read, so outside git it is no wider than the bases make it.
fs::path top_with_bases(const std::string& directory, kustomize::Store& store) {
  if (fs::path checkout = os::checkout_around(directory); !checkout.empty()) return checkout;
  const kustomize::Graph graph(kustomize::find_kustomizations({&directory, 1}), store);
  fs::path top = directory;
  for (const auto& [path, base] : graph.readable()) {
    fs::path common = top;
    while (!job::path_below(common, path) && common.has_relative_path()) common = common.parent_path();
    if (common.has_relative_path()) top = common;
  }
  return top;
}

}  // namespace

Checkouts::Checkouts(std::span<const std::string> directories, kustomize::Store& store) {
  for (const std::string& directory : directories) given_.push_back(job::real_path(directory));
  std::set<std::string> paths;
  for (std::string& path : kustomize::find_kustomizations(directories)) paths.insert(std::move(path));
  if (paths.empty())
    throw Error(Code::Usage, {.file = directories.front()}, "there is no kustomization in this directory or below it");
  for (const std::string& directory : given_) tops_.insert(top_with_bases(directory, store));
  const auto add_kustomization = [&](const os::DirectoryEntry& entry) {
    if (!entry.is_directory() && krm::is_kustomization_name(entry.path)) paths.insert(entry.path.parent_path());
    return true;
  };
  for (const std::string& top : tops_) {
    // FileReferences walks the same directories, and warns of those that cannot be listed.
    if (!covers(top)) os::walk(top, add_kustomization, [](const fs::path&, const std::error_code&) {});
    for (fs::path above = top; above != above.root_path();) {
      above = above.parent_path();
      if (!kustomize::kustomization_file_in(above).empty()) paths.insert(above);
    }
  }
  graph_ = kustomize::Graph(std::vector(paths.begin(), paths.end()), store);
}

kustomize::Graph::Directories Checkouts::kustomizations() const {
  kustomize::Graph::Directories found;
  for (const auto& [path, directory] : graph_.readable()) {
    if (covers(path)) found.push_back(directory);
  }
  return found;
}

bool Checkouts::covers(const std::string& path) const {
  return std::ranges::any_of(given_, [&](const std::string& top) { return job::path_below(top, path).has_value(); });
}

}  // namespace patchset::rewrite
