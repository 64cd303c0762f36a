#include "patchset/project/job/new_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/krm/created.hpp"
#include "patchset/core/krm/sops.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/project/job/file_edit.hpp"

namespace patchset::job {
namespace {

namespace fs = std::filesystem;

using Positions = std::vector<std::size_t>;

std::map<std::string, Positions> positions_by_file(const engine::Result& result, const fs::path& directory) {
  std::map<std::string, Positions> files;
  for (const std::size_t first : result.unplaced) {
    const std::string name = (directory / krm::file_name_for(result.resources[first].id)).lexically_normal();
    for (const std::size_t position : krm::with_followers({&first, 1}, result.resources)) {
      if (!result.resources[position].deleted()) files[name].push_back(position);
    }
  }
  return files;
}

bool takes_resources(const EditedFile& edited, const engine::Result& result) {
  return std::ranges::none_of(result.resources_of(edited.file), [](const krm::Resource& each) {
    return krm::is_tooling(each.role) || krm::is_encrypted(each.original);
  });
}

/// An earlier run on single files has left a file that this one was not given.
void check_holds_all(const std::string& name, const Positions& positions, const engine::Result& result) {
  yaml::Arena arena;
  const std::vector<yaml::Node> held =
      krm::unpacked(yaml::parse(name, os::read_file(name, kMaxInputBytes), arena).documents);
  for (const std::size_t position : positions) {
    const krm::Resource& resource = result.resources[position];
    if (std::ranges::any_of(held, [&](const yaml::Node& each) { return yaml::equal(each, resource.root); })) continue;
    throw Error(
        Code::AlreadyExists, {.file = name},
        fmt::format("{} would go into this file, which exists with other content", to_string(resource.id.ref())),
        "no file was changed; name it with -f too if it holds resources, or else rename it");
  }
}

}  // namespace

std::vector<NewFile> new_files(const Run& run, const InputRequest& request, std::vector<EditedFile>& edited) {
  const engine::Result& result = run.result;
  if (!run.manifests.is_from_files || result.unplaced.empty()) return {};
  std::error_code missing;
  const auto is_directory = [&](const std::string& path) { return fs::is_directory(path, missing); };
  const auto named = std::ranges::find_if(request.paths, is_directory);
  const fs::path directory = named != request.paths.end() ? fs::path(*named) : fs::path(request.paths[0]).parent_path();
  std::map<std::string_view, EditedFile*> by_path;
  for (EditedFile& each : edited) by_path[each.file.path] = &each;

  std::vector<NewFile> files;
  for (const auto& [name, positions] : positions_by_file(result, directory)) {
    const FoundFile found = edit_of(name, nullptr, {}).file;
    if (const auto known = by_path.find(found.real_path);
        known != by_path.end() && takes_resources(*known->second, result)) {
      const std::size_t last = std::max<std::size_t>(known->second->roots.size(), 1) - 1;
      for (const std::size_t position : positions)
        known->second->added.push_back({last, result.resources[position].root});
    } else if (os::is_on_disk(name)) {
      check_holds_all(name, positions, result);
    } else {
      std::string& text = files.emplace_back(NewFile{found, positions}).text;
      for (const std::size_t position : positions)
        text += (text.empty() ? "" : "---\n") + yaml::document_text(result.resources[position].root);
    }
  }
  return files;
}

}  // namespace patchset::job
