// Reads the `with` or `expand` of a `$replace`, and puts it in the place of a pattern's matches.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "patchset/core/yaml/arena.hpp"

namespace re2 {
class RE2;
}  // namespace re2

namespace patchset::patch {

/// Holds what each match becomes. It points to the text and the pattern that it was made from.
class Replacement {
 public:
  /// If it `expands`, `$1`, `${1}`, `$name` and `${name}` stand for the pattern's groups, and `$$` for a dollar sign.
  /// Throws Error at `text` for a group that the pattern lacks.
  Replacement(const re2::RE2& pattern, const yaml::Node& text, bool expands);

  /// Gives the string `old` with every match replaced, and with the origin of `expression`. Throws Error.
  [[nodiscard]] yaml::Node applied_to(const yaml::Node& old, const yaml::Node& expression, yaml::Arena& arena) const;

 private:
  static constexpr int kNoGroup = -1;
  struct Piece {
    std::string_view text{};
    int group = kNoGroup;  ///< What this group matched follows the text.
  };

  const re2::RE2& pattern_;
  std::vector<Piece> pieces_;
  int last_group_ = 0;
};

/// Tells whether the pattern has groups, and the text has what `expand` would take for one of them.
[[nodiscard]] bool mentions_a_group(const re2::RE2& pattern, std::string_view text);

/// Throws Error at `cause` if a string of `source_size` bytes would grow into one that no resource can hold.
void check_string_growth(std::size_t source_size, std::size_t new_size, const yaml::Node& cause);

}  // namespace patchset::patch
