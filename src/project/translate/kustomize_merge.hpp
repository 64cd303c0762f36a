// Tells where kustomize's merge gives what ours does. docs/reference/differences.md lists where it does not.
#pragma once

#include "patchset/core/schema/catalog.hpp"

namespace patchset::translate {

/// Tells whether kustomize would make the same of the resource as we do. It may say no where that would hold. Without a
/// resource, it judges only what is wrong with the patch whatever that meets.
[[nodiscard]] bool merges_alike(const yaml::Node& patch, const yaml::Node& resource, const schema::Catalog& catalog);

/// Tells whether the resource may have a key without a value, which kustomize's merge drops unless it says `null`.
[[nodiscard]] bool may_have_blank(const yaml::Node& resource);

[[nodiscard]] bool has_list(const yaml::Node& patch);

}  // namespace patchset::translate
