#include "refusals.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "patchset/core/krm/resource.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/project/fleet/deployments.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/checks.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "patchset/project/rewrite/protected_files.hpp"

namespace patchset::compile {
namespace {

/// A bot that moves a repository's ref is followed by `update`, which compiles again. Its comment may stand anywhere
/// from the field's key to the end of its last line.
bool is_among_repositories(const yaml::Stream& stream, std::size_t offset) {
  return std::ranges::any_of(krm::unpacked(stream.documents), [&](const yaml::Node& config) {
    const yaml::MapEntry* field = config.find("repositories");
    return field != nullptr && field->key.begin < offset &&
           offset < yaml::Lines(stream.source->text()).line_end(field->value.end - 1);
  });
}

void refuse_marker_in(const yaml::Stream& stream, Source& source) {
  for (const std::size_t offset : rewrite::find_bot_markers(stream.source->text())) {
    if (is_among_repositories(stream, offset)) continue;
    Location where = stream.source->locate(offset);
    where.excerpt.clear();
    return source.leave(std::move(where), "a bot edits this file, and its edits would not reach the compiled one",
                        "move the marked value into the kustomization, as under `images` or `patches`");
  }
}

std::set<std::string> files_copied_from(const Source& source) {
  std::set<std::string> files = source.copied_files;
  if (!source.is_left() && source.stream != nullptr) files.insert(source.file());
  return files;
}

}  // namespace

void refuse_misplaced(Source& source, const rewrite::Checkouts& checkouts, kustomize::Store& store) {
  const auto is_inside = [&](const std::string& path) {
    return std::ranges::any_of(checkouts.tops(),
                               [&](const std::string& top) { return job::path_below(top, path).has_value(); });
  };
  for (const Listing& each : source.listings) {
    if (!is_inside(source.path) || !is_inside(each.holder->file->path)) {
      source.leave({}, "it lies outside this checkout", "compile it in its own, or name that directory too");
    } else if (each.field == "generators") {
      source.leave(each.entry().where(), "a generator cannot be compiled", "list the PatchSet under `transformers`");
    } else if (each.holder != each.lister &&
               kustomize::may_change_configs(
                   {.config_directories = kustomize::with_bases(each.lister->plugin_directories, store)})) {
      source.leave(each.entry().where(), "it is listed through a directory that may change it, as with `patches`",
                   "list its file itself under `transformers`, and give it arguments through a fragment");
    }
  }
}

void refuse_deployed_as_manifests(std::span<Source> sources, const rewrite::Checkouts& checkouts) {
  std::optional<std::vector<fleet::Deployer>> deployers;
  for (Source& source : sources) {
    // The search of the checkout is spared where a directory has a kustomization, which is no manifest either.
    if (source.listings.empty() || source.is_left() ||
        !kustomize::kustomization_file_in(std::filesystem::path(source.path).parent_path()).empty())
      continue;
    if (!deployers)
      deployers = fleet::search_checkouts(fleet::tops_around(checkouts.given()), checkouts.given()).deployers;
    if (const fleet::Deployer* deployer =
            fleet::deployer_that_takes(*deployers, kustomize::compiled_path(source.path))) {
      source.leave({}, to_string(deployer->where) + " deploys its directory, and would take its patches for manifests",
                   "move the PatchSet into the directory of its kustomization");
    }
  }
}

void refuse_marked(Source& source, kustomize::Store& store) {
  if (source.stream == nullptr || source.is_left()) return;
  refuse_marker_in(*source.stream, source);
  for (const std::string& path : source.copied_files) refuse_marker_in(store.file(path).stream, source);
}

void refuse_private(std::span<Source> sources, const rewrite::Checkouts& checkouts, kustomize::Store& store) {
  std::set<std::string> all;
  for (const Source& source : sources) all.merge(files_copied_from(source));
  rewrite::ProtectedFiles files(checkouts, store);
  files.look_up(all);
  for (Source& source : sources) {
    for (const std::string& path : files_copied_from(source)) {
      if (const std::string reason = files.reason_not_to_copy(path); !reason.empty()) {
        source.leave({.file = kustomize::display_path(path)},
                     "this file " + reason + ", and its patches would be copied into one that is committed",
                     "move what is secret into the kustomization's own `patches`");
      }
    }
  }
}

}  // namespace patchset::compile
