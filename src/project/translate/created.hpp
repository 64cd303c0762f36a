// Writes the resources that a PatchSet creates, for a file under `resources:`.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "patchset/core/krm/resource.hpp"
#include "patchset/project/translate/translate.hpp"
#include "writing.hpp"

namespace patchset::translate {

/// A function's resources appear late, but those of a file get all that the kustomization does before its transformers.
/// So a transformer, in the place of the entry that creates one, puts the whole resource back as it was meant.
class CreatedFile {
 public:
  /// `input` has the resources that the PatchSet was given.
  CreatedFile(std::span<const krm::Resource> input, const Settings& settings);

  /// With `tests_namespace`, the build fails unless the kustomization has given the resource the namespace that it has.
  /// `origin` says where it comes from. Throws a refusal.
  void add(const krm::Resource& made, bool tests_namespace, std::string_view origin, std::string_view name,
           Transformers& out);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  Settings settings_;
  std::set<std::string> identities_;
  std::string text_;
};

}  // namespace patchset::translate
