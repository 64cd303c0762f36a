// Says in kustomize's terms which resources a patch is for.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "patchset/core/path/footprint.hpp"
#include "patchset/engine/plan/plan.hpp"

namespace patchset::translate {

/// Holds the fields of kustomize's `target`. The first five are patterns, and an empty one matches anything.
struct Target {
  std::string group{};
  std::string version{};
  std::string kind{};
  std::string name{};
  std::string ns{};
  std::string labels{};
  std::string annotations{};

  /// Gives this target with one more requirement on annotations.
  [[nodiscard]] Target with_annotation(std::string_view requirement) const;
  /// Spells it as a map in flow style.
  [[nodiscard]] std::string text() const;
  /// Gives the positions of the resources that it selects.
  [[nodiscard]] std::vector<std::size_t> select(std::span<const krm::Resource> resources) const;
  bool operator==(const Target&) const = default;
};

/// Says what a patch may reach, now and after any edit.
struct Reach {
  Target target{};         ///< It selects all that the patch does, and perhaps more.
  bool is_exact = true;    ///< It selects no more.
  bool needs_pod = false;  ///< The patch is for any kind, but only for the resources that have a pod.
};

[[nodiscard]] Reach reach_of(const engine::Patch& patch);

/// Tells whether the run fails if the patch finds no resource.
[[nodiscard]] bool demands_a_match(const engine::Patch& patch);

/// Tells whether a patch of the entry may change what a use's target goes by, which is judged as the use begins.
[[nodiscard]] bool changes_own_scope(const engine::PlannedEntry& planned);

/// Picks out one resource, by the name that it was written with where that is enough. A prefix or a namespace that is
/// set at deploy time then changes nothing.
struct Address {
  Target target{};
  krm::Name name{};  ///< The target goes by this one of the resource's names.

  /// With `is_brief`, it has only the fields that it needs today. Throws a refusal if no target is enough.
  [[nodiscard]] static Address of(std::size_t position, std::span<const krm::Resource> resources, bool is_brief);
  /// Gives the fields by which a replacement finds the resource, without their brackets.
  [[nodiscard]] std::string replacement_fields(const krm::Resource& resource) const;
};

/// Notes what the patch's selectors and bounds read in a resource, beyond what its address says.
void note_selection(const engine::Patch& patch, const krm::Resource& resource, const Address& address,
                    path::Footprint& footprint);

}  // namespace patchset::translate
