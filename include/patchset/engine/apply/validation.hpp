// Validates what patches wrote, and says through which uses they came.
#pragma once

#include <span>
#include <vector>

#include "patchset/core/schema/visit.hpp"
#include "patchset/engine/apply/result.hpp"
#include "patchset/engine/plan/patch.hpp"

namespace patchset::engine {

/// Says whether this is a finding that a later layer may cure.
[[nodiscard]] inline bool is_open_finding(const Diagnostic& diagnostic) {
  return diagnostic.code == Code::Validation && diagnostic.advisory;
}

class Validation {
 public:
  /// Takes note that these patches have changed a resource, and gives its history, to which their changes belong.
  schema::History& note(std::size_t position, std::span<const Patch* const> patches);

  /// Checks each resource that was changed, and adds to the result's diagnostics and open findings.
  void report(Result& result) const;

 private:
  struct Edited {
    schema::History history;
    std::vector<const Patch*> from_fragments;
  };

  ByPosition<Edited> edited_;
};

}  // namespace patchset::engine
