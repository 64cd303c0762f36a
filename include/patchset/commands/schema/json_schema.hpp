// Describes what users write as a JSON Schema, for editors and linters.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace patchset::commands::editor {

/// Gives PatchSet, Fragment and Library.
[[nodiscard]] std::vector<std::string> described_kinds();

/// Gives the text of the schema of one of those kinds. Without a kind, the schema takes a document of any of them.
[[nodiscard]] std::string json_schema(std::string_view kind = {});

}  // namespace patchset::commands::editor
