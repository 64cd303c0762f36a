#include "patchset/core/yaml/emitter.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "patchset/core/yaml/layout.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::yaml {
namespace {

bool wants_literal(const Node& value) {
  const bool chose_quotes = value.style == Style::DoubleQuoted && !value.has(kJson);
  return value.is_string() && !chose_quotes && !value.has(kTagged) && fits_literal(value.text());
}

bool has_comments(const Node& node) { return node.source != nullptr && !node.has(kJson | kInherited); }

/// A comment ends at YAML 1.1's other line breaks too; what follows one would be read as data.
std::string_view up_to_any_break(std::string_view comment) {
  if (comment.empty()) return comment;
  for (const char* other : {"\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9"})
    comment = comment.substr(0, comment.find(other));
  return comment;
}

/// Finds the dash before an item, or the item itself if it has none.
std::size_t item_start(const Lines& lines, const Node& item) {
  std::size_t before = lines.skip_blanks_back(item.begin);
  if (lines.opens_line(item.begin) && is_block_collection(item)) {
    const std::size_t above = lines.skip_blanks(lines.line_start(lines.before_break(before)));
    const std::size_t rest = lines.skip_blanks(above + 1);
    if (lines.at(rest) == '#' || is_break(lines.at(rest))) before = above + 1;
  }
  return before > 0 && lines.at(before - 1) == '-' ? before - 1 : item.begin;
}

std::string_view line_comment(const MapEntry& entry) {
  const auto& [key, value] = entry;
  if (!has_comments(value) || key.has(kInherited)) return {};
  const Lines lines(value.source->text());
  if (is_block_scalar(value)) return header_comment(value);
  if (!is_block_collection(value)) return lines.comment_after(value.end + (lines.at(value.end) == ',' ? 1 : 0));
  if (key.exists() && key.source != value.source) return {};
  const std::size_t indicator = key.exists() ? lines.skip_blanks(key.end) : item_start(lines, value);
  return lines.at(indicator) == (key.exists() ? ':' : '-') ? lines.comment_after(indicator + 1) : std::string_view();
}

}  // namespace

void Writer::copied_through(const Node& value, std::ptrdiff_t growth) {
  const Node leaf = last_leaf(value);
  if (!is_block_scalar(leaf)) return;
  const std::size_t header = content_begin(leaf);
  open_ = OpenScalar{.indent = block_scalar_indent(leaf),
                     .keeps_blank_lines = lines_.at(header + 1) == '+' ||
                                          (lines_.at(header + 2) == '+' && !is_break(lines_.at(header + 1))),
                     .follows = lines_.next_line(leaf.end)};
  open_->owes_break = has_added_break(leaf);
  if (leaf.end == lines_.size() && !open_->owes_break) open_->unterminated = out_.size() - (leaf.end - header + growth);
}

void Writer::copy_trivia(std::size_t from, std::size_t to) {
  if (from >= to) return;
  end_line();
  for (; from < to; from = lines_.next_line(from)) {
    const std::size_t first = lines_.skip_blanks(from);
    const std::size_t next = lines_.next_line(from);
    const bool blank = is_break(lines_.at(first));
    if (open_ && from == open_->follows) {
      open_->follows = next;
      copy(from, next);
    } else if (!(open_ && blank && open_->keeps_blank_lines)) {
      if (open_ && first - from >= open_->indent) {
        out_.append(blank ? 0 : open_->indent - 1, ' ');
      } else {
        copy_indentation(from, first);
      }
      copy(first, next);
    }
    if (!blank) open_.reset();
  }
}

void Writer::copy_indentation(std::size_t from, std::size_t to) {
  const std::size_t tab = lines_.between(from, to).find('\t');
  if (tab == std::string_view::npos) return copy(from, to);
  // Readers accept a tab here only under an unquoted scalar, so it stays only under the text that it was under.
  std::size_t above = from;
  while (above > 0 && (is_break(lines_.at(above - 1)) || is_blank(lines_.at(above - 1)))) --above;
  const std::size_t context = std::max<std::size_t>(lines_.line_start(above), 1) - 1;
  copy(from, out_.ends_with(lines_.between(context, from)) ? to : from + tab);
}

void Writer::end_line() {
  if (out_.empty() || is_break(out_.back()) || out_ == kBom) return;
  if (open_ && open_->owes_break) {
    open_->owes_break = false;
  } else if (open_ && open_->unterminated) {
    // Its value has no final line break, and must not gain one.
    const std::size_t start = *open_->unterminated + 1;
    const std::size_t sign = std::min(out_.size(), out_.find_first_not_of("123456789", start));
    out_.replace(sign, out_[sign] == '+' || out_[sign] == '-' ? 1 : 0, "-");
    open_->unterminated.reset();
    open_->keeps_blank_lines = false;
  } else if (child_here_ || (open_ && Lines(out_).opens_line(out_.size()) && open_->keeps_blank_lines)) {
    out_.resize(Lines(out_).skip_blanks_back(out_.size()));
    if (!std::exchange(child_here_, false)) return;
  }
  out_ += line_break_;
}

void Writer::blank_line() {
  end_line();
  out_ += line_break_;
}

void Writer::start_child(std::size_t indent) {
  if (std::exchange(child_here_, false)) return;
  end_line();
  open_.reset();
  out_.append(indent, ' ');
}

std::string Writer::indentation() const {
  const Lines written(out_);
  const std::size_t start = written.line_start(out_.size());
  return std::string(written.between(start, written.skip_blanks(start)));
}

std::string Writer::finish(bool final_break) && {
  if (final_break) {
    end_line();
  } else if (const std::size_t end = Lines(out_).before_break(out_.size()); !open_ && Lines(out_).column(end) > 0) {
    out_.resize(end);
  }
  return std::move(out_);
}

bool is_one_liner(const Node& value) {
  if (!value.is_collection()) return !wants_literal(value);
  if (value.size == 0) return true;
  // A short list that its author wrote in brackets stays so. Maps are opened up, as they are in nearly all manifests.
  if (!value.is_list() || value.style != Style::Flow || value.has(kJson) || value.source == nullptr) return false;
  const std::string_view spelling = Lines(value.source->text()).between(value.begin, value.end);
  return std::ranges::none_of(spelling, is_break) && std::ranges::none_of(value.items(), &Node::is_collection);
}

void Emitter::child(const MapEntry& entry, std::size_t indent) {
  const bool is_item = !entry.key.exists();
  if (const Node& first = is_item ? entry.value : entry.key; has_comments(first)) {
    const Lines lines(first.source->text());
    comments_above(lines, is_item ? item_start(lines, first) : first.begin, indent);
  }
  std::string_view comment = up_to_any_break(line_comment(entry));
  if (is_item && entry.value.style == Style::Flow && !is_one_liner(entry.value) && !comment.empty()) {
    comment_line(comment.substr(comment.find('#')), indent);
    comment = {};
  }
  writer_.start_child(indent);
  const std::string opening = is_item ? "-" : spell_key(entry.key, layout_, false);
  if (opening.starts_with("? ")) {
    writer_.write(std::string_view(opening).substr(0, opening.size() - 1));
    writer_.start_child(indent);
    writer_.write(":");
  } else {
    writer_.write(opening);
  }
  value(entry.value, indent, is_item, comment);
}

void Emitter::value(const Node& node, std::size_t indent, bool is_item, std::string_view comment) {
  const std::string gap(is_item ? layout_.dash_width - 1 : 1, ' ');
  const std::string remark = comment.starts_with('#') ? " " + std::string(comment) : std::string(comment);
  const std::size_t inner = indent + (is_item          ? layout_.dash_width
                                      : node.is_list() ? layout_.list_indent
                                                       : layout_.map_indent);
  if (is_one_liner(node)) {
    writer_.write(gap);
    writer_.write(spell(node, layout_));
    writer_.write(remark);
    writer_.end_line();
  } else if (!node.is_collection()) {
    writer_.write(gap);
    literal(node.text(), inner, remark);
  } else {
    const bool compact = is_item && remark.empty();
    writer_.write(compact ? gap : remark);
    if (compact) writer_.expect_child_here();
    for (const Node& item : node.items()) child({{}, item}, inner);
    for (const MapEntry& entry : node.entries()) child(entry, inner);
    if (node.is_map() && is_block_collection(node) && has_comments(node)) comments_below(node, inner);
  }
}

void Emitter::comment_line(std::string_view comment, std::size_t indent) {
  writer_.end_line();
  writer_.start_child(indent);
  writer_.write(up_to_any_break(comment));
  writer_.end_line();
}

void Emitter::comments_above(const Lines& lines, std::size_t start, std::size_t indent) {
  if (!lines.opens_line(start)) return;
  std::size_t line = lines.line_start(start);
  const std::size_t column = start - line;
  std::vector<std::string_view> comments;
  while (lines.before_break(line) != line) {
    line = lines.line_start(lines.before_break(line));
    const std::size_t first = lines.skip_blanks(line);
    if (is_break(lines.at(first))) continue;
    // Anything further in could be a line of a block scalar.
    if (lines.at(first) != '#' || first - line != column) break;
    comments.push_back(lines.comment_after(first));
  }
  std::for_each(comments.rbegin(), comments.rend(), [&](std::string_view comment) { comment_line(comment, indent); });
}

void Emitter::comments_below(const Node& map, std::size_t indent) {
  const Lines lines(map.source->text());
  const std::size_t column = lines.column(content_begin(map));
  for (std::size_t line = lines.next_line(map.end); line < lines.size(); line = lines.next_line(line)) {
    const std::size_t first = lines.skip_blanks(line);
    if (lines.at(first) != '#' || first - line < column) break;
    if (first - line == column) comment_line(lines.comment_after(first), indent);
  }
}

void Emitter::literal(std::string_view text, std::size_t indent, std::string_view comment) {
  writer_.write(text.ends_with('\n') ? "|" : "|-");
  writer_.write(comment);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.empty()) {
      writer_.blank_line();
    } else {
      writer_.start_child(indent);
      writer_.write(line);
    }
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  writer_.end_line();
  writer_.wrote_block_scalar(indent);
}

}  // namespace patchset::yaml
