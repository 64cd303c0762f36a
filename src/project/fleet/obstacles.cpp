#include "patchset/project/fleet/obstacles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "patchset/base/os/files.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/project/fleet/consumers.hpp"
#include "patchset/project/job/files.hpp"

namespace patchset::fleet {
namespace {

namespace fs = std::filesystem;
using kustomize::BuildInput;

/// git leaves an empty directory for a submodule that it has not checked out.
std::optional<fs::path> empty_directory_over(fs::path path) {
  std::error_code missing;
  while (path.has_relative_path() && !fs::exists(path, missing)) path = path.parent_path();
  if (fs::is_directory(path, missing) && fs::is_empty(path, missing)) return path;
  return std::nullopt;
}

/// Whether git has left the file as it is stored, for want of the key or of the large file.
bool is_placeholder(const fs::path& path) {
  using namespace std::string_view_literals;
  constexpr std::size_t kLongestMark = 32;
  std::string start(kLongestMark, ' ');
  if (std::error_code missing; fs::is_regular_file(path, missing) && fs::file_size(path, missing) > 0)
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start.starts_with("\0GITCRYPT\0"sv) || start.starts_with("version https://git-lfs");
}

/// Gives the local paths that a build needs, as far as its kustomizations can be read.
std::vector<fs::path> paths_needed_by(const FailedBuild& failed, const kustomize::Graph& graph) {
  std::vector<fs::path> paths;
  for (const std::string& each : graph.reach_of(failed.directory)) {
    const auto readable = graph.readable().find(each);
    if (readable == graph.readable().end()) continue;
    for (const BuildInput& input : kustomize::inputs_of(*readable->second)) {
      if (!input.is_remote() && input.role != BuildInput::Role::Chart) paths.emplace_back(input.path);
    }
  }
  paths.insert(paths.end(), failed.libraries.begin(), failed.libraries.end());
  return paths;
}

bool lacks_file(const BuildInput& input) {
  return !input.is_remote() && input.role != BuildInput::Role::Chart && !job::identify(input.path);
}

bool needs_no_load_restrictor(const BuildInput& input) {
  std::error_code missing;
  return !input.is_remote() && fs::is_regular_file(input.path, missing) &&
         !job::path_below(input.lister->path, fs::canonical(input.path, missing));
}

}  // namespace

bool is_self_contained(const kustomize::Tree& tree) {
  const auto is_known = [](const kustomize::Plugin& plugin) {
    return plugin.is_built_in() || plugin.is_ours() || !krm::Identity::of(plugin.config).complete();
  };
  return !tree.has_charts() && std::ranges::all_of(tree.plugins, is_known) &&
         std::ranges::none_of(kustomize::inputs_of(tree), &BuildInput::is_remote);
}

bool has_outside_cause(const Diagnostics& diagnostics) {
  constexpr std::array kCodes = {Code::Offline,     Code::FetchFailed, Code::Cache,           Code::CannotRead,
                                 Code::CannotWrite, Code::Limit,       Code::SkippedFunction, Code::OutsideRoot};
  return std::ranges::any_of(diagnostics.all(), [&](const Diagnostic& each) {
    return each.severity == Severity::Error && std::ranges::count(kCodes, each.code) > 0;
  });
}

std::optional<Diagnostic> doubt_about_failure(const FailedBuild& failed, const kustomize::Graph& graph,
                                              std::span<const std::string> searched,
                                              const kustomize::BuildSettings& settings) {
  const auto doubt = [&](std::string message, std::string hint) {
    return Diagnostic{Severity::Error, Code::LeftOut, {.file = failed.path}, std::move(message), std::move(hint)};
  };
  for (const fs::path& path : paths_needed_by(failed, graph)) {
    if (is_placeholder(path)) {
      return doubt(fmt::format("{} is not checked out as it is deployed", kustomize::display_path(path)),
                   "run `git-crypt unlock` or `git lfs pull`");
    }
    if (const std::optional<fs::path> empty = empty_directory_over(path)) {
      return doubt(fmt::format("it needs {}, which is empty", kustomize::display_path(*empty)),
                   "if that is a submodule, run `git submodule update --init --recursive`");
    }
    if (job::identify(path)) continue;
    if (is_ignored(searched, path)) {
      return doubt(fmt::format("it needs {}, which git ignores", kustomize::display_path(path)),
                   "create it, as whatever deploys this consumer does");
    }
    const bool is_in_checkout = job::path_below(os::checkout_around(failed.directory), path).has_value();
    if (!is_in_checkout && directory_around(searched, path).empty()) {
      return doubt(fmt::format("it needs {}, outside its checkout", kustomize::display_path(path)),
                   "check out what belongs there");
    }
  }
  if (failed.tree == nullptr || !failed.kustomize_failed) return std::nullopt;
  const std::vector<BuildInput> inputs = kustomize::inputs_of(*failed.tree);
  if (std::ranges::any_of(inputs, lacks_file)) return std::nullopt;

  const auto lifts_limit = [](const std::string& word) { return word.ends_with("LoadRestrictionsNone"); };
  if (std::ranges::none_of(settings.arguments, lifts_limit) && std::ranges::any_of(inputs, needs_no_load_restrictor)) {
    return doubt("it reads files outside its kustomizations' directories, as Flux allows",
                 "to allow that, end the command with `-- --load-restrictor LoadRestrictionsNone`");
  }
  if (is_self_contained(*failed.tree)) return std::nullopt;
  return doubt("its build needs a remote file, helm or a plugin, and so may fail only here",
               settings.is_trusted ? "check that this machine has all that it needs"
                                   : "for ssh, or a remote base's plugins, end the command with `-- "
                                     "--enable-alpha-plugins` if you trust all the checkouts");
}

}  // namespace patchset::fleet
