// How one patch is to be applied.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "patchset/patch/pointer.hpp"

namespace patchset::patch {

enum class OnNoMatch { Error, Warn, Ignore };
enum class ListOrder { Patch, Resource };
enum class ListMerge { Atomic, Primitive, Keyed, Append };

/// One pointer of the `lists` option.
struct ListRule {
  Pointer pointer;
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
  std::optional<std::vector<Pointer>> unless_set{};

  /// These options, with `fallback` for what they leave out: option by option, and in `lists` pointer by pointer.
  [[nodiscard]] Options over(const Options& fallback) const;

  [[nodiscard]] bool may_rename() const {
    return allow_name_change.value_or(false) || allow_kind_change.value_or(false);
  }
};

}  // namespace patchset::patch
