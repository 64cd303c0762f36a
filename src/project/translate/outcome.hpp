// Holds what some patches that depend on the resources did to one of them.
#pragma once

#include "patchset/base/diag/diagnostic.hpp"
#include "targets.hpp"
#include "touched.hpp"

namespace patchset::translate {

/// Both trees are as patches see them.
struct Outcome {
  const krm::Resource* resource = nullptr;  ///< This is the resource as the patches found it.
  yaml::Node before{};
  yaml::Node after{};  ///< This is Absent if they deleted it.
  Address address{};
  Touched touched{};
  bool must_exist = false;  ///< Without the resource, the function would fail, or create something else.

  /// Runs `step`, and says in the refusal that it throws which resource that is about.
  template <typename Step>
  void attempt(Step step) const {
    try {
      step();
    } catch (const Error& error) {
      Diagnostic fault = error.diagnostic();
      fault.resource = resource->id.ref();
      throw Error(std::move(fault));
    }
  }
};

}  // namespace patchset::translate
