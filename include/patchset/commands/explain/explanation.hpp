// Says what the patches did to each resource, and which line did it.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/base/os/terminal.hpp"
#include "patchset/core/secret/mask.hpp"
#include "patchset/engine/run/run.hpp"

namespace patchset::commands {

/// Names a fragment and where it is used, or a parameter and where its value is given.
struct NamedPlace {
  std::string_view name;
  Location where;
};

/// Says which entry did something to a resource, where that is written, and how it came to apply.
struct Credit {
  std::string entry;
  Location where;
  const engine::GitOrigin* from_git = nullptr;
  std::vector<NamedPlace> uses{};       ///< The innermost use is first.
  std::vector<NamedPlace> arguments{};  ///< The new value is one of these, or holds them.
};

struct ExplainedChange {
  yaml::Change change;  ///< Secret values are masked. For Reorder, `before` and `after` list the elements' keys.
  Credit credit;
  /// This is the position of an earlier change, by another patch, to this field or to one around or in it.
  std::optional<std::size_t> overrides{};
};

struct ExplainedSkip {
  std::string reason;
  Credit credit;
};

struct Explanation {
  ResourceRef resource;
  Location where;
  std::vector<ExplainedChange> changes{};
  std::vector<ExplainedSkip> skipped{};
  bool is_created = false;
  std::optional<ResourceRef> created_for{};
  std::string patch_set{};      ///< This names the PatchSet, where a build has run it.
  std::string kustomization{};  ///< This names the kustomization's file, where the patches are its own.
};

/// `wanted` is KIND/NAME or KIND/NAMESPACE/NAME, with the kind in any case.
[[nodiscard]] bool is_wanted(const krm::Resource& resource, const std::string& wanted);

/// Says what the run did to the resources that `wanted` names, or to all that a patch reached if it is empty.
/// The run must have kept its reports.
[[nodiscard]] std::vector<Explanation> explain_resources(const engine::Result& result, const std::string& wanted,
                                                         yaml::Arena& arena);

/// Gives the resource's name, masked if it is a copy of a secret value.
[[nodiscard]] ResourceRef presentable_name(const krm::Resource& resource, const secret::Mask& mask);

[[nodiscard]] std::string explanation_text(std::span<const Explanation> explanations, const os::Palette& palette);
[[nodiscard]] std::string explanation_json(std::span<const Explanation> explanations);

}  // namespace patchset::commands
