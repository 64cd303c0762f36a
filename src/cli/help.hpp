// Writes the text of `--help`, which fits 80 columns.
#pragma once

#include <span>
#include <string>

#include "table.hpp"

namespace patchset::cli {

/// Gives the help of one of the commands. That of the command without a name lists all the others.
[[nodiscard]] std::string help_of(const ListedCommand& listed, std::span<const ListedCommand> all);

}  // namespace patchset::cli
