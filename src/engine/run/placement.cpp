#include "placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "patchset/core/krm/created.hpp"
#include "patchset/engine/plan/roles.hpp"

namespace patchset::engine {
namespace {

/// Marks the items whose file cannot take another document: SOPS has sealed it, or tools read it as one JSON value.
std::vector<bool> find_closed_items(const FileIndex& files, const Workspace& workspace) {
  std::vector<bool> closed(workspace.resources.size());
  for (const FileIndex::File& file : files.files()) {
    for (const std::size_t position : file.items)
      closed[position] = workspace.is_sealed(position) || file.name.ends_with(".json");
  }
  return closed;
}

/// A caller sorts the items of a file by their indexes, and kpt refuses one that comes twice.
void note_files(Result& result, const FileIndex& files, const std::vector<bool>& closed) {
  std::vector<krm::Resource>& resources = result.resources;
  const auto has_followers = [&](std::size_t position) { return !resources[position].followers.empty(); };
  std::map<std::string, std::vector<std::size_t>> grown;
  for (const FileIndex::File& file : files.files()) {
    if (std::ranges::any_of(file.items, has_followers)) grown[file.name] = file.items;
  }
  const std::filesystem::path directory = find_config_directory(*result.input, files, result.plan->patch_set.written);
  const auto is_in_the_way = [&](std::size_t item) { return closed[item] || krm::is_tooling(resources[item].role); };
  for (const std::size_t position : result.unplaced) {
    const std::string name = directory / krm::file_name_for(resources[position].id);
    const FileIndex::File* file = files.find(name);
    if (file != nullptr && std::ranges::any_of(file->items, is_in_the_way)) {
      result.diagnostics.error(Code::AlreadyExists, {.file = name},
                               fmt::format("{} would go into this file, which cannot take a resource",
                                           to_string(resources[position].id.ref())),
                               "rename the file");
    }
    if (file != nullptr) grown.try_emplace(name, file->items);
    grown[name].push_back(position);
  }
  for (const auto& [name, items] : grown) {
    std::size_t index = 0;
    for (const std::size_t position : krm::with_followers(items, resources)) {
      krm::Resource& resource = resources[position];
      if (!resource.deleted()) resource.root = krm::in_file(resource.root, name, index++, result.arena);
    }
  }
}

}  // namespace

void place_created(Result& result, const Workspace& workspace) {
  if (result.resources.size() == workspace.item_count()) return;
  const FileIndex files(*result.input);
  const std::vector<bool> closed = find_closed_items(files, workspace);
  for (const Creation& each : result.creations) {
    if (each.outcome != Creation::Outcome::Made) continue;
    const bool follows = each.target && !(workspace.settings.edits_files && closed[*each.target]);
    (follows ? result.resources[*each.target].followers : result.unplaced).push_back(each.position);
  }
  if (files.sent_by_caller()) note_files(result, files, closed);
}

}  // namespace patchset::engine
