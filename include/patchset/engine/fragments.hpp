// The library of named patches that resources opt in to.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/engine/modes.hpp"

namespace patchset::engine {

class Fragments {
 public:
  /// `patches` must outlive the library. Reports fragments that clash.
  Fragments(const config::PatchSet& patch_set, const std::vector<Patch>& patches, Diagnostics& diagnostics);

  /// Gives each resource the fragments that it asks for, in its order.
  void apply(Applier& applier, Modes& modes);

  /// After all patches: takes the names that were handled out of the annotation, unless files are being edited, and
  /// puts back any with a mode that a patch removed.
  void finish(Applier& applier, bool edits_files) const;

 private:
  struct Handled {
    std::size_t position = 0;
    std::string_view word;  ///< As written, with any `PATCHSET/` before the name.
    bool has_mode = false;
  };

  /// The names that the resource asks of this PatchSet, each with its word.
  [[nodiscard]] std::vector<std::pair<std::string_view, std::string_view>> asked_by(
      const krm::Resource& resource) const;
  /// The documents of that name that fit. Throws Error if there are none, or they are out of bounds.
  [[nodiscard]] std::vector<const Patch*> fitting(std::string_view name, const krm::Resource& resource) const;

  std::string_view set_name_;
  bool enabled_;
  std::map<std::string_view, std::vector<const Patch*>> library_;
  std::vector<Handled> handled_;
};

}  // namespace patchset::engine
