// Handles YAML as lines of text, which is how a rewrite keeps comments and layout. Its own lines end in "\n".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "patchset/core/yaml/parse.hpp"

namespace patchset::rewrite {

/// Gives the same lines, each ended by `line_break`, the last one too.
[[nodiscard]] std::string with_line_breaks(std::string_view text, std::string_view line_break = "\n");

/// Counts a last line without a line break too.
[[nodiscard]] std::ptrdiff_t count_lines(std::string_view text);

[[nodiscard]] std::string indented(std::string_view text, std::size_t columns);
/// A line that has fewer spaces loses those.
[[nodiscard]] std::string dedented(std::string_view text, std::size_t columns);

/// Spells a string as a scalar, in quotes if it needs them.
[[nodiscard]] std::string scalar_text(std::string_view value);

/// Writes a map's entry in block style, or a list's item if there is no key. It writes out aliases, and keeps comments.
[[nodiscard]] std::string block_text(std::string_view key, const yaml::Node& value);

/// Gives each comment, from its `#`, between two offsets of the text that `roots` were read from.
[[nodiscard]] std::vector<std::string_view> comments_in(const SourceText& source, std::span<const yaml::Node> roots,
                                                        std::size_t from = 0, std::size_t to = std::string::npos);
[[nodiscard]] std::vector<std::string_view> comments_in(const yaml::Stream& stream);

/// Gives `stem`, else `stem-2`, `stem-3` and so on.
template <typename IsTaken>
[[nodiscard]] std::string first_free(const std::string& stem, IsTaken is_taken) {
  std::string name = stem;
  for (int number = 2; is_taken(name); ++number) name = stem + "-" + std::to_string(number);
  return name;
}

}  // namespace patchset::rewrite
