#include "patchset/core/yaml/render.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/core/yaml/deferred.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "splicer.hpp"

namespace patchset::yaml {
namespace {

bool reads_as(const std::string& text, const Node& wanted, bool is_manifest) {
  try {
    Arena arena;
    // Only the first line may not open with `---#`.
    const SourceText& source = arena.add_source("", text.starts_with("---#") ? "\n" + text : text);
    const Stream again = is_manifest ? parse_manifests(source, arena) : parse(source, arena);
    return again.documents.size() == 1 && equal(again.documents[0].root, wanted);
  } catch (const Error&) {
    return false;
  }
}

/// Looks for a possible block scalar, anchor, tag, explicit key, tab, Unicode line break or BOM.
/// Those are what can make one line change the meaning of another.
bool is_intricate(const std::string& text) {
  return std::strcspn(text.c_str(), "|>&!?\t\x85\xA8\xA9\xBB") < text.size();
}

/// Tells whether the text has a line break of YAML 1.1, or a BOM after its start.
bool has_rare_break(std::string_view text) {
  constexpr std::array<std::string_view, 4> kRare{"\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9", kBom};
  return !is_ascii(text) && std::ranges::any_of(kRare, [&](std::string_view rare) {
    return text.find(rare, 1) != std::string_view::npos;
  });
}

/// Tells whether an edit lies inside brackets, where commas and missing values have many spellings.
bool edits_flow(const Node& node) {
  if (!node.has(kEdited)) return false;
  return node.style == Style::Flow || std::ranges::any_of(node.items(), edits_flow) ||
         std::ranges::any_of(node.entries(), [](const MapEntry& entry) { return edits_flow(entry.value); });
}

std::string splice_checked(const Document& document, const Node& wanted, const Habits& habits, bool final_break) {
  // Reading a huge document twice would double the run. Those are ResourceLists, which programs wrote in plain style.
  constexpr std::size_t kLargestChecked = std::size_t{4} << 20U;
  const Glance glance;
  const Layout layout = layout_of(document.root, habits);
  std::string text = Splicer(document, layout).splice(wanted, final_break);
  const bool checked = text.size() <= kLargestChecked
                           ? document.root.has(kLinked) || edits_flow(wanted) || is_intricate(text)
                           : has_rare_break(text);
  if (checked && !reads_as(text, wanted, has_added_break(last_leaf(document.root)))) {
    throw Error(
        Code::CannotRender, document.root.where(),
        "this document cannot be edited without changing what the rest of it means",
        "rewrite its unusual YAML (explicit keys, Unicode line separators) in plain style, and please report this");
  }
  return text;
}

/// Gives what stays of a removed first document: the BOM, and a file header that a blank line or `---` sets apart.
std::string_view file_header(const Lines& lines, const Document& first) {
  std::size_t end = lines.line_start(std::min(lines.size(), kBom.size()));
  end = lines.between(0, end) == kBom ? end : 0;
  for (std::size_t line = end; line < first.root.begin; line = lines.next_line(line)) {
    // Only JSON may be indented with tabs, and none may be left to follow.
    if (lines.between(line, lines.skip_blanks(line)).find('\t') != std::string_view::npos) break;
    const char opening = lines.at(lines.skip_blanks(line));
    if (opening == '#') continue;
    if (is_break(opening)) {
      end = lines.next_line(line);
    } else {
      return lines.between(0, lines.is_marker(line) ? line : end);
    }
  }
  return lines.between(0, end);
}

}  // namespace

void Rendered::Spliced::share_ends_with(std::string_view old) {
  constexpr std::size_t kStride = 32;
  const std::size_t most = std::min(own.size(), old.size());
  const auto agree = [&](std::size_t in_own, std::size_t in_old) {
    return std::memcmp(own.data() + in_own, old.data() + in_old, kStride) == 0;
  };
  std::size_t front = 0;
  while (front + kStride <= most && agree(front, front)) front += kStride;
  std::size_t back = 0;
  while (front + back + kStride <= most && agree(own.size() - back - kStride, old.size() - back - kStride))
    back += kStride;
  head = old.substr(0, front);
  tail = old.substr(old.size() - back);
  own.substr(front, own.size() - front - back).swap(own);
}

Rendered::Rendered(const Stream& stream, std::span<const Node> roots, bool final_break,
                   std::span<const AddedDocument> added) {
  const std::vector<Document>& documents = stream.documents;
  final_break = final_break || (!added.empty() && added.back().after + 1 == documents.size());
  const Lines lines(stream.source->text());
  const bool add_break = final_break && !is_break(lines.at(lines.size() - 1));
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < documents.size(); ++i) {
    const bool extended = add_break && i + 1 == documents.size() && roots[i].is_set();
    if (roots[i].exists() && (extended || !shared(documents[i].root, roots[i]))) changed.push_back(i);
  }

  constexpr std::size_t kDocumentsSampled = 64;
  Habits habits;
  for (std::size_t i = 0; i < std::min(documents.size(), kDocumentsSampled) && !changed.empty(); ++i) {
    habits.learn(documents[i].root);
  }
  // The steps below look into the documents that open and close the stream, and into the neighbours of added ones.
  const std::size_t first_kept = std::ranges::find_if(roots, &Node::exists) - roots.begin();
  const auto is_needed_whole = [&](std::size_t i) {
    return i == first_kept || i + 1 == documents.size() || !added.empty();
  };
  constexpr std::size_t kBatch = 64;
  spliced_.resize(changed.size());
  os::in_batches(changed.size(), kBatch, [&](std::size_t i) {
    const Document& document = documents[changed[i]];
    spliced_[i] = {.position = changed[i], .own = splice_checked(document, roots[changed[i]], habits, final_break)};
    if (!is_needed_whole(changed[i])) {
      spliced_[i].share_ends_with(lines.between(document.begin, document.end));
    } else if (!added.empty()) {
      // Many small documents that each grew would otherwise hold twice their size.
      spliced_[i].own.shrink_to_fit();
    }
  });

  pieces_.reserve(documents.size() + 1);
  if (documents.empty()) pieces_.push_back(stream.source->text());
  std::size_t next_changed = 0;
  bool drop_marker = false;  // A stream that did not open with `---` must not start to.
  for (std::size_t i = 0; i < documents.size(); ++i) {
    if (!roots[i].exists()) {
      // Without a `...`, a scalar before the removed document would take in a directive after it.
      const bool before_directive = i > first_kept && lines.at(documents[i].end) == '%';
      const std::string_view end_marker = lines.line_break(0) == "\r\n" ? "...\r\n" : "...\n";
      pieces_.push_back(i == 0 ? file_header(lines, documents[0]) : before_directive ? end_marker : "");
      drop_marker = drop_marker || (i == 0 && !documents[0].marked);
      continue;
    }
    const bool is_changed = next_changed < changed.size() && changed[next_changed] == i;
    std::string_view text =
        is_changed ? spliced_[next_changed++].own : lines.between(documents[i].begin, documents[i].end);
    if (const Lines own(text); std::exchange(drop_marker, false) && own.is_marker(0) &&
                               is_break(own.at(own.skip_blanks(3))) && own.at(own.skip_trivia(3)) != '.') {
      text.remove_prefix(own.next_line(0));
    }
    // kubectl and kustomize refuse this marker on the first line.
    if (i == first_kept && i > 0 && text.starts_with("---#")) text.remove_prefix(text.find('#'));
    pieces_.push_back(text);
  }
  if (add_break && !pieces_.empty() && !pieces_.back().empty() && !is_break(pieces_.back().back()))
    pieces_.push_back(lines.line_break(0));
  if (!added.empty()) add_documents(stream, added);
}

std::vector<std::string_view> Rendered::pieces() const {
  std::vector<std::string_view> all;
  all.reserve(2 * spliced_.size() + 1);
  const auto append = [&](std::string_view piece) {
    if (!all.empty() && all.back().data() + all.back().size() == piece.data()) {
      all.back() = {all.back().data(), all.back().size() + piece.size()};
    } else if (!piece.empty()) {
      all.push_back(piece);
    }
  };
  auto spliced = spliced_.begin();
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    const bool is_spliced = spliced != spliced_.end() && spliced->position == i;
    if (is_spliced) append(spliced->head);
    append(pieces_[i]);
    if (is_spliced) append((spliced++)->tail);
  }
  return all;
}

std::string Rendered::document(std::size_t position) const {
  const auto spliced = std::ranges::lower_bound(spliced_, position, {}, &Spliced::position);
  if (spliced == spliced_.end() || spliced->position != position) return std::string(pieces_[position]);
  return std::string(spliced->head).append(pieces_[position]).append(spliced->tail);
}

std::string Rendered::str() const {
  std::string text;
  for (const std::string_view piece : pieces()) text += piece;
  return text;
}

}  // namespace patchset::yaml
