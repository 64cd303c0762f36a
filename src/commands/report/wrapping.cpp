#include "patchset/commands/report/wrapping.hpp"

#include "patchset/base/text/unicode.hpp"

namespace patchset::commands {

std::string wrapped_within(std::size_t line_length, std::string_view lead, std::string_view text) {
  const std::string words = printable(text);
  const std::size_t margin = count_characters(lead);
  std::string lines(lead);
  std::size_t column = margin;
  for (std::size_t begin = words.find_first_not_of(' '); begin != std::string::npos;) {
    const std::string_view word = std::string_view(words).substr(begin, words.find(' ', begin) - begin);
    const std::size_t width = count_characters(word);
    if (column > margin && column + 1 + width > line_length) {
      lines += "\n" + std::string(margin, ' ');
      column = margin;
    } else if (column > margin) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += width;
    begin = words.find_first_not_of(' ', begin + word.size());
  }
  return lines + "\n";
}

}  // namespace patchset::commands
