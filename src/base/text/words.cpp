#include "patchset/base/text/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace patchset {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string plural_of(std::string_view noun) {
  const bool ends_in_consonant_and_y =
      noun.size() > 1 && noun.ends_with('y') && std::string_view("aeou").find(noun[noun.size() - 2]) == noun.npos;
  if (ends_in_consonant_and_y) return fmt::format("{}ies", noun.substr(0, noun.size() - 1));
  const bool ends_in_a_hiss =
      noun.ends_with("ss") || noun.ends_with('x') || noun.ends_with("ch") || noun.ends_with("sh");
  return fmt::format("{}{}", noun, ends_in_a_hiss ? "es" : noun.ends_with('s') ? "" : "s");
}

std::string number_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}", count, count == 1 ? noun : std::string_view(plural_of(noun)));
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+./:=@,").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

std::vector<std::string> words_of(std::string_view name) {
  const auto at = [&](std::size_t i) { return i < name.size() ? static_cast<unsigned char>(name[i]) : 0; };
  std::vector<std::string> words;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (std::isalnum(at(i)) == 0) continue;
    const bool follows_capital = std::isupper(at(i - 1)) != 0;
    const bool is_hump = std::isupper(at(i)) != 0 &&
                         (!follows_capital || (std::islower(at(i + 1)) != 0 && std::islower(at(i + 2)) != 0));
    if (std::isalnum(at(i - 1)) == 0 || is_hump) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(at(i)));
  }
  return words;
}

std::string kebab_case(std::string_view name) { return fmt::format("{}", fmt::join(words_of(name), "-")); }

std::string literal_pattern(std::string_view text) {
  constexpr std::string_view kSyntax = R"(\.+*?()|[]{}^$)";
  std::string pattern;
  for (const char c : text) pattern.append(kSyntax.find(c) != std::string_view::npos ? "\\" : "").push_back(c);
  return pattern;
}

std::string exact_pattern(std::string_view text) { return text.empty() ? "^$" : literal_pattern(text); }

void replace_all(std::string& text, std::string_view old, std::string_view now) {
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + now.size()))
    text.replace(at, old.size(), now);
}

}  // namespace patchset
