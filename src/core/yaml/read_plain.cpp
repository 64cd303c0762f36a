// Reads plainly written YAML several times as fast as libyaml does, and leaves all else to it.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <exception>
#include <string>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/core/yaml/deferred.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/readers.hpp"
#include "patchset/core/yaml/scalar.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "tree_builder.hpp"

namespace patchset::yaml {
namespace {

using namespace std::string_view_literals;

/// This is thrown at text that is left to libyaml, whether it is valid or not.
struct NotPlain : std::exception {};

/// Scans the tokens of text that `has_only_plain_characters`, and gives up at what is not plain. Columns count from 0.
class PlainScanner {
 public:
  struct Scalar {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    Style style = Style::Plain;
    std::string_view value{};  ///< This lives until the next scalar is scanned.
  };
  /// This is the column of the end of the text, and of a `---`. It closes every collection.
  static constexpr int kEndOfDocument = -1;

  PlainScanner(std::string_view text, std::size_t position);

  [[nodiscard]] std::uint32_t position() const { return static_cast<std::uint32_t>(position_); }
  [[nodiscard]] bool at_end() const { return position_ >= text_.size(); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const { return at(position_ + ahead); }
  [[nodiscard]] int column() const { return document_ended_ ? kEndOfDocument : static_cast<int>(position_ - line_); }
  /// Tells whether this sign stands here as an indicator, with a space or the end of the line after it.
  [[nodiscard]] bool at_indicator(char sign) const { return peek() == sign && (peek(1) == ' ' || peek(1) == '\n'); }
  /// Tells whether no more than a comment is left on the line.
  [[nodiscard]] bool at_line_end() const { return peek() == '\n' || (peek() == '#' && at(position_ - 1) == ' '); }

  /// Steps over so many characters, and the spaces after them.
  void skip(std::size_t count) {
    for (position_ += count; peek() == ' ';) ++position_;
  }
  /// From the start of a line, moves to the first token on or below it.
  void find_token();
  /// From the end of a line's tokens, moves to the next token.
  void next_line();

  /// Scans a quoted or unquoted scalar, as far as it goes on this line.
  [[nodiscard]] Scalar scalar(bool in_flow);
  /// Adds the lines that carry an unquoted scalar on, being further in than `parent`, the column of its collection.
  void extend(Scalar& scalar, int parent);
  /// Scans a `|` or `|-` block, and stops at the end of the last line.
  [[nodiscard]] Scalar literal(int parent);

 private:
  [[nodiscard]] char at(std::size_t position) const { return position < text_.size() ? text_[position] : '\n'; }
  [[nodiscard]] std::size_t line_end(std::size_t position) const;
  [[nodiscard]] std::size_t count_spaces(std::size_t position) const;
  std::string_view unquoted_words(bool in_flow);
  Scalar quoted_scalar();

  std::string_view text_;
  std::size_t position_;
  std::size_t line_;  ///< The line of the latest token starts here.
  bool document_ended_ = false;
  std::string buffer_;
};

class ByteSet {
 public:
  constexpr explicit ByteSet(std::string_view members) {
    for (const char member : members) has_[static_cast<unsigned char>(member)] = true;
  }
  [[nodiscard]] constexpr bool has(char byte) const { return has_[static_cast<unsigned char>(byte)]; }

 private:
  std::array<bool, 256> has_{};
};

constexpr ByteSet kIndicators("?:,[]{}#&*!|>%@` \n");
// The text ends in a line break, or else where its source does, which a zero byte follows.
constexpr ByteSet kStopsInBlock(":#\n\0"sv);
constexpr ByteSet kStopsInFlow(":#\n,[]{}?\0"sv);

/// Checks sixteen bytes at once.
template <std::size_t Length>
bool is_printable_ascii(const char* bytes) {
  using Bytes = signed char __attribute__((vector_size(16)));
  Bytes others{};
  for (std::size_t i = 0; i < Length; i += sizeof(Bytes)) {
    Bytes some;
    std::memcpy(&some, bytes + i, sizeof some);
    others |= ((some < ' ') & (some != '\n')) | (some > '~');
  }
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(others);
  return (halves[0] | halves[1]) == 0;
}

char unescape(char letter) {
  switch (letter) {
    case 'n': return '\n';
    case 't': return '\t';
    case 'r': return '\r';
    case '"':
    case '\\': return letter;
    default: throw NotPlain();
  }
}

/// Tells whether the text has only printable characters and line feeds: no tabs, other breaks or byte order marks.
bool has_only_plain_characters(std::string_view text) {
  constexpr std::size_t kStride = 64;
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t stop = std::min(text.size(), i + kStride);
    if (stop - i == kStride && is_printable_ascii<kStride>(text.data() + i)) i = stop;
    while (i < stop) {
      const char32_t character = next_character(text, i);
      if (character != '\n' && !stands_for_itself(character)) return false;
    }
  }
  return true;
}

PlainScanner::PlainScanner(std::string_view text, std::size_t position)
    : text_(text), position_(position), line_(Lines(text).line_start(position)) {}

std::size_t PlainScanner::line_end(std::size_t position) const {
  return at(position) == '\n' ? position : std::min(text_.size(), text_.find('\n', position));
}

std::size_t PlainScanner::count_spaces(std::size_t position) const {
  std::size_t end = position;
  while (at(end) == ' ') ++end;
  return end - position;
}

void PlainScanner::find_token() {
  for (; !at_end(); position_ = line_end(position_) + 1) {
    line_ = position_;
    position_ += count_spaces(position_);
    if (peek() != '\n' && peek() != '#') break;
  }
  document_ended_ = at_end();
  if (document_ended_ || position_ != line_ || (peek() != '-' && peek() != '.')) return;
  const std::string_view line = text_.substr(position_);
  document_ended_ = Lines(line).is_marker(0);
  if (!document_ended_ && (line.starts_with("---") || line.starts_with("..."))) throw NotPlain();
}

[[gnu::flatten, gnu::noinline]] void PlainScanner::next_line() {
  if (!at_line_end()) throw NotPlain();
  position_ = line_end(position_) + 1;
  find_token();
}

std::string_view PlainScanner::unquoted_words(bool in_flow) {
  const ByteSet& stops = in_flow ? kStopsInFlow : kStopsInBlock;
  const std::size_t begin = position_;
  for (;; ++position_) {
    const char* stop = text_.data() + position_;
    while (!stops.has(*stop)) ++stop;
    position_ = stop - text_.data();
    const bool is_text = peek() == ':' ? !at_indicator(':') : peek() == '#' && !at_line_end();
    if (!is_text) break;
    if (in_flow && stops.has(peek(1))) throw NotPlain();
  }
  std::size_t end = position_;
  while (end > begin && text_[end - 1] == ' ') --end;
  return {text_.data() + begin, end - begin};
}

[[gnu::noinline]] PlainScanner::Scalar PlainScanner::quoted_scalar() {
  const char quote = peek();
  const char escape = quote == '"' ? '\\' : '\'';
  Scalar scalar{.begin = position(), .style = quote == '"' ? Style::DoubleQuoted : Style::SingleQuoted};
  buffer_.clear();
  for (++position_; peek() != quote || (quote == escape && peek(1) == quote); ++position_) {
    if (peek() == '\n') throw NotPlain();
    const bool escaped = peek() == escape;
    position_ += escaped ? 1 : 0;
    buffer_ += escaped && quote == '"' ? unescape(peek()) : peek();
  }
  scalar.end = position() + 1;
  scalar.value = buffer_;
  skip(1);
  return scalar;
}

[[gnu::flatten, gnu::noinline]] PlainScanner::Scalar PlainScanner::scalar(bool in_flow) {
  if (peek() == '"' || peek() == '\'') return quoted_scalar();
  if (kIndicators.has(peek()) || at_indicator('-')) throw NotPlain();
  const std::uint32_t begin = position();
  const std::string_view words = unquoted_words(in_flow);
  return {.begin = begin, .end = begin + static_cast<std::uint32_t>(words.size()), .value = words};
}

void PlainScanner::extend(Scalar& scalar, int parent) {
  while (scalar.style == Style::Plain && peek() == '\n' && at(position_ + 1 + parent) == ' ') {
    const std::size_t indent = count_spaces(position_ + 1);
    if (static_cast<int>(indent) <= parent || peek(1 + indent) == '\n' || peek(1 + indent) == '#') return;
    if (scalar.value.data() != buffer_.data()) buffer_ = scalar.value;
    position_ += 1 + indent;
    scalar.end = position();
    const std::string_view words = unquoted_words(false);
    scalar.end += static_cast<std::uint32_t>(words.size());
    scalar.value = buffer_.append(" ").append(words);
  }
}

PlainScanner::Scalar PlainScanner::literal(int parent) {
  const std::uint32_t begin = position();
  const bool strips = peek(1) == '-';
  skip(strips ? 2 : 1);
  if (!at_line_end()) throw NotPlain();
  position_ = line_end(position_);
  const std::size_t indent = count_spaces(position_ + 1);
  if (static_cast<int>(indent) <= parent || peek(1 + indent) == '\n') throw NotPlain();

  buffer_.clear();
  std::size_t empty_lines = 0;
  for (std::size_t line = position_ + 1; line < text_.size();) {
    const std::size_t spaces = count_spaces(line);
    const std::size_t end = line_end(line);
    if (line + spaces == end) {
      if (spaces > indent) throw NotPlain();
      ++empty_lines;
    } else if (spaces >= indent) {
      buffer_.append(empty_lines, '\n').append(text_.substr(line + indent, end - line - indent)) += '\n';
      empty_lines = 0;
      position_ = end;
    } else {
      break;
    }
    line = end + 1;
  }
  if (strips || at_end()) buffer_.pop_back();
  return {.begin = begin, .end = position(), .style = Style::Literal, .value = buffer_};
}

/// Descends by columns. Each step in block style starts at a token and ends at the first of a later line.
class PlainReader {
 public:
  PlainReader(const SourceText& source, std::size_t begin, std::size_t end, Arena& arena, DeferredStore* store)
      : in_(source.text().substr(0, end), begin), builder_(source, arena), arena_(arena), store_(store) {}

  /// Adds documents until the text ends, or throws with `result.unread` at the one that it gave up on.
  void read_documents(PlainDocuments& result) {
    in_.find_token();
    while (!in_.at_end()) {
      Document document{.root = {}, .begin = in_.position(), .marked = in_.column() == PlainScanner::kEndOfDocument};
      if (document.marked) {
        in_.skip(3);
        in_.next_line();
      }
      document.root = read_root();
      if (in_.column() != PlainScanner::kEndOfDocument) throw NotPlain();
      result.documents.push_back(document);
      result.unread = in_.position();
    }
  }

 private:
  using Scalar = PlainScanner::Scalar;

  Node read_root() {
    const int column = in_.column();
    if (column == PlainScanner::kEndOfDocument) throw NotPlain();
    in_.at_indicator('-') ? list() : map(column, in_.scalar(false));
    return builder_.finish();
  }

  void close(std::uint32_t end) {
    builder_.close(end);
    if (builder_.latest().has(kMerged)) merged_end_ = builder_.latest().end;
  }

  [[gnu::flatten, gnu::noinline]] void add(const Scalar& scalar) {
    ++scalars_;
    const Kind kind = scalar.style == Style::Plain ? resolve_plain(scalar.value) : Kind::String;
    builder_.scalar({.begin = scalar.begin, .end = scalar.end, .kind = kind, .style = scalar.style}, scalar.value);
  }

  /// Adds a key, and returns the offset past its colon.
  std::uint32_t add_key(const Scalar& key) {
    // libyaml looks only 1024 characters ahead for the colon.
    constexpr std::size_t kLongestKey = 1000;
    if (!in_.at_indicator(':') || in_.position() - key.begin > kLongestKey) throw NotPlain();
    add(key);
    const std::uint32_t past_colon = in_.position() + 1;
    in_.skip(1);
    return past_colon;
  }

  void map(int column, const Scalar& first_key) {
    builder_.open({.begin = first_key.begin, .kind = Kind::Map, .style = Style::Block});
    for (std::uint32_t past_colon = add_key(first_key);; past_colon = add_key(in_.scalar(false))) {
      in_.at_line_end() ? value_below_key(column, past_colon) : child(column, false);
      if (in_.column() > column) throw NotPlain();
      if (in_.column() < column) break;
    }
    close(0);
  }

  void value_below_key(int column, std::uint32_t past_colon) {
    in_.next_line();
    if (in_.column() == column && in_.at_indicator('-')) return list();
    if (in_.column() <= column) return add({.begin = past_colon, .end = past_colon});
    const Arena::Checkpoint before = arena_.checkpoint();
    const std::size_t scalars_before = scalars_;
    child(column, true);
    constexpr std::size_t kFewestDeferred = 10;
    Node& value = builder_.latest();
    const bool is_worth_deferring = value.is_map() && scalars_ - scalars_before >= kFewestDeferred;
    if (store_ != nullptr && is_worth_deferring && merged_end_ <= value.begin && arena_.rewind(before))
      value = defer(value, *store_, arena_);
  }

  void list() {
    const int column = in_.column();
    builder_.open({.begin = in_.position(), .kind = Kind::List, .style = Style::Block});
    while (in_.column() == column && in_.at_indicator('-')) {
      const std::uint32_t past_dash = in_.position() + 1;
      in_.skip(1);
      if (in_.at_line_end()) in_.next_line();
      in_.column() > column ? child(column, true) : add({.begin = past_dash, .end = past_dash});
    }
    if (in_.column() > column) throw NotPlain();
    close(0);
  }

  /// Reads any value within a collection at column `parent`. On a key's line, no block collection can open.
  void child(int parent, bool may_be_block) {
    if (may_be_block && in_.at_indicator('-')) return list();
    if (in_.peek() == '[' || in_.peek() == '{') {
      flow_value();
    } else if (in_.peek() == '|') {
      add(in_.literal(parent));
    } else {
      const int column = in_.column();
      Scalar scalar = in_.scalar(false);
      if (may_be_block && in_.at_indicator(':')) return map(column, scalar);
      in_.extend(scalar, parent);
      add(scalar);
    }
    in_.next_line();
  }

  /// Reads a value within brackets, which must close on their line.
  void flow_value() {
    const bool is_map = in_.peek() == '{';
    if (!is_map && in_.peek() != '[') return add(in_.scalar(true));
    const char closing = is_map ? '}' : ']';
    builder_.open({.begin = in_.position(), .kind = is_map ? Kind::Map : Kind::List, .style = Style::Flow});
    in_.skip(1);
    for (bool more = in_.peek() != closing; more;) {
      if (is_map) add_key(in_.scalar(true));
      flow_value();
      more = in_.peek() == ',';
      if (more) in_.skip(1);
    }
    if (in_.peek() != closing) throw NotPlain();
    close(in_.position() + 1);
    in_.skip(1);
  }

  PlainScanner in_;
  TreeBuilder builder_;
  Arena& arena_;
  DeferredStore* store_;
  std::size_t scalars_ = 0;       ///< This many have been read.
  std::uint32_t merged_end_ = 0;  ///< The latest kMerged map ends here.
};

}  // namespace

PlainDocuments read_plain(const SourceText& source, std::size_t begin, std::size_t end, Arena& arena,
                          DeferredStore* store) {
  PlainDocuments result{.unread = begin};
  if (!has_only_plain_characters(source.text().substr(begin, end - begin))) return result;
  try {
    PlainReader(source, begin, end, arena, store).read_documents(result);
  } catch (const NotPlain&) {
    return result;
  } catch (const Error&) {
    return result;  // libyaml may find an earlier fault.
  }
  result.unread = end;
  return result;
}

}  // namespace patchset::yaml
