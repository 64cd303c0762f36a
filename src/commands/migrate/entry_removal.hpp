// Takes some entries out of a kustomization's patches, and leaves the others byte for byte as they are.
#pragma once

#include "move.hpp"

namespace patchset::commands::migrate {

/// This is a kustomization without the entries that a move replaces.
struct Remainder {
  std::string text{};
  std::vector<std::string_view> emptied_fields{};  ///< These are still in `text`, whole, for the caller to remove.
  std::string comments{};                          ///< These lines go with those fields, and are about no one entry.
};

[[nodiscard]] Remainder without_replaced_entries(const Move& move);

}  // namespace patchset::commands::migrate
