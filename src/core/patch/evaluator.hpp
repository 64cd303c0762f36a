// Works out the values that depend on the resource: `$from` and `$replace`, and whatever holds them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "patchset/core/patch/apply.hpp"
#include "patchset/core/patch/guide.hpp"
#include "patchset/core/patch/value.hpp"

namespace patchset::patch {

/// Its results are Absent where nothing is to be written. Throws Error.
class Evaluator {
 public:
  /// `$from` reads `resource`, in which `here` is the place being patched; or `earlier`, a version of it, if that
  /// exists.
  Evaluator(const yaml::Node& resource, const yaml::Node& earlier, const path::Place& here, const Context& context)
      : resource_(resource), earlier_(earlier), here_(here), arena_(context.arena), footprint_(context.footprint) {}

  /// Gives the value of a JSON operation on the place at the end of `trail`, which holds `old`.
  [[nodiscard]] yaml::Node operand(const Value& value, const yaml::Node& old, std::span<const yaml::Step> trail = {});

  /// Gives a merge patch for `old`, which is at `here` and of that type.
  [[nodiscard]] yaml::Node merge_patch(const Value& value, const yaml::Node& old, const schema::Type* type,
                                       const Guide& guide);

 private:
  struct Evaluated {
    yaml::Node node{};
    bool is_idle = false;  ///< It is only there for a `$replace` that found nothing.
  };

  Evaluated evaluate(const Value& value, const yaml::Node& old, const schema::Type* type);
  Evaluated evaluate_map(const Value& value, const yaml::Node& old, const schema::Type* type);
  Evaluated evaluate_list(const Value& value, const yaml::Node& old, const schema::Type* type);
  Evaluated evaluate_join(const Value& value, const yaml::Node& old);
  Evaluated evaluate_from(const Value& value, const yaml::Node& old, const schema::Type* type);
  Evaluated evaluate_replace(const Value& value, const yaml::Node& old, const schema::Type* type);
  /// Gives the element of `old` that a list's part at `index` is for.
  yaml::Node counterpart(const Value& element, std::size_t index, const yaml::Node& old, const ListPlan& plan);
  [[nodiscard]] std::vector<path::Place> find_source(const path::Path& path) const;
  /// Notes a read of the old value at hand, and of how it was found in each list on the way from the patch's place.
  void note_old(path::Access::Kind kind) const;
  [[nodiscard]] ListPlan plan_for(const schema::Type* type) const;

  yaml::Node resource_;
  yaml::Node earlier_;
  const path::Place& here_;
  yaml::Arena& arena_;
  path::Footprint* footprint_;
  std::span<const yaml::Step> operand_trail_;  ///< `trail_` goes on from this in a JSON patch.
  const Guide* guide_ = nullptr;               ///< This is null for a JSON patch, whose values are written as they are.
  yaml::Trail trail_;
};

}  // namespace patchset::patch
