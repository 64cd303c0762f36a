// One item of the input, as a run changes it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "patchset/krm/identity.hpp"

namespace patchset::krm {

enum class Role : std::uint8_t {
  Target,
  Source,   ///< A ConfigMap that holds patches: only a patch that names it may change it.
  Tooling,  ///< A config, a patch file or a document without identity: never changed.
};

struct Resource {
  yaml::Node original;
  yaml::Node root;  ///< As patched so far; Absent once deleted.
  Identity id{};
  Name name{};                  ///< Of `id`, with the effective namespace.
  std::vector<Name> history{};  ///< Oldest first.
  Role role = Role::Target;

  [[nodiscard]] bool deleted() const { return !root.exists(); }

  /// Whether `test` holds for the current name or an earlier one.
  template <typename Test>
  [[nodiscard]] bool any_name(Test test) const {
    bool found = test(name);
    for (const Name& earlier : history) found = found || test(earlier);
    return found;
  }
};

[[nodiscard]] bool is_patch_set(const Identity& identity);
[[nodiscard]] bool is_kustomization(const Identity& identity);
[[nodiscard]] bool is_kptfile(const Identity& identity);
[[nodiscard]] inline bool is_config_map(const Identity& identity) {
  return identity.api_version == "v1" && identity.kind == "ConfigMap";
}

/// Whether the document stands for its `items`.
[[nodiscard]] bool is_list(const yaml::Node& root);

}  // namespace patchset::krm
