// Joins the outcomes of all kustomizations, and prints them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "outcome.hpp"
#include "patchset/base/os/terminal.hpp"

namespace patchset::commands::check {

/// Makes a finding of each target that selects nothing. A Component's target counts only if it does so for all the
/// deployed kustomizations that use the Component, so each of them must be among the outcomes.
void judge_targets(std::span<Outcome> outcomes, const fleet::Deployments& deployments);

/// Gives each finding once, by file and line.
[[nodiscard]] std::vector<Diagnostic> distinct_findings(std::span<const Outcome> outcomes);

[[nodiscard]] std::string check_text(std::span<const Outcome> outcomes, std::size_t findings, bool in_full,
                                     const os::Palette& paint);
[[nodiscard]] std::string check_json(std::span<const Outcome> outcomes, std::span<const Diagnostic> findings);

}  // namespace patchset::commands::check
