// Carries out the operations of a JSON patch on a draft.
#pragma once

#include <span>

#include "draft.hpp"
#include "evaluator.hpp"
#include "patchset/core/patch/body.hpp"
#include "patchset/core/yaml/origin.hpp"

namespace patchset::patch {

/// Says whether the token is `field=value` with no glob in its value.
[[nodiscard]] inline bool is_exact_filter(const path::Token& token) {
  return token.names_elements() && token.glob().find('*') == std::string_view::npos;
}

/// Says where a JSON patch's paths start.
struct Starts {
  Draft& root;
  Draft& here;
  std::span<const yaml::Step> trail;  ///< This leads from `root` to `here`.
  const yaml::Node& resource;         ///< `root` was made of this.
  path::Footprint* footprint = nullptr;
};

struct JsonRules {
  bool create_parents = false;
  bool allow_missing = false;
  bool may_remove_nothing = false;  ///< This is the part of `allow_missing` that is about `remove`.
};

/// `moved` receives the resource's own values that are put elsewhere. Throws Error, and then leaves the draft half
/// edited.
void run_operations(const Operations& operations, const Starts& starts, const JsonRules& rules, Evaluator& evaluator,
                    yaml::NodeSet& moved, yaml::Arena& arena);

}  // namespace patchset::patch
