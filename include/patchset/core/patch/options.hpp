// Options say how one patch is to be applied.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "patchset/core/path/path.hpp"

namespace patchset::patch {

enum class OnNoMatch { Error, Warn, Ignore };
enum class ListOrder { Patch, Resource };
enum class IfExists { Error, Keep };
enum class ListMerge { Atomic, Primitive, Keyed, Append };

/// Holds one path of the `lists` option.
struct ListRule {
  path::Path path;
  ListMerge merge = ListMerge::Atomic;
  std::vector<std::string_view> keys{};
};

/// An option that was not written is empty.
struct Options {
  std::optional<bool> allow_name_change{};
  std::optional<bool> allow_kind_change{};
  std::optional<OnNoMatch> on_no_match{};
  std::optional<ListOrder> list_order{};
  std::vector<ListRule> lists{};  ///< Of equally specific rules, the first counts.
  std::optional<bool> overwrite{};
  std::optional<std::vector<path::Path>> unless_set{};
  std::optional<bool> create_parents{};
  std::optional<bool> allow_missing{};
  std::optional<IfExists> if_exists{};
  std::vector<path::Path> at{};  ///< This is the entry's `at`, and is empty for a patch to the resource itself.

  /// Gives these options, with `fallback` for what they leave out: option by option, and in `lists` path by path.
  [[nodiscard]] Options over(const Options& fallback) const;

  [[nodiscard]] bool may_rename() const {
    return allow_name_change.value_or(false) || allow_kind_change.value_or(false);
  }
};

}  // namespace patchset::patch
