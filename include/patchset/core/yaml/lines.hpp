// Moves about in YAML text by lines, blanks and comments. All positions are byte offsets.
#pragma once

#include <cstddef>
#include <string_view>

#include "patchset/base/diag/source_text.hpp"

namespace patchset::yaml {

[[nodiscard]] inline bool is_break(char c) { return c <= '\r' && (c == '\n' || c == '\r'); }
[[nodiscard]] inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

class Lines {
 public:
  explicit Lines(std::string_view text) : text_(text) {}

  [[nodiscard]] std::size_t size() const { return text_.size(); }
  /// Gives a line break past the end, so that the last line ends like any other.
  [[nodiscard]] char at(std::size_t position) const { return position < text_.size() ? text_[position] : '\n'; }
  [[nodiscard]] std::string_view between(std::size_t from, std::size_t to) const {
    return from < to ? text_.substr(from, to - from) : std::string_view();
  }

  /// A line starts after any BOM.
  [[nodiscard]] std::size_t line_start(std::size_t position) const {
    std::size_t start = position;
    while (start > 0 && !is_break(text_[start - 1])) --start;
    return position - start >= kBom.size() && has_bom_at(start) ? start + kBom.size() : start;
  }
  /// A line ends before its line break.
  [[nodiscard]] std::size_t line_end(std::size_t position) const {
    while (!is_break(at(position))) ++position;
    return position;
  }
  [[nodiscard]] std::size_t next_line(std::size_t position) const {
    const std::size_t end = line_end(position);
    if (end >= size()) return size();
    return end + (text_[end] == '\r' && end + 1 < size() && text_[end + 1] == '\n' ? 2 : 1);
  }
  /// Gives the position before the line break, if any, that ends at `position`.
  [[nodiscard]] std::size_t before_break(std::size_t position) const {
    if (position > 0 && text_[position - 1] == '\n') --position;
    return position > 0 && text_[position - 1] == '\r' ? position - 1 : position;
  }
  [[nodiscard]] std::size_t column(std::size_t position) const { return position - line_start(position); }

  [[nodiscard]] std::size_t skip_blanks(std::size_t position) const {
    while (is_blank(at(position))) ++position;
    return position;
  }
  [[nodiscard]] std::size_t skip_blanks_back(std::size_t position) const {
    while (position > 0 && is_blank(text_[position - 1])) --position;
    return position;
  }
  /// Finds the next token, past blanks, line breaks and comments.
  [[nodiscard]] std::size_t skip_trivia(std::size_t position) const {
    for (position = skip_blanks(position); position < size() && (at(position) == '#' || is_break(at(position)));) {
      position = skip_blanks(next_line(position));
    }
    return position;
  }
  /// Tells whether only blanks come before `position` on its line.
  [[nodiscard]] bool opens_line(std::size_t position) const {
    position = skip_blanks_back(position);
    if (position >= kBom.size() && has_bom_at(position - kBom.size())) position -= kBom.size();
    return position == 0 || is_break(text_[position - 1]);
  }
  /// Gives the comment that directly follows `position` on its line, with the blanks before it, or nothing.
  [[nodiscard]] std::string_view comment_after(std::size_t position) const {
    return at(skip_blanks(position)) == '#' ? between(position, line_end(position)) : std::string_view();
  }
  /// Tells whether a `---` document marker stands at this line start.
  [[nodiscard]] bool is_marker(std::size_t position) const {
    return text_.substr(position).starts_with("---") && (is_blank(at(position + 3)) || is_break(at(position + 3)));
  }
  /// Gives the line break that is used at or after `position`, else before it, else "\n".
  [[nodiscard]] std::string_view line_break(std::size_t position) const {
    std::size_t end = line_end(position);
    if (end >= size()) end = line_end(0);
    return end < size() ? between(end, next_line(end)) : "\n";
  }

 private:
  [[nodiscard]] bool has_bom_at(std::size_t position) const {
    return at(position) == kBom[0] && at(position + 1) == kBom[1] && at(position + 2) == kBom[2];
  }

  std::string_view text_;
};

}  // namespace patchset::yaml
