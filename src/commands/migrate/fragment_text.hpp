// Writes a draft as a Fragment, and each of its uses as an entry.
#pragma once

#include "draft.hpp"

namespace patchset::commands::migrate {

/// The file has the layout of its first user's, so that the linter which passes that one passes it too.
[[nodiscard]] std::string fragment_text(const Draft& draft);

/// Writes a use, below the comments of its copy that the fragment lacks.
[[nodiscard]] std::string use_text(const Draft& draft, const Use& use);

/// Writes the field on one line if it fits, and else folded. It writes nothing for an empty description.
[[nodiscard]] std::string description_field(const std::string& description);

}  // namespace patchset::commands::migrate
