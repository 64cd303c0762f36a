// Writes the proposed fragments into a file for the user to edit, and reads back what is left of them.
#pragma once

#include "draft.hpp"

namespace patchset::commands::migrate {

[[nodiscard]] std::string plan_text(std::span<const Draft> drafts);

/// Gives the drafts and uses that the plan has kept, with its names and descriptions. No new fragment may have a name
/// that is `taken`. Throws Error at the first fault of the plan.
[[nodiscard]] std::vector<Draft> follow_plan(const kustomize::File& plan, std::span<const Draft> drafts,
                                             std::set<std::string> taken);

}  // namespace patchset::commands::migrate
