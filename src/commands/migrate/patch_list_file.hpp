// Reads the patches of a kustomization or PatchSet as text, so that they can be put into another file.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "patchset/core/yaml/arena.hpp"
#include "patchset/project/kustomize/patch_entries.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::migrate {

using namespace rewrite;
using kustomize::patch_fields_of;

struct Entry {
  std::string lead{};                    ///< These are the comments and blank lines above it.
  std::string text{};                    ///< This is the entry as a PatchSet has it, with its dash in the first column.
  yaml::Node node{};                     ///< This is read from `text`.
  yaml::Node written{};                  ///< This is the entry in the user's file, if it comes from there.
  std::vector<const Entry*> replaces{};  ///< A new use stands for these entries.

  /// Gives the end of `lead` that is about this entry: the comment right above it, unless that is a disabled entry.
  [[nodiscard]] std::string comment() const;

  /// Throws Error if the text is no YAML.
  [[nodiscard]] static Entry of(std::string lead, std::string text, yaml::Arena& arena);
};

struct EntryList {
  std::string heading{};  ///< These are the comments above the field.
  std::vector<Entry> entries{};
  std::string trailer{};   ///< These are the comments below the last entry.
  std::size_t indent = 0;  ///< The dashes stand this far to the right of the field.

  /// Writes the field `patches`.
  [[nodiscard]] std::string text() const;
};

/// These are the entries of one file, by the PatchSet that is to hold them.
struct PatchLists {
  EntryList early{};  ///< These run in a Component, before `namespace`, `labels`, `replicas` and `images`.
  EntryList late{};   ///< These run under `transformers`, after all of those. They come from `patchesJson6902`.
};

[[nodiscard]] inline bool has_patches(const yaml::Node& document) { return !patch_fields_of(document).empty(); }

/// Reads the patches in these fields of a kustomization or PatchSet. Throws Error.
[[nodiscard]] EntryList read_entries(const yaml::Node& document, std::span<const std::string_view> fields,
                                     yaml::Arena& arena);

/// This is a kustomization with patches, or a PatchSet that one lists.
struct PatchListFile {
  const kustomize::Directory* directory = nullptr;  ///< Its paths start at this kustomization.
  const kustomize::File* file = nullptr;
  PatchLists lists{};
  std::vector<std::string_view> fields{};  ///< The entries come from these fields, as they are spelt.
  bool keeps_json6902 = false;             ///< It has `patchesJson6902`, which stay where they are.
  bool has_affixes = false;                ///< A base may give its resources a prefix or a suffix.
  /// A kustomization may have this PatchSet from an earlier `--share`, at the very end of its Components.
  const PatchListFile* host = nullptr;

  /// Reads the patches of a kustomization. `patchesJson6902` is left out if it is to be kept, or if one of its entries
  /// is right in neither list. Throws Error if that leaves no patch, or if an entry is malformed.
  [[nodiscard]] static PatchListFile of(const kustomize::Directory& directory, bool keeps_json6902,
                                        kustomize::Store& store, yaml::Arena& arena);

  [[nodiscard]] bool is_kustomization() const { return file == directory->file; }
  /// Gives the line `---` if the file starts with one, as a new file then does too.
  [[nodiscard]] std::string document_start() const { return file->stream.documents.front().marked ? "---\n" : ""; }
  /// Tells whether some patches would still move if `patchesJson6902` stayed.
  [[nodiscard]] bool could_keep_json6902() const;
  /// Gives the real path of the file that an entry names. It is empty if that is no file on this machine.
  [[nodiscard]] std::string file_of(const Entry& entry) const;
  /// The stream has no documents if the entry's source is neither text nor one local file. Throws Error.
  [[nodiscard]] yaml::Stream read_patch(const Entry& entry, kustomize::Store& store, yaml::Arena& arena) const;
};

/// Says why the `patchesJson6902` of a kustomization stay where they are.
[[nodiscard]] Error json6902_stays(const kustomize::Directory& directory);

/// Tells whether one document of a patch is a merge patch with a list in it.
[[nodiscard]] bool merges_a_list(const yaml::Node& patch);

}  // namespace patchset::commands::migrate
