// Turns patched files into one stream that kubectl reads whole.
#pragma once

#include <span>
#include <string>

#include "patchset/commands/common/command.hpp"
#include "patchset/project/job/job.hpp"

namespace patchset::commands {

/// Gives the file in its own form and encoding.
[[nodiscard]] Output single_stream(const job::EditedFile& edited);

/// Gives one YAML stream in UTF-8. kubectl cuts YAML at `---` lines and reads one document from each part, so each gets
/// a bare marker, JSON is written as YAML, and a list becomes its elements. The resources in `last` come at the end.
[[nodiscard]] std::string joined_stream(std::span<const job::EditedFile> files, std::span<const yaml::Node> last);

}  // namespace patchset::commands
