// Tells a consumer that cannot be compared here from one that is broken.
#pragma once

#include <optional>

#include "patchset/commands/impact/deployable.hpp"
#include "patchset/project/fleet/obstacles.hpp"

namespace patchset::commands::impact {

using fleet::has_outside_cause;
using fleet::is_self_contained;

/// Whether a build may run PatchSets that are not written in its local files, as those of a remote base are not.
[[nodiscard]] bool may_hide_patch_sets(const kustomize::Tree& tree, const kustomize::BuildSettings& settings);

/// Says why no build of the deployable would show what the new version does. The settings' job has `overrides_for`.
[[nodiscard]] std::optional<Diagnostic> obstacle_to_building(const Deployable& deployable,
                                                             const kustomize::BuildSettings& settings);

/// Says why the manifests beside an unlisted PatchSet cannot be taken for what it is given in earnest.
[[nodiscard]] std::optional<Diagnostic> doubt_about_input(const Deployable& deployable, const Rendering& before,
                                                          const Rendering& after);

/// Says why a rendering that failed here may succeed where it is deployed, if its errors leave that unsaid.
[[nodiscard]] std::optional<Diagnostic> doubt_about_failure(const Deployable& deployable, const Rendering& failed,
                                                            const kustomize::BuildSettings& settings,
                                                            const fleet::Checkouts& checkouts);

}  // namespace patchset::commands::impact
