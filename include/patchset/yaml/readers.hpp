// The two parsers behind `parse`. Both leave `Document::end` to the caller.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "patchset/yaml/parse.hpp"

namespace patchset::yaml {

/// The documents between two offsets, by libyaml. Throws Error.
[[nodiscard]] std::vector<Document> read_yaml(const SourceText& source, std::size_t begin, std::size_t end,
                                              Arena& arena);

/// The documents between two offsets if they are all strict JSON, which libyaml does not wholly accept: it refuses
/// surrogate pairs, long keys and values that follow one another. Throws Error only for a limit.
[[nodiscard]] std::optional<std::vector<Document>> read_json(const SourceText& source, std::size_t begin,
                                                             std::size_t end, Arena& arena);

}  // namespace patchset::yaml
