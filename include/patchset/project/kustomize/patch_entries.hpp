// Reads the entries of a kustomization's own `patchesStrategicMerge`, `patches` and `patchesJson6902`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "patchset/project/kustomize/store.hpp"

namespace patchset::kustomize {

/// Gives the fields that have entries, as they are spelt there, in the order in which kustomize applies them.
[[nodiscard]] std::vector<std::string_view> patch_fields_of(const yaml::Node& document);

/// Gives the scalar that holds an entry's patch. It does not exist if the entry names a file.
[[nodiscard]] yaml::Node inline_patch_of(const yaml::Node& entry);

/// Gives the real path of the file that an entry names. It is empty if that is no file on this machine.
[[nodiscard]] std::string patch_file_of(const Directory& lister, const yaml::Node& entry);

/// The stream has no documents if the entry's source is neither text nor one local file. Text is trimmed, as by
/// kustomize. Throws Error.
[[nodiscard]] yaml::Stream read_patch(const Directory& lister, const yaml::Node& entry, Store& store,
                                      yaml::Arena& arena);

}  // namespace patchset::kustomize
