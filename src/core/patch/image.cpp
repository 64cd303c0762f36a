#include "patchset/core/patch/image.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <string>

namespace patchset::patch {
namespace {

/// This stands for `.` in the text that a pattern spells.
constexpr char kAnyCharacter = '\0';

/// Gives the text that a pattern spells, and nothing if it has any other syntax than escapes and `.`.
std::optional<std::string> spelt_text(std::string_view pattern) {
  constexpr std::string_view kSyntax = R"(\+*?()|[]{}^$)";
  std::string text;
  while (!pattern.empty()) {
    std::size_t length = 1;
    if (pattern.starts_with("\\Q")) {
      const std::size_t end = std::min(pattern.find("\\E"), pattern.size());
      text += pattern.substr(2, end - 2);
      length = std::min(end + 2, pattern.size());
    } else if (pattern.size() > 1 && pattern[0] == '\\' &&
               std::string_view("./-_:").find(pattern[1]) != std::string_view::npos) {
      text += pattern[length++];
    } else if (kSyntax.find(pattern[0]) == std::string_view::npos) {
      text += pattern[0] == '.' ? kAnyCharacter : pattern[0];
    } else {
      return std::nullopt;
    }
    pattern.remove_prefix(length);
  }
  return text;
}

/// A bar outside all brackets would let a match end in another way than the pattern's text does.
bool has_one_end(std::string_view pattern) {
  static const RE2 kBarsInOneGroup(R"([^|]*|\^?\([^()[]*[^()[\\]\)[^|]*)");
  return RE2::FullMatch(std::string(pattern), kBarsInOneGroup);
}

}  // namespace

std::string_view image_name(std::string_view image) {
  return image.substr(0, image.find_first_of(":@", image.rfind('/') + 1));
}

bool ignores_tag(std::string_view pattern, std::string_view name) {
  static const RE2 kTakesTheRest(R"((\^.*[^\\])\((?:\?P?<\w+>)?\.([*+])\)\$?)");
  std::string head(pattern);
  std::string count;
  if (RE2::FullMatch(std::string(pattern), kTakesTheRest, &head, &count) && !has_one_end(head)) return false;
  // No tag has a slash, so a match that ends in one lies within the name.
  if ((head.ends_with('/') || head.ends_with("/\\E")) && has_one_end(head)) return true;
  const std::optional<std::string> start = head.starts_with('^') ? spelt_text(head.substr(1)) : std::nullopt;
  if (!start) return false;
  const auto fits = [](char wanted, char found) { return wanted == kAnyCharacter || wanted == found; };
  const auto [in_start, in_name] = std::ranges::mismatch(*start, name, fits);
  if (in_name != name.end()) return true;
  // The name has ended, so what the pattern still asks for would have to be in the tag.
  return in_start == start->end() ? count != "+" : *in_start != kAnyCharacter && *in_start != ':' && *in_start != '@';
}

}  // namespace patchset::patch
