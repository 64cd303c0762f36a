// Breaks a paragraph into lines.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace patchset::commands {

/// Gives `lead`, and then the words of `text` made printable, in lines that line up after it. Only a line of one word
/// can be longer than `line_length`.
[[nodiscard]] std::string wrapped_within(std::size_t line_length, std::string_view lead, std::string_view text);

}  // namespace patchset::commands
