// Decodes and checks a PatchSet.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/config/entry.hpp"
#include "patchset/core/yaml/parse.hpp"

namespace patchset::config {

struct Repository {
  std::string_view name{};
  std::string_view url{};        ///< This is empty in a bundle, where a repository is left only for its bounds.
  std::string_view directory{};  ///< This stands in the place of a URL for a library in the same checkout.
  std::string_view ref{};
  std::string_view pinned_ref{};
  std::string_view commit{};  ///< This is empty when there is no pin.
  match::Bounds bounds{};
  match::Bounds may_create{.has_allow = true};  ///< These permit what `allowCreate` lists.
  yaml::Node written{};

  [[nodiscard]] std::string_view ref_or_head() const { return ref.empty() ? "HEAD" : ref; }
};

struct PatchSet {
  std::string_view name{};
  std::vector<Repository> repositories{};
  std::vector<Entry> schemas{};
  std::vector<Entry> fragments{};
  std::vector<Entry> patches{};
  path::PodTemplates pod_templates{};
  std::optional<bool> strict{};                 ///< An explicit false keeps even a likely typo a warning.
  yaml::Node written{};                         ///< This is Absent when only the command line gives patches.
  std::shared_ptr<const yaml::Arena> memory{};  ///< This owns its nodes, but for those that lie in the input.

  /// Gives the entries of `schemas`, `fragments` and `patches`, in that order.
  [[nodiscard]] std::vector<const Entry*> all_entries() const;

  /// Gives null for an entry that names none.
  [[nodiscard]] const Repository* repository_of(const Entry& entry) const {
    return entry.repository ? &repositories[*entry.repository] : nullptr;
  }
};

/// Decodes a PatchSet, or a ConfigMap that stands for one entry. The result is only of use if no error was reported.
[[nodiscard]] PatchSet decode(const yaml::Node& written, Diagnostics& diagnostics,
                              const std::shared_ptr<yaml::Arena>& memory = std::make_shared<yaml::Arena>());

/// Reports each pin that was made for another ref. `decode` does not, since `update` exists to mend these.
void check_pins(const PatchSet& patch_set, Diagnostics& diagnostics);

struct ConfigFile {
  PatchSet patch_set{};  ///< Its `memory` owns the stream too.
  yaml::Stream stream{};
  std::size_t document = 0;  ///< This is the PatchSet's position in the stream.
};

/// Says who wrote the text of a config file.
enum class Author {
  User,
  Caller,  ///< It is a rewritten copy, so places name fields rather than lines.
};

/// Decodes the one PatchSet in the text, or its only document. Throws Error if there is no such thing, and reports
/// other faults as `decode` does.
[[nodiscard]] ConfigFile parse_config_file(std::string name, std::string bytes, Author author,
                                           Diagnostics& diagnostics);

}  // namespace patchset::config
