// Gives resources the fragments that they ask for with `patchset.dev/use`.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "patchset/engine/modes/modes.hpp"
#include "patchset/engine/plan/misfit.hpp"
#include "patchset/engine/plan/own_annotations.hpp"

namespace patchset::engine {

class OptIns {
 public:
  /// What is unfolded for a resource is kept in `store`.
  OptIns(Workspace& workspace, Modes& modes, std::list<UnfoldedUse>& store);

  /// Applies each resource's fragments, in its order.
  void apply();

  /// Runs after all patches. Takes the names that were handled out of the annotation, unless files are being edited,
  /// and puts back any with a mode that a patch removed.
  void finish();

 private:
  struct Handled {
    OptIn opt_in;
    bool has_mode = false;
  };

  /// Gives what the resource asks of this PatchSet.
  [[nodiscard]] std::vector<OptIn> own_opt_ins(const yaml::Node& resource) const;

  void unbind_those_that_left();
  void apply_to(std::size_t position);
  void apply_one(std::size_t position, const Fragment& fragment);
  void apply_in_order(std::size_t position, const Fragment& fragment, std::span<const Patch* const> patches);
  [[nodiscard]] const UnfoldedUse& unfold_for(const krm::Resource& resource, const Fragment& fragment);
  void check_fit(std::size_t position, const Fragment& fragment, std::span<const Patch* const> patches);
  void warn_of_deprecated(std::size_t position, const UnfoldedUse& unfolded);
  void warn_of_late_opt_ins(std::size_t position);
  void settle_annotation(krm::Resource& resource, const std::vector<Handled>& handled) const;

  Workspace& workspace_;
  Modes& modes_;
  std::list<UnfoldedUse>& store_;
  Misfits misfits_;
  std::map<std::size_t, std::vector<Handled>> handled_;
  std::map<const Fragment*, const UnfoldedUse*> with_defaults_;
  std::set<const void*> warned_inclusions_;
};

}  // namespace patchset::engine
