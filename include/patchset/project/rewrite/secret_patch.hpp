// Tells which patches and generators may hold a secret, so that these are neither lifted into a library nor shown.
#pragma once

#include <vector>

#include "patchset/core/secret/mask.hpp"

namespace patchset::rewrite {

/// Tells whether one document of a patch may set a Secret's data, or a password. `entry` says what it is aimed at.
[[nodiscard]] bool is_secret_patch(const yaml::Node& entry, const yaml::Node& patch);

/// Finds where a kustomization, PatchSet or Fragment spells out something secret. The ranges are in order and apart.
[[nodiscard]] std::vector<secret::ByteRange> secret_ranges(const SourceText& text);

}  // namespace patchset::rewrite
