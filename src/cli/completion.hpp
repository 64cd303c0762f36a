// Writes the scripts by which shells complete a command line.
#pragma once

#include "patchset/commands/common/command.hpp"

namespace patchset::cli {

/// This command lies here because it describes all the others.
[[nodiscard]] commands::Command completion_command();

}  // namespace patchset::cli
