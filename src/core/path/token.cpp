#include "patchset/core/path/token.hpp"

#include <charconv>
#include <cstddef>
#include <utility>

namespace patchset::path {
namespace {

bool stars_match(std::string_view glob, std::string_view text) {
  const std::size_t first = glob.find('*');
  if (first == std::string_view::npos) return glob == text;
  const std::size_t last = glob.rfind('*');
  const std::string_view suffix = glob.substr(last + 1);
  if (text.size() < first + suffix.size() || !text.starts_with(glob.substr(0, first)) || !text.ends_with(suffix))
    return false;
  text = text.substr(first, text.size() - first - suffix.size());
  // Between stars, the earliest place for each part is as good as any.
  for (std::size_t star = first; star < last;) {
    const std::size_t next = glob.find('*', star + 1);
    const std::string_view part = glob.substr(star + 1, next - star - 1);
    const std::size_t found = text.find(part);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + part.size());
    star = next;
  }
  return true;
}

/// As in kustomize, an index may have a sign and leading zeros.
std::optional<std::ptrdiff_t> parse_index(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::ptrdiff_t index = 0;
  const auto [stop, fault] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (fault != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return index;
}

}  // namespace

bool glob_matches(std::string_view glob, std::string_view text) {
  return stars_match(glob, text) || (glob.starts_with("**.") && stars_match(glob.substr(3), text));
}

std::string unescape(std::string_view token) {
  std::string text;
  for (std::size_t i = 0; i < token.size(); ++i) {
    const std::string_view pair = token.substr(i, 2);
    if (pair == "~0" || pair == "~1") {
      text += token[++i] == '0' ? '~' : '/';
    } else {
      text += token[i];
    }
  }
  return text;
}

Token::Token(std::string text) : text_(std::move(text)), index_(parse_index(text_)) {
  std::string_view bare = text_;
  if (bare.starts_with('[') && bare.ends_with(']')) bare = bare.substr(1, bare.size() - 2);
  const std::size_t equals = bare.find('=');
  if (equals == 0 || equals == std::string_view::npos) return;
  is_negated_ = equals > 1 && bare[equals - 1] == '!';
  field_ = bare.substr(0, is_negated_ ? equals - 1 : equals);
  glob_ = bare.substr(equals + 1);
}

bool Token::accepts(const yaml::Node& value) const {
  return is_star() || (value.is_set() && value.is_scalar() && glob_matches(glob_, value.text())) != is_negated_;
}

std::optional<std::size_t> Token::position(std::size_t count) const {
  if (!index_) return std::nullopt;
  const std::ptrdiff_t index = *index_ < 0 ? *index_ + static_cast<std::ptrdiff_t>(count) : *index_;
  if (index < 0 || static_cast<std::size_t>(index) >= count) return std::nullopt;
  return static_cast<std::size_t>(index);
}

bool Token::leads_to(const yaml::Step& step, const yaml::Node& parent) const {
  if (!step.in_list) return is_star() || text_ == step.key;
  if (is_filter()) return accepts(step.element[field_]);
  if (!index_) return false;
  return *index_ < 0 ? position(parent.items().size()) == step.index : std::cmp_equal(*index_, step.index);
}

}  // namespace patchset::path
