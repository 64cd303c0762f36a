// Says of a library's fragments which use which, how two versions differ, and what each offers.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/engine/plan/fragment_library.hpp"

namespace patchset::library {

using Names = std::set<std::string, std::less<>>;

/// Gives the names that the fragment's own entries use, in order and once each.
[[nodiscard]] std::vector<std::string_view> direct_uses(const engine::Fragment& fragment);

/// Gives `names`, and all that those fragments use, at any depth. Names that the library lacks stay.
[[nodiscard]] Names with_all_they_use(Names names, const engine::FragmentLibrary& library);

/// Gives `names`, and every fragment that uses one of them, at any depth.
[[nodiscard]] Names with_all_their_users(Names names, const engine::FragmentLibrary& library);

struct Changes {
  Names added{};
  /// These are in both versions, and may do something else: by their parameters or entries, or through their uses.
  /// Descriptions, comments, layout and file names do not count.
  Names changed{};
  Names deprecated{};  ///< These are deprecated only in the second version. They may be among `changed` too.
  Names removed{};

  [[nodiscard]] bool empty() const { return added.empty() && changed.empty() && deprecated.empty() && removed.empty(); }
};

/// Both must have been loaded by the same entries. The library's schemas, and its files that are named under `patches`,
/// are not looked at.
[[nodiscard]] Changes compare(const engine::FragmentLibrary& before, const engine::FragmentLibrary& after);

struct ParameterDescription {
  std::string name{};
  std::string description{};
  std::string type{};                          ///< This is like `integer`, or `any` if none is declared.
  std::vector<std::string> rules{};            ///< Each other keyword is here, like `minimum: 1`.
  std::optional<std::string> default_value{};  ///< This is one line of YAML, unless it is required.
  yaml::Node declaration{};
};

struct FragmentDescription {
  std::string name{};
  std::string description{};
  std::string deprecated{};            ///< This is the advice, and empty unless it is deprecated.
  std::vector<std::string> fits{};     ///< Each is like `ApplicationSet (argoproj.io)` or `any workload`.
  std::vector<std::string> creates{};  ///< Each is like `PodDisruptionBudget (policy)`.
  std::vector<std::string> uses{};
  std::vector<ParameterDescription> parameters{};
};

/// Describes the fragments in name order. The declarations point into the library.
[[nodiscard]] std::vector<FragmentDescription> describe_fragments(const engine::FragmentLibrary& library);

}  // namespace patchset::library
