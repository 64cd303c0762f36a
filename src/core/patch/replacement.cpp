#include "replacement.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/yaml/edit.hpp"

namespace patchset::patch {
namespace {

/// Says what the text from one dollar sign on refers to.
struct GroupReference {
  std::size_t length = 0;    ///< This is 0 if the sign is only text, as in `$(HOME)`.
  std::optional<int> group;  ///< This is empty if the pattern has no such group.
};

GroupReference read_reference(const RE2& pattern, std::string_view text) {
  static const RE2 kReference(R"(\$(?:(\d+)|\{(\w+)\}|(\w+)))", RE2::Latin1);
  re2::StringPiece rest(text.data(), text.size());
  std::string number;
  std::string in_braces;
  std::string bare;
  if (!RE2::Consume(&rest, kReference, &number, &in_braces, &bare)) return {};
  const std::size_t length = text.size() - rest.size();
  const std::string name = number + in_braces + bare;
  const auto& named = pattern.NamedCapturingGroups();
  if (const auto found = named.find(name); found != named.end()) return {length, found->second};
  if (!bare.empty()) return {};
  int group = 0;
  const auto [stop, fault] = std::from_chars(name.data(), name.data() + name.size(), group);
  const bool is_number = fault == std::errc() && stop == name.data() + name.size();
  return {length, is_number && group <= pattern.NumberOfCapturingGroups() ? std::optional(group) : std::nullopt};
}

std::size_t after_character(std::string_view text, std::size_t start) {
  constexpr unsigned kTopBits = 0xC0;
  constexpr unsigned kContinuation = 0x80;
  std::size_t next = start + 1;
  while (next < text.size() && (static_cast<unsigned char>(text[next]) & kTopBits) == kContinuation) ++next;
  return next;
}

}  // namespace

Replacement::Replacement(const RE2& pattern, const yaml::Node& text, bool expands) : pattern_(pattern) {
  std::string_view rest = text.text();
  for (std::size_t sign = rest.find('$'); expands && sign != std::string_view::npos; sign = rest.find('$')) {
    const GroupReference reference = read_reference(pattern, rest.substr(sign));
    if (reference.length == 0) {
      pieces_.push_back({rest.substr(0, sign + 1)});
      rest.remove_prefix(sign + (rest.substr(sign).starts_with("$$") ? 2 : 1));
      continue;
    }
    if (!reference.group) {
      // The text is not quoted, since it may have been copied from a Secret.
      throw Error(Code::InvalidPatch, text.where(), "expand refers to a group that the pattern does not have",
                  fmt::format("it has {}; write ${{1}} before a digit, and $$ for a dollar sign",
                              pattern.NumberOfCapturingGroups()));
    }
    pieces_.push_back({rest.substr(0, sign), *reference.group});
    last_group_ = std::max(last_group_, *reference.group);
    rest.remove_prefix(sign + reference.length);
  }
  pieces_.push_back({rest});
}

// RE2's own GlobalReplace knows only nine groups, and cannot be stopped before it has used up the memory.
yaml::Node Replacement::applied_to(const yaml::Node& old, const yaml::Node& expression, yaml::Arena& arena) const {
  const std::string_view source = old.text().empty() ? "" : old.text();
  std::vector<re2::StringPiece> groups(last_group_ + 1);
  std::string text;
  yaml::Extent added;
  std::optional<std::size_t> last_end;
  for (std::size_t from = 0;
       from <= source.size() && pattern_.Match({source.data(), source.size()}, from, source.size(), RE2::UNANCHORED,
                                               groups.data(), last_group_ + 1);) {
    const auto start = static_cast<std::size_t>(groups[0].data() - source.data());
    // As in Go, an empty match right after another does not count.
    if (groups[0].empty() && last_end == start) {
      from = after_character(source, start);
      continue;
    }
    text += source.substr(last_end.value_or(0), start - last_end.value_or(0));
    for (const Piece& piece : pieces_) {
      const re2::StringPiece matched = piece.group == kNoGroup ? re2::StringPiece() : groups[piece.group];
      text.append(piece.text).append(matched.begin(), matched.end());
      added.bytes += piece.text.size() + matched.size();
      check_string_growth(source.size(), text.size(), expression);
    }
    from = start + groups[0].size();
    last_end = from;
  }
  text += source.substr(last_end.value_or(0));
  check_string_growth(source.size(), text.size(), expression);
  if (!is_small(added)) arena.charge_expansion(added, expression);
  return yaml::make_string(arena, text, expression).with(yaml::kDerived);
}

bool mentions_a_group(const RE2& pattern, std::string_view text) {
  if (pattern.NumberOfCapturingGroups() == 0) return false;
  for (std::size_t sign = text.find('$'); sign != std::string_view::npos; sign = text.find('$', sign + 1)) {
    if (read_reference(pattern, text.substr(sign)).group) return true;
  }
  return false;
}

void check_string_growth(std::size_t source_size, std::size_t new_size, const yaml::Node& cause) {
  // The API server takes no larger request.
  constexpr std::size_t kLongestString = std::size_t{3} << 20U;
  if (new_size <= std::max(kLongestString, source_size) || is_small({.bytes = new_size - source_size})) return;
  throw Error(Code::Limit, cause.where(), "the string would grow past the limit of 3 MiB",
              "look for a $replace or $join that multiplies what an earlier one wrote");
}

}  // namespace patchset::patch
