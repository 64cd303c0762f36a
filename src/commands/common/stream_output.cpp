#include "patchset/commands/common/stream_output.hpp"

#include <algorithm>

#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::commands {
namespace {

using yaml::Node;

std::string_view without_bom(std::string_view text) { return text.substr(text.starts_with(kBom) ? kBom.size() : 0); }

/// kubectl reads a stream as JSON, to its end, if a brace opens it.
bool opens_like_json(std::span<const std::string_view> pieces) {
  for (std::string_view piece : pieces) {
    piece = without_bom(piece);
    if (const std::size_t first = piece.find_first_not_of(" \t\r\n"); first != std::string_view::npos)
      return piece[first] == '{';
  }
  return false;
}

/// Tells whether the output would pass for JSON without being it. Standard input that did so too is left as it came.
bool needs_opening_marker(const job::EditedFile& edited, const yaml::Rendered& text) {
  if (!opens_like_json(text.pieces())) return false;
  std::size_t kept = 0;
  bool is_json = true;
  for (std::size_t i = 0; i < edited.roots.size(); ++i) {
    if (!edited.roots[i].exists()) continue;
    const yaml::Document& document = edited.file.stream.documents[i];
    is_json = is_json && document.root.has(yaml::kJson) && (kept == 0 || !document.marked);
    ++kept;
  }
  const std::string_view input = edited.file.stream.source->text();
  return !is_json && (!opens_like_json({&input, 1}) || (edited.found != nullptr && kept > 1));
}

class Joiner {
 public:
  void add(const job::EditedFile& edited) {
    const yaml::Rendered rendered(edited.file.stream, edited.roots, true);
    auto added = edited.added.begin();
    for (std::size_t i = 0; i < edited.roots.size(); ++i) {
      const Node& root = edited.roots[i];
      const std::string document = rendered.document(i);
      const std::string_view text = without_bom(document);
      if (!root.exists()) {
        // What is left of a removed first document is the file's header.
        if (i == 0 && out_.empty()) out_ += text;
      } else if (root.is_list() || edited.file.stream.documents[i].root.has(yaml::kJson) || declares_tags(text)) {
        add_tree(root);
      } else {
        add_text(text);
      }
      for (; added != edited.added.end() && added->after == i; ++added) add_tree(added->root);
    }
    // A stream without documents may have gained some.
    for (; added != edited.added.end(); ++added) add_tree(added->root);
  }

  void add_tree(const Node& root) {
    for (const Node& item : root.items()) add_tree(item);
    if (root.is_list() || !root.is_set()) return;
    add_text(root.entries().empty() ? yaml::spell(root) : yaml::document_text(root));
  }

  std::string finish() && { return std::move(out_); }

 private:
  /// Finds where a document's `---` or its content starts, past comments and directives.
  static std::size_t past_directives(const yaml::Lines& lines) {
    std::size_t position = lines.skip_trivia(0);
    while (lines.at(position) == '%') position = lines.skip_trivia(lines.next_line(position));
    return position;
  }

  static bool declares_tags(std::string_view text) {
    return text.substr(0, past_directives(yaml::Lines(text))).find("%TAG") != std::string_view::npos;
  }

  /// Comments above the document's own marker go below ours, where no earlier block scalar can take them in.
  void add_text(std::string_view text) {
    const yaml::Lines lines(text);
    const std::size_t start = past_directives(lines);
    const bool marked = lines.is_marker(start) || text.substr(start).starts_with("---#");
    if (!out_.empty() || marked || lines.at(start) == '{') out_ += lines.line_break(0) == "\r\n" ? "---\r\n" : "---\n";
    if (marked) {
      out_ += text.substr(0, lines.line_start(lines.skip_trivia(0)));
      const std::size_t after_marker = lines.skip_blanks(start + 3);
      text.remove_prefix(yaml::is_break(lines.at(after_marker)) ? lines.next_line(after_marker) : after_marker);
    }
    out_ += text;
    if (!out_.empty() && !out_.ends_with('\n')) out_ += '\n';
  }

  std::string out_;
};

}  // namespace

Output single_stream(const job::EditedFile& edited) {
  const SourceText& source = *edited.file.stream.source;
  yaml::Rendered rendered = edited.rendered();
  const bool needs_marker = needs_opening_marker(edited, rendered);
  if (source.encoding() == Encoding::Utf8 && !needs_marker)
    return std::make_unique<yaml::Rendered>(std::move(rendered));
  std::string text = rendered.str();
  if (needs_marker)
    text.insert(text.size() - without_bom(text).size(), "---" + std::string(yaml::Lines(text).line_break(0)));
  return source.encode(std::move(text));
}

std::string joined_stream(std::span<const job::EditedFile> files, std::span<const Node> last) {
  Joiner joiner;
  for (const job::EditedFile& edited : files) joiner.add(edited);
  for (const Node& root : last) joiner.add_tree(root);
  return std::move(joiner).finish();
}

}  // namespace patchset::commands
