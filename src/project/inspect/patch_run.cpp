#include "patch_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/scalar.hpp"
#include "patchset/project/kustomize/patch_entries.hpp"
#include "patchset/project/kustomize/real_places.hpp"

namespace patchset::inspect {
namespace {

using yaml::Node;

/// kustomize has decided which files may be read, so the engine is handed their text.
config::Source as_source(const std::string& file, yaml::Arena& arena) {
  const std::string name = kustomize::display_path(file);
  return config::BundledFiles{
      {{yaml::make_string(arena, name).text(), yaml::make_string(arena, os::read_file(name, kMaxInputBytes)).text()}}};
}

config::Source source_of(const kustomize::Directory& lister, const Node& entry, yaml::Arena& arena) {
  if (const std::string file = kustomize::patch_file_of(lister, entry); !file.empty()) return as_source(file, arena);
  if (const Node text = kustomize::inline_patch_of(entry); text.is_string()) return config::InlineText{text};
  const std::string_view url = (entry.is_map() ? krm::folded_field(entry, "path") : entry).text();
  if (kustomize::is_remote(url)) return config::Download{std::string(url)};
  throw Error(Code::InvalidPatch, entry.where(), "this entry names no file and holds no patch",
              "give it `path`, or `patch: |` and the text below that");
}

/// kustomize takes the names of a target's fields in any case.
match::Selector selector_of(const Node& target, yaml::Arena& arena) {
  std::vector<yaml::MapEntry> fields;
  for (const char* name : {"group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector"}) {
    const yaml::MapEntry* field = target.find(krm::folded_key(target, name));
    if (field != nullptr) fields.push_back({yaml::make_string(arena, name, field->key), field->value});
  }
  return match::Selector::of_target(yaml::with_entries(arena, target, fields));
}

config::Entry entry_of(const kustomize::Directory& lister, const Node& written, std::string label, yaml::Arena& arena) {
  config::Entry entry{.label = std::move(label), .source = source_of(lister, written, arena), .written = written};
  if (const Node target = krm::folded_field(written, "target"); target.is_map())
    entry.target = selector_of(target, arena);
  const auto is_on = [&](std::string_view option) {
    const std::string_view word = krm::folded_field(krm::folded_field(written, "options"), option).text();
    return word.find_first_of("tT") == 0 || yaml::yaml11_boolean(word).value_or(false);
  };
  entry.options = {.allow_name_change = is_on("allowNameChange"), .allow_kind_change = is_on("allowKindChange")};
  return entry;
}

/// An `openapi` file gives the merge keys for the whole build, wherever in it the file is named.
void add_schemas(const kustomize::Tree& tree, config::PatchSet& patch_set, yaml::Arena& arena) {
  for (const kustomize::Directory* directory : tree.directories) {
    for (const std::string_view written : directory->lists.schemas) {
      const std::string file = kustomize::path_named_by(*directory, written);
      if (std::error_code missing; !std::filesystem::is_regular_file(file, missing)) continue;
      return patch_set.schemas.push_back(
          {.label = "openapi", .source = as_source(file, arena), .written = directory->field("openapi")});
    }
  }
}

config::PatchSet as_patch_set(const PatchList& list, const kustomize::Tree& tree, Diagnostics& faults) {
  const auto arena = std::make_shared<yaml::Arena>();
  const kustomize::Directory& lister = *list.lister;
  config::PatchSet patch_set{.written = lister.document, .memory = arena};
  add_schemas(tree, patch_set, *arena);
  for (const std::string_view field : list.fields) {
    std::size_t position = 0;
    for (const Node& written : lister.document[field].items()) {
      const std::string label = fmt::format("{}[{}]", field, position++);
      faults.attempt([&] { patch_set.patches.push_back(entry_of(lister, written, label, *arena)); });
    }
  }
  return patch_set;
}

}  // namespace

PatchRun run_patches(Capture capture, const kustomize::Tree& tree, kustomize::Store& store, source::Sources& sources) {
  PatchRun done{capture.list.lister, capture.patch_sets_before};
  const auto input = std::make_shared<krm::Input>();
  kustomize::relabel_resources(input->add("<stdin>", std::move(capture.before), ""), *input, tree, done.lister, store);
  if (capture.after) {
    const auto result = std::make_shared<krm::Input>();
    result->add("<kustomize build>", std::move(*capture.after), "");
    done.result = result;
  }

  Diagnostics faults;
  job::Run& run = done.run;
  run.manifests.input = input;
  run.config.patch_set = as_patch_set(capture.list, tree, faults);
  // Without one of the entries, the later ones would be judged on resources that they never meet.
  const config::PatchSet runnable = faults.failed() ? config::PatchSet() : run.config.patch_set;
  run.result = engine::apply_plan(engine::load_plan(runnable, input, {}, sources), input, {.keeps_reports = true});
  run.result.diagnostics.append(faults);
  return done;
}

}  // namespace patchset::inspect
