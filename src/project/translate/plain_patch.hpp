// Writes a patch that kustomize itself can apply. It depends on no resource, so it cannot go stale.
#pragma once

#include <span>
#include <string_view>

#include "patchset/engine/apply/result.hpp"
#include "writing.hpp"

namespace patchset::translate {

/// Tells whether kustomize finds the patch's resource as we do, and fails without it.
[[nodiscard]] bool names_its_resource(const engine::Patch& patch, std::span<const engine::Turn> turns);

/// Tells whether kustomize would apply the patch as we do. `turns` are its own.
[[nodiscard]] bool is_plain(const engine::Patch& patch, std::span<const engine::Turn> turns, const engine::Plan& plan);

/// `resources` are as the patch found them. Throws a refusal.
void write_plain(const engine::Patch& patch, std::span<const engine::Turn> turns,
                 std::span<const krm::Resource> resources, std::string_view name, Transformers& out);

/// Spells a merge patch for a resource that a target selects. It has the kind and the name that kustomize demands.
[[nodiscard]] std::string merge_patch_text(const yaml::Node& patch, std::string_view api_version, std::string_view kind,
                                           std::string_view name);

}  // namespace patchset::translate
