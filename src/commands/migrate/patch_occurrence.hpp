// Reads a patch entry as `--share` compares it, with its target, its structure and its comments apart.
#pragma once

#include <list>
#include <map>

#include "patch_list_file.hpp"

namespace patchset::commands::migrate {

/// A target holds the fields of a `target`.
using Target = std::map<std::string, std::string>;
/// A key trail holds the keys, and the names of list elements, that lead to a value.
using KeyTrail = std::vector<std::string>;

/// An occurrence is one entry of one file, with its patch read.
struct PatchOccurrence {
  const PatchListFile* list_file = nullptr;
  const Entry* entry = nullptr;
  std::string file{};  ///< This is the real path of its patch file, if it has one.
  bool is_shareable = false;

  yaml::Stream source{};
  std::vector<yaml::Node> documents{};
  /// These are the documents, except that a single merge patch lacks the fields that only name its resource.
  std::vector<yaml::Node> bodies{};
  Target target{};
  bool is_named = false;  ///< It has no `target` of its own: `target` is what its merge patch names.

  std::string shape{};    ///< This is equal for copies that differ only in scalars, or in which of a kind they patch.
  std::string outline{};  ///< This is equal also for copies that differ in whole lists.
  std::string content{};  ///< This is equal only for copies that say the same.

  /// Each of these is a paragraph of whole lines. The heading is above the first of several entries, and for them all.
  std::vector<std::string> comments{};
  std::string heading{};
  std::ptrdiff_t lines = 0;  ///< Lifting it takes away this many lines, with its share of its file.

  [[nodiscard]] bool is_deletion() const;
  [[nodiscard]] bool has_target() const { return krm::folded_field(entry->node, "target").is_set(); }
  [[nodiscard]] yaml::Node options() const { return entry->node["options"]; }
};

/// These are the entries of one file, in the order in which they run.
using Occurrences = std::vector<PatchOccurrence>;

[[nodiscard]] std::vector<Occurrences> read_occurrences(const std::list<PatchListFile>& list_files,
                                                        kustomize::Store& store, yaml::Arena& arena);

[[nodiscard]] Target read_target(const yaml::Node& target);
[[nodiscard]] std::string field_of(const Target& target, const std::string& field);
/// Gives an empty string if the field is missing, or is a pattern.
[[nodiscard]] std::string literal_of(const Target& target, const std::string& field);

/// Gives a merge patch without `apiVersion`, `kind`, name and namespace.
[[nodiscard]] yaml::Node without_identity(const yaml::Node& patch, yaml::Arena& arena);

/// Tells whether a field says what a patch or an element is, and not what it sets. `trail` leads to the field's map.
[[nodiscard]] bool is_structural(const KeyTrail& trail, const yaml::MapEntry& field);
[[nodiscard]] KeyTrail extended(KeyTrail trail, std::string_view step);

/// Tells whether the value means the same as an argument, once kustomize has rewritten the PatchSet.
[[nodiscard]] bool can_be_argument(const yaml::Node& node);

/// Gives the tokens of a JSON pointer.
[[nodiscard]] KeyTrail pointer_tokens(std::string_view pointer);
[[nodiscard]] inline bool is_index(const std::string& token) {
  return token.find_first_not_of("-0123456789") == std::string::npos;
}
[[nodiscard]] inline bool is_container_list(std::string_view key) {
  return key == "containers" || key == "initContainers";
}

}  // namespace patchset::commands::migrate
