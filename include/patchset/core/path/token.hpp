// A token is one part of a path, between two slashes. It may hold a glob, in which `*` stands for any text.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "patchset/core/yaml/change.hpp"

namespace patchset::path {

/// `*` is any run of characters, and a leading `**.` also matches nothing.
[[nodiscard]] bool glob_matches(std::string_view glob, std::string_view text);

/// Resolves `~0` and `~1` in one token of a JSON pointer. Any other `~` stands for itself, as in kustomize.
[[nodiscard]] std::string unescape(std::string_view token);

/// What a token means depends on what it meets. On a map it is a key. On a list it is an index, `*`, `field=value`
/// or `field!=value`.
class Token {
 public:
  /// `text` is without its escapes.
  explicit Token(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool is_star() const { return text_ == "*"; }
  /// Tells whether, on a list, it stands for any number of elements.
  [[nodiscard]] bool is_filter() const { return is_star() || !field_.empty(); }
  /// These are the two sides of `field=value` or `field!=value`, and are empty for any other token.
  [[nodiscard]] std::string_view field() const { return field_; }
  [[nodiscard]] std::string_view glob() const { return glob_; }
  /// Tells whether it is `field=value`, which says what its elements have, and not what they lack.
  [[nodiscard]] bool names_elements() const { return !field_.empty() && !is_negated_; }

  /// Tells whether a filter takes an element that has `value` in `field()`.
  [[nodiscard]] bool accepts(const yaml::Node& value) const;
  /// Gives the position that an index names among `count`; a negative one counts from the end.
  [[nodiscard]] std::optional<std::size_t> position(std::size_t count) const;
  /// Tells whether the token leads to this child of `parent`. Only a negative index needs `parent`.
  [[nodiscard]] bool leads_to(const yaml::Step& step, const yaml::Node& parent) const;

  bool operator==(const Token& other) const { return text_ == other.text_; }

 private:
  std::string text_;
  std::string field_;
  std::string glob_;
  std::optional<std::ptrdiff_t> index_;
  bool is_negated_ = false;
};

}  // namespace patchset::path
