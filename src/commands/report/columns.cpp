#include "patchset/commands/report/columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/report/wrapping.hpp"

namespace patchset::commands {

void Cell::add(std::string_view text, std::optional<os::Colour> colour) {
  if (!text.empty()) width_ += count_characters(pieces_.emplace_back(printable(text), colour).first);
}

std::string Cell::painted(const os::Palette& paint) const {
  std::string text;
  for (const auto& [piece, colour] : pieces_) text += colour ? paint(*colour, piece) : piece;
  return text;
}

std::string in_columns(std::span<const Row> rows, std::string_view indent, const os::Palette& paint) {
  // One very long cell pushes only its own row aside.
  constexpr std::size_t kWidestColumn = 80;
  constexpr std::size_t kGap = 2;
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      if (row[i].width() <= kWidestColumn) widths[i] = std::max(widths[i], row[i].width());
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i)
      line += row[i].painted(paint) + std::string(widths[i] - std::min(widths[i], row[i].width()) + kGap, ' ');
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string wrapped(std::string_view lead, std::string_view text) {
  constexpr std::size_t kLineLength = 100;
  return wrapped_within(kLineLength, lead, text);
}

}  // namespace patchset::commands
