// Prints diagnostics as text for people, as JSON lines, and as GitHub workflow commands.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/os/terminal.hpp"

namespace patchset::commands {

enum class MessageFormat { Text, Json, Github };

[[nodiscard]] nlohmann::ordered_json message_as_json(const Diagnostic& diagnostic);

/// Except in JSON, a message that many resources share is shown for the first few and counted for the rest.
[[nodiscard]] std::string format_messages(std::span<const Diagnostic> diagnostics, MessageFormat format,
                                          const os::Palette& palette);

/// Adds the messages of each PatchSet in order, without repeats. Unless `in_full`, a message that many share is added
/// for the first few and counted for the rest, and a note is added only once.
void add_messages_of_many(std::span<const Diagnostics* const> each_own, bool in_full, Diagnostics& diagnostics);

}  // namespace patchset::commands
