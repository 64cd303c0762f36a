// Judges a pair of renderings, whether they differ in a repository's version or in their commit.
#pragma once

#include <string>
#include <vector>

#include "patchset/commands/impact/verdict.hpp"

namespace patchset::commands::impact {

/// Gives a verdict with the rendering's errors. A report is for others to read, and a checkout can name any file, so
/// they quote no line.
[[nodiscard]] Verdict verdict_of_failure(std::string path, Status status, const Rendering& failed);

/// Whether the rendering failed for want of a repository or a file that must be fetched.
[[nodiscard]] bool lacks_source(const Rendering& failed);

/// Another program may write something new each time, which a further rendering of the earlier side shows. This drops
/// the effects on such fields, unless a library wrote them.
void drop_random_effects(const Rendering& before, const Rendering& again, std::vector<Effect>& effects);

/// Gives the warnings that only `after` has.
[[nodiscard]] std::vector<Diagnostic> new_warnings(const Diagnostics& before, const Rendering& after);

/// Makes errors of the verdict's warnings, by which the consumer then breaks.
void apply_strict(Verdict& verdict);

}  // namespace patchset::commands::impact
