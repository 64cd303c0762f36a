// Checks the arguments of a use of a fragment, and unfolds it into the patches that it stands for.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "patchset/engine/plan/fragment_library.hpp"

namespace patchset::engine {

struct Use {
  const Fragment* fragment = nullptr;
  const Use* outer = nullptr;               ///< This is null for an opt-in or an entry of the PatchSet.
  yaml::Node name{};                        ///< It is asked for here. This is Absent if all who opt in share the use.
  yaml::Node written{};                     ///< This entry asks for it, if one does.
  const match::Selector* target = nullptr;  ///< This narrows the scope, as things stand when the use begins.
  patch::Arguments arguments{};             ///< These include the defaults.
  bool is_secret = false;
  std::shared_ptr<const match::Selector> bound_target{};  ///< This owns `target`, if that is made of arguments.

  /// Gives `fragment NAME`.
  [[nodiscard]] std::string label() const;
};

/// It can be moved, but its patches point to its uses, so it cannot be copied.
struct UnfoldedUse {
  UnfoldedUse() = default;
  UnfoldedUse(UnfoldedUse&&) = default;
  UnfoldedUse& operator=(UnfoldedUse&&) = default;

  std::list<Use> uses;         ///< The outermost comes first.
  std::vector<Patch> patches;  ///< These are in order, and have their arguments in place.
};

/// Says what an opt-in or an entry asks for.
struct UseRequest {
  const Fragment& fragment;
  config::FragmentUse use;
  const config::Entry* entry = nullptr;  ///< This is null for an opt-in.
  bool is_secret = false;                ///< A Secret asks, so messages quote none of its arguments.
};

/// Throws Error for a name or an argument that is wrong, and for uses that multiply past the limits.
[[nodiscard]] UnfoldedUse unfold(const UseRequest& request, const FragmentLibrary& library,
                                 const config::PatchSet& patch_set, yaml::Arena& arena);

/// Reports what is wrong, whoever uses them, in the arguments that fragments give to one another.
void check_inclusions(const FragmentLibrary& library, Diagnostics& diagnostics);

[[nodiscard]] bool comes_from_opt_in(const Patch& patch);

/// Tells whether no use on the way to the patch has a target.
[[nodiscard]] bool sees_everything(const Patch& patch);

[[nodiscard]] Error unknown_fragment(const yaml::Node& name, const FragmentLibrary& library);

[[nodiscard]] Diagnostic deprecation(const Fragment& fragment, const yaml::Node& asked_for);

/// Adds to the diagnostic's hint how the patch came to apply: the chain of uses, and where its arguments
/// were given.
[[nodiscard]] Diagnostic with_chain(Diagnostic diagnostic, const Patch& patch);

/// Follows one resource through the patches of one use, which must be asked about in their order. The outermost use's
/// target is not looked at.
class UseScope {
 public:
  /// Says that this use has created the resource, which is therefore in its scope and in that of those around it.
  void enter(const Use& innermost);

  /// Tells whether the patch is for the resource as it is now.
  [[nodiscard]] bool selects(const Patch& patch, const krm::Resource& resource);

  /// Tells whether it `selects` the resource, and that is within its bounds.
  [[nodiscard]] bool includes(const Patch& patch, const krm::Resource& resource) {
    return selects(patch, resource) && patch.barrier(resource) == nullptr;
  }

 private:
  [[nodiscard]] bool in_scope(const Use& use, const krm::Resource& resource);

  std::map<const Use*, bool> in_scope_;
};

}  // namespace patchset::engine
