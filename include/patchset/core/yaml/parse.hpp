// Reads YAML and JSON streams into trees that remember their positions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "patchset/core/yaml/arena.hpp"
#include "patchset/core/yaml/node.hpp"

namespace patchset::yaml {

struct Document {
  Node root;                ///< This is Null for a blank document.
  std::uint32_t begin = 0;  ///< Documents tile their source: each runs from its `---` line to the next one's.
  std::uint32_t end = 0;
  bool marked = false;  ///< It opens with `---`.
};

struct Stream {
  const SourceText* source = nullptr;
  std::vector<Document> documents;  ///< There are none when the text holds only blanks and comments.
};

/// Gives the roots of the documents that are not blank.
[[nodiscard]] inline std::vector<Node> roots_of(std::span<const Document> documents) {
  std::vector<Node> roots;
  for (const Document& document : documents) {
    if (document.root.is_set()) roots.push_back(document.root);
  }
  return roots;
}
[[nodiscard]] inline std::vector<Node> roots_of(const Stream& stream) { return roots_of(stream.documents); }

/// Throws Error, naming the cause, for text that is not YAML or that passes a limit. JSON values may follow one
/// another without `---`. Of a key written twice the last counts; see `reject_duplicate_keys`.
[[nodiscard]] Stream parse(const SourceText& source, Arena& arena);

/// Parses bytes that the arena then owns, under the name that messages give them.
[[nodiscard]] inline Stream parse(std::string name, std::string bytes, Arena& arena) {
  return parse(arena.add_source(std::move(name), std::move(bytes)), arena);
}

/// Throws Error at the first key that is written twice in one map.
void reject_duplicate_keys(const Node& node);

/// Reads a stream that is bound for kubectl. It is like `parse`, but the last line ends in a line break even if the
/// text has none, because kubectl adds one. That matters only to a block scalar, whose value then gains it.
[[nodiscard]] Stream parse_manifests(const SourceText& source, Arena& arena);

}  // namespace patchset::yaml
