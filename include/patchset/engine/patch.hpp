// One patch, checked and ready to apply.
#pragma once

#include <vector>

#include "patchset/config/patch_set.hpp"
#include "patchset/engine/reader.hpp"
#include "patchset/patch/json_patch.hpp"

namespace patchset::engine {

struct Patch {
  const config::Entry* entry = nullptr;
  const match::Bounds* repository_bounds = nullptr;
  yaml::Node document{};  ///< As written: a map, or the list of a JSON patch.
  yaml::Node body{};      ///< A merge patch without the annotations that are not for the resource.
  std::vector<patch::Operation> operations{};
  patch::Options options{};
  match::Selector selector{};

  [[nodiscard]] bool is_json() const { return document.is_list(); }
  /// The bounds that keep this patch from the resource, or null.
  [[nodiscard]] const match::Bounds* barrier(const krm::Resource& resource) const;
};

enum class Purpose { Patch, Fragment };

struct Compiler {
  const config::PatchSet& patch_set;
  const krm::Scopes& scopes;
  yaml::Arena& arena;
  Diagnostics& diagnostics;

  /// The patches in an entry's files. Faulty ones are reported and left out.
  [[nodiscard]] std::vector<Patch> compile(const config::Entry& entry, const std::vector<Documents>& files,
                                           Purpose purpose) const;
};

}  // namespace patchset::engine
