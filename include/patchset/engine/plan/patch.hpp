// A Patch is one checked body, with all that says where and how it applies.
#pragma once

#include <span>
#include <vector>

#include "patchset/core/config/patch_set.hpp"
#include "patchset/core/patch/body.hpp"

namespace patchset::engine {

struct Use;

struct Patch {
  const config::Entry* entry = nullptr;  ///< This entry of the PatchSet loaded it.
  yaml::Node declared{};                 ///< This is its entry in a Fragment, and is Absent for any other patch.
  yaml::Node document{};                 ///< This is the map, or the list of a JSON patch, as written.
  patch::Body body{};                    ///< This lacks the annotations that are not for the resource.
  patch::Options options{};
  match::Selector selector{};
  std::vector<const match::Bounds*> bounds{};  ///< Every entry and repository on the way adds its own.
  const Use* via = nullptr;                    ///< This is the innermost use that it comes through.
  bool has_mode = false;
  bool has_siblings = false;  ///< Its entry holds other patches too.
  bool creates = false;       ///< Its body is a resource to make, for each one that it selects.

  /// Tells whether it creates without a target, and so once for each use. Its selector then matches anything.
  [[nodiscard]] bool creates_once() const { return creates && !selector.written.exists(); }

  [[nodiscard]] bool names_one_resource() const { return selector.form == match::Selector::Form::Literal; }

  /// Tells whether it is worth a message if, in a fragment that sees every resource, it finds none.
  [[nodiscard]] bool expects_a_match() const { return names_one_resource() || options.on_no_match.has_value(); }

  /// Tells whether kustomize would note the resource's name before it applied such a patch.
  [[nodiscard]] bool may_rename() const { return (body.is_json() && options.at.empty()) || options.may_rename(); }

  [[nodiscard]] bool shares_entry_with(const Patch& other) const {
    return entry == other.entry && via == other.via && declared.data == other.declared.data;
  }

  /// Tells whether its `at`, if it has one, finds a place.
  [[nodiscard]] bool has_place_in(const yaml::Node& resource) const;

  /// Gives the bounds that keep this patch from the resource, or null.
  [[nodiscard]] const match::Bounds* barrier(const krm::Resource& resource) const;
};

/// Gives the bounds, where there are any, of an entry and of its repository.
[[nodiscard]] std::vector<const match::Bounds*> bounds_of(const config::Entry& entry,
                                                          const config::PatchSet& patch_set);

/// Gives the options of all these patches, for a Guide.
[[nodiscard]] std::vector<const patch::Options*> options_of(std::span<const Patch* const> patches);

}  // namespace patchset::engine
