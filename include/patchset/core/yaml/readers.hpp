// Declares the parsers behind `parse`. They leave `Document::end` to the caller.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "patchset/core/yaml/parse.hpp"

namespace patchset::yaml {

/// Reads the documents between two offsets, by libyaml. With `adds_break`, a line break follows the text. Throws Error.
[[nodiscard]] std::vector<Document> read_yaml(const SourceText& source, std::size_t begin, std::size_t end,
                                              Arena& arena, bool adds_break = false);

struct PlainDocuments {
  std::vector<Document> documents{};
  std::size_t unread = 0;  ///< The first document that is not plain starts here, or else the text ends.
};

/// Reads the documents between two offsets, as `read_yaml` would give them but several times as fast, for as long as
/// they are plain: block maps and lists, unquoted scalars, `|` blocks, and quotes and brackets that close on their
/// line. With a `store`, a map that lies below a key and holds ten scalars or more is deferred.
[[nodiscard]] PlainDocuments read_plain(const SourceText& source, std::size_t begin, std::size_t end, Arena& arena,
                                        DeferredStore* store);

/// Reads the documents between two offsets if they are all strict JSON, which libyaml does not wholly accept: it
/// refuses surrogate pairs, long keys and values that follow one another. Throws Error only for a limit.
[[nodiscard]] std::optional<std::vector<Document>> read_json(const SourceText& source, std::size_t begin,
                                                             std::size_t end, Arena& arena);

}  // namespace patchset::yaml
