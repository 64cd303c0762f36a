#include "patchset/project/fleet/deployments.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>
#include <system_error>
#include <utility>

#include "patchset/base/os/files.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/project/fleet/consumers.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/job/git.hpp"

namespace patchset::fleet {
namespace {

namespace fs = std::filesystem;

void search_checkout(const std::string& top, const std::set<std::string>& tops, std::span<const std::string> given,
                     CheckoutContents& found) {
  const std::set<std::string> ignored = ignored_in(top);
  std::vector<std::string> files;
  const auto visit = [&](const os::DirectoryEntry& entry) {
    const auto holds = [&](const std::string& each) { return job::path_below(entry.path, each).has_value(); };
    if (ignored.contains(entry.path) && std::ranges::none_of(given, holds)) return false;
    if (entry.is_directory()) {
      // A checkout inside this one has deployers of its own, whose paths start at its top.
      if (entry.is_symlink || !job::identify(entry.path / ".git")) return true;
      if (!tops.contains(entry.path)) search_checkout(entry.path, tops, given, found);
      return false;
    }
    const std::string name = entry.path.filename();
    if (krm::is_kustomization_name(name)) found.kustomizations.insert(entry.path.parent_path());
    if (!entry.is_symlink && source::is_manifest_name(name)) files.push_back(entry.path);
    return true;
  };
  os::walk(top, visit, [&](const fs::path& directory, const std::error_code& fault) {
    if (directory_around(given, directory).empty()) return;
    throw Error(Code::CannotRead, {.file = kustomize::display_path(directory)},
                "cannot list it: " + os::describe_errno(fault.value()), "name a directory that you may read");
  });
  std::ranges::move(find_deployers(top, files), std::back_inserter(found.deployers));
}

}  // namespace

std::set<std::string> ignored_in(const std::string& top) {
  std::set<std::string> ignored;
  if (os::checkout_around(top) != top) return ignored;
  Diagnostics().attempt([&] {
    for (const std::string& each : job::CheckoutGit(top, "list what it ignores")
                                       .ask({"ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory"}))
      ignored.insert((fs::path(top) / each / "").parent_path());
  });
  return ignored;
}

std::string top_around(const std::string& path) {
  if (const fs::path top = os::checkout_around(path); !top.empty()) return top;
  std::error_code gone;
  const fs::path here = fs::current_path(gone);
  return here.has_relative_path() && job::path_below(here, path) ? here.string() : path;
}

std::set<std::string> tops_around(std::span<const std::string> directories) {
  std::set<std::string> tops;
  for (const std::string& directory : directories) {
    if (std::error_code missing; !fs::is_directory(directory, missing)) {
      throw Error(Code::CannotRead, {.file = directory}, "this is not a directory",
                  "name the directories that hold the kustomizations, such as their checkouts");
    }
    tops.insert(top_around(job::real_path(directory)));
  }
  return tops;
}

std::string as_given(const std::string& path, std::span<const std::string> given,
                     std::span<const std::string> real_given) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::optional<fs::path> below = real_given[i] == path ? fs::path() : job::path_below(real_given[i], path);
    if (!below) continue;
    const fs::path joined = (given[i] / *below / "").lexically_normal();
    return joined.has_filename() ? joined : joined.parent_path();
  }
  return kustomize::display_path(path);
}

CheckoutContents search_checkouts(const std::set<std::string>& tops, std::span<const std::string> given) {
  CheckoutContents found;
  for (const std::string& top : tops) search_checkout(top, tops, given, found);
  return found;
}

Deployments::Deployments(std::span<const std::string> directories, kustomize::Store& store)
    : given_(directories.begin(), directories.end()), tops_(tops_around(directories)) {
  for (const std::string& directory : directories) real_given_.push_back(job::real_path(directory));
  CheckoutContents found = search_checkouts(tops_, real_given_);
  deployers_ = std::move(found.deployers);
  graph_ = kustomize::Graph(std::vector(found.kustomizations.begin(), found.kustomizations.end()), store);
  choose_deployed(found.kustomizations);
}

void Deployments::choose_deployed(const std::set<std::string>& kustomizations) {
  std::set<std::string> reached;
  const auto take = [&](const std::string& path) {
    const auto readable = graph_.readable().find(path);
    if (readable == graph_.readable().end() || !readable->second->is_component()) all_deployed_.insert(path);
    reached.merge(graph_.reach_of(path));
  };
  for (const Deployer& each : deployers_) {
    if (kustomizations.contains(each.directory)) take(each.directory);
  }
  for (const std::string& path : kustomizations) {
    if (graph_.is_top(path)) take(path);
  }
  // What is left belongs to a cycle, or lies below one.
  for (const std::string& path : kustomizations) {
    if (!reached.contains(path)) take(path);
  }

  reached.clear();
  for (const std::string& path : all_deployed_) {
    if (!covers(path)) continue;
    deployed_.insert(path);
    reached.merge(graph_.reach_of(path));
  }
  for (const std::string& path : kustomizations) {
    if (reached.contains(path) || !covers(path)) continue;
    for (const kustomize::Directory* user : graph_.users_of(path)) {
      if (all_deployed_.contains(user->path)) deployed_.insert(user->path);
    }
  }
}

bool Deployments::covers(const std::string& path) const { return !directory_around(real_given_, path).empty(); }

std::string Deployments::as_given(const std::string& path) const { return fleet::as_given(path, given_, real_given_); }

const Deployer* Deployments::deployer_of(const std::string& directory, Deployer::Tool tool) const {
  const auto found = std::ranges::find_if(
      deployers_, [&](const Deployer& each) { return each.tool == tool && each.directory == directory; });
  return found != deployers_.end() ? &*found : nullptr;
}

}  // namespace patchset::fleet
