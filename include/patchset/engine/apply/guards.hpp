// Refuses what no patch may do to a resource. Each check throws Error.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "patchset/engine/apply/workspace.hpp"

namespace patchset::engine {

/// `renamed` is the resource under its new identity alone.
void check_stays_in_bounds(const krm::Resource& renamed, const Edit& edit);

/// Judges what one patch made of `before` by the `fields` of its bounds.
void check_fields_in_bounds(const krm::Resource& resource, const yaml::Node& before, const yaml::Node& after,
                            const Patch& patch, const krm::Scopes& scopes);

/// Judges a resource that the patch selects, but that its bounds keep it from. If the patch's own use has created it,
/// passing it over would leave it half made.
void check_may_pass_over(const Workspace& workspace, std::size_t position, const Patch& patch);

/// kubectl takes any object with `items` for a list: it applies those, which would pass every bound, and not the
/// object.
void check_stays_one_resource(const Edit& edit);

/// `sops` is the resource's metadata of that name, if it came with any.
void check_stays_encrypted(const yaml::Node& sops, std::span<const yaml::Change> changes);

/// Gives the error for a patch that names, or is asked for by, a resource that `bounds` keep it from.
[[nodiscard]] Error out_of_bounds(const yaml::Node& where, const std::string& message, const match::Bounds& bounds);

/// Gives the error for an edit to a file that SOPS has sealed.
[[nodiscard]] Error sealed_file(const krm::Resource& resource, std::string_view label);

}  // namespace patchset::engine
