// Tells local paths, git URLs and downloads apart.
#pragma once

#include <string>
#include <string_view>

#include "patchset/diag/diagnostic.hpp"

namespace patchset::source {

struct Address {
  enum class Kind { Local, Git, Download };
  Kind kind = Kind::Local;
  std::string url{};   ///< The repository or the download. May hold credentials.
  std::string path{};  ///< Local, or inside the repository.
  std::string ref{};   ///< Empty for the default branch.
  bool operator==(const Address&) const = default;
};

/// Splits an entry's `path`. Throws Error at `where` for a URL that is malformed, ambiguous or unsafe.
[[nodiscard]] Address split_address(std::string_view text, const Location& where);

}  // namespace patchset::source
