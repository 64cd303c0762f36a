// Writes the documents that a stream gains, in the form of those that it has.
#include <algorithm>
#include <string>
#include <utility>

#include "patchset/base/text/unicode.hpp"
#include "patchset/core/yaml/emitter.hpp"
#include "patchset/core/yaml/layout.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::yaml {
namespace {

std::string text_in_layout(const Node& root, const Layout& layout) {
  if (!layout.json) return document_text(root, layout);
  return (layout.json_indent.empty() ? spell(root, layout) : spell_indented_json(root, layout, ""))
      .append(layout.line_break);
}

bool has_content(std::string_view piece) {
  const Lines lines(piece.substr(piece.starts_with(kBom) ? kBom.size() : 0));
  return lines.skip_trivia(0) < lines.size();
}

}  // namespace

std::string document_text(const Node& root, const Layout& layout) {
  Writer writer("", layout.line_break);
  Emitter emitter(writer, layout);
  for (const MapEntry& entry : root.entries()) emitter.child(entry, 0);
  return std::move(writer).finish(true);
}

void Rendered::add_documents(const Stream& stream, std::span<const AddedDocument> added) {
  const std::vector<Document>& documents = stream.documents;
  const Lines lines(stream.source->text());
  const auto is_bare_json = [](const Document& each) { return each.root.has(kJson) && !each.marked; };
  const bool is_json = !documents.empty() && std::ranges::all_of(documents, is_bare_json);
  const std::size_t first_kept = std::ranges::find_if(pieces_, has_content) - pieces_.begin();
  // The last piece may be a line break, which is not to follow what is added.
  if (added.back().after + 1 >= documents.size()) pieces_.resize(added.back().after + 1);

  extended_.reserve(added.size());
  for (auto next = added.begin(); next != added.end();) {
    const std::size_t after = next->after;
    const Node model = documents.empty() ? Node() : documents[after].root;
    Layout layout = model.is_collection() ? layout_of(model, {}) : Layout{.line_break = lines.line_break(0)};
    layout.own = {};
    const auto marker = [&](std::string text) { return is_json ? "" : text.append(layout.line_break); };

    std::string& text = extended_.emplace_back(pieces_[after]);
    if (!text.empty() && text != kBom && !is_break(text.back())) text += layout.line_break;
    bool opens_stream = after < first_kept && extended_.size() == 1;
    for (; next != added.end() && next->after == after; ++next)
      text += (std::exchange(opens_stream, false) ? "" : marker("---")) + text_in_layout(next->root, layout);
    pieces_[after] = text;

    // What comes next may have had no marker, or have lost it with the removal of all before it.
    const auto following = std::find_if(pieces_.begin() + static_cast<std::ptrdiff_t>(after) + 1, pieces_.end(),
                                        [](std::string_view piece) { return !piece.empty(); });
    const std::size_t position = following - pieces_.begin();
    if (position >= documents.size() || (next != added.end() && next->after < position)) continue;
    const Lines own(*following);
    const std::size_t start = own.skip_trivia(0);
    if (!own.is_marker(start) && !following->starts_with("---#")) text += marker(own.at(start) == '%' ? "..." : "---");
    pieces_[after] = text;
  }
}

}  // namespace patchset::yaml
