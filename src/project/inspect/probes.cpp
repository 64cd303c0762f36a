#include "probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>
#include <span>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/patch_entries.hpp"

namespace patchset::inspect {
namespace {

namespace fs = std::filesystem;
using kustomize::Directory;
using yaml::Node;

/// kustomize applies these between `patches` and `patchesJson6902`.
constexpr std::array kFieldsBetween = {"namespace", "namePrefix",   "nameSuffix",
                                       "labels",    "commonLabels", "commonAnnotations"};

/// A copy of a file that kustomize would refuse to read would hide that fault, and show a file that is out of reach.
bool has_readable_patches(const Directory& lister, bool is_restricted) {
  const auto is_in_reach = [&](const std::string& real) {
    return !is_restricted || job::path_below(lister.path, real);
  };
  const auto is_readable = [&](const kustomize::BuildInput& input) {
    if (input.role != kustomize::BuildInput::Role::Patch || input.is_remote()) return true;
    std::error_code missing;
    return fs::is_regular_file(input.path, missing) && is_in_reach(fs::canonical(input.path, missing));
  };
  return !kustomize::patch_fields_of(lister.document).empty() && is_in_reach(lister.file->path) &&
         std::ranges::all_of(kustomize::inputs_of(lister), is_readable);
}

std::vector<PatchList> patch_lists_of(const Directory& lister) {
  std::vector<PatchList> lists;
  for (const std::string_view field : kustomize::patch_fields_of(lister.document)) {
    if (lists.empty() || field == krm::folded_key(lister.document, "patchesJson6902")) lists.push_back({&lister});
    lists.back().fields.push_back(field);
  }
  return lists;
}

/// Moves fields out of the mirror's copy of one kustomization, into new Components.
class Splitter {
 public:
  Splitter(const Directory& lister, const std::string& text, kustomize::Mirror& mirror)
      : lister_(lister), mirror_(mirror), stream_(yaml::parse(lister.file->stream.source->name(), text, arena_)) {
    whole_ = rest_ = std::ranges::find_if(stream_.documents, &Node::is_set, &yaml::Document::root)->root;
  }

  /// Lists a Component that has these fields and then a probe, and gives its directory.
  std::string add_component(std::span<const std::string_view> fields, bool are_patches) {
    const fs::path directory = free_directory();
    std::vector<yaml::MapEntry> entries;
    for (const yaml::MapEntry& entry : whole_.entries()) {
      if (std::ranges::count(fields, entry.key.text()) == 0) continue;
      entries.push_back({entry.key, are_patches ? with_files_copied(entry, directory) : entry.value});
      rest_ = yaml::set(arena_, rest_, entry.key.text(), {});
    }
    const std::string probe =
        fmt::format("{{apiVersion: patchset.dev/v1, kind: {}, metadata: {{name: probe}}}}", kustomize::kProbeKind);
    Node component = yaml::with_entries(arena_, whole_, entries);
    component = yaml::set(arena_, component, "kind", yaml::make_string(arena_, "Component"));
    mirror_.put(directory / "kustomization.yaml", text_with(with_item(component, "transformers", probe)));
    rest_ = with_item(rest_, krm::folded_key(rest_, "components"), directory.filename().string());
    return directory;
  }

  void keep(std::string_view field) { rest_ = yaml::set(arena_, rest_, field, whole_[field]); }

  /// The file may be a link to one that other kustomizations share, and then only the link is replaced.
  void finish() {
    const std::string copy = mirror_.inside(kustomize::kustomization_file_in(lister_.path));
    os::check_temporary_write(os::replace_file(copy, text_with(rest_)), copy);
  }

 private:
  fs::path free_directory() {
    while (true) {
      fs::path directory = fs::path(lister_.path) / fmt::format(".probe-{}", ++names_used_);
      if (!os::is_on_disk(directory)) return directory;
    }
  }

  Node with_item(const Node& map, std::string_view field, std::string_view text) {
    const Node list = map[field].is_list() ? map[field] : Node{.kind = yaml::Kind::List, .style = yaml::Style::Block};
    std::vector<Node> items(list.items().begin(), list.items().end());
    items.push_back(yaml::make_string(arena_, text));
    return yaml::set(arena_, map, field, yaml::with_items(arena_, list, items));
  }

  /// A Component may read only what lies below it. The user's own entries name the files, since the paths in the copy
  /// may have been made to lead into the mirror.
  Node with_files_copied(const yaml::MapEntry& field, const fs::path& directory) {
    std::vector<Node> entries(field.value.items().begin(), field.value.items().end());
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const std::string file = kustomize::patch_file_of(lister_, lister_.document[field.key.text()].items()[i]);
      if (file.empty()) continue;
      const Node name = yaml::make_string(arena_, fmt::format("patch-{}", ++names_used_));
      mirror_.put(directory / name.text(), os::read_file(file, kMaxInputBytes));
      entries[i] =
          entries[i].is_map() ? yaml::set(arena_, entries[i], krm::folded_key(entries[i], "path"), name) : name;
    }
    return yaml::with_items(arena_, field.value, entries);
  }

  [[nodiscard]] std::string text_with(const Node& root) const {
    std::vector<Node> roots;
    roots.reserve(stream_.documents.size());
    for (const yaml::Document& each : stream_.documents) roots.push_back(shared(each.root, whole_) ? root : each.root);
    return yaml::Rendered(stream_, roots).str();
  }

  const Directory& lister_;
  kustomize::Mirror& mirror_;
  yaml::Arena arena_;
  yaml::Stream stream_;
  Node whole_;
  Node rest_;
  std::size_t names_used_ = 0;
};

}  // namespace

Probes::Probes(const kustomize::Tree& tree, const kustomize::BuildSettings& settings, Results results)
    : results_(results), has_charts_(tree.has_charts()) {
  const auto lifts_limit = [](const std::string& word) { return word.ends_with("LoadRestrictionsNone"); };
  const bool is_restricted = std::ranges::none_of(settings.arguments, lifts_limit);
  for (const Directory* directory : tree.directories) {
    const bool patches_configs = std::ranges::count(tree.config_directories, directory) > 0;
    if (!patches_configs && has_readable_patches(*directory, is_restricted)) listers_.push_back(directory);
  }
}

void Probes::place(kustomize::Mirror& mirror) {
  std::vector<std::string> texts;
  texts.reserve(listers_.size());
  for (const Directory* lister : listers_)
    texts.push_back(os::read_file(mirror.inside(lister->file->path), kMaxInputBytes));
  for (std::size_t i = 0; i < listers_.size(); ++i) place_in(*listers_[i], texts[i], mirror);
}

void Probes::place_in(const Directory& lister, const std::string& text, kustomize::Mirror& mirror) {
  Splitter splitter(lister, text, mirror);
  const auto key_of = [&](const char* field) { return krm::folded_key(lister.document, field); };
  const std::vector<PatchList> lists = patch_lists_of(lister);
  for (const PatchList& list : lists) {
    std::vector<std::string_view> earlier;
    if (list.fields.front() == key_of("patchesJson6902"))
      std::ranges::transform(kFieldsBetween, std::back_inserter(earlier), key_of);
    probes_[splitter.add_component(earlier, false)] = {list, false};
    // The last list may stay where it is, since the Components run before it.
    if (results_ == Results::Always || &list != &lists.back())
      probes_[splitter.add_component(list.fields, true)] = {list, true};
  }
  // A chart is rendered for the namespace of its kustomization.
  if (has_charts_) splitter.keep(key_of("namespace"));
  splitter.finish();
}

bool Probes::take(const kustomize::PluginCall& call, const kustomize::Build& build) {
  const auto found = probes_.find(call.directory);
  if (found == probes_.end()) return false;
  if (!found->second.is_after) {
    captures_.push_back({found->second.list, build.runs.size(), call.input});
  } else if (!captures_.empty()) {
    captures_.back().after = call.input;
  }
  return true;
}

}  // namespace patchset::inspect
