// Translates what a PatchSet did in one run into kustomize's own transformers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/engine/apply/result.hpp"

namespace patchset::translate {

/// Unlike a function's, the resources under `resources:` get the kustomization's own prefix, labels and patches. This
/// says in how much of a created resource a transformer takes that back.
enum class Restore : std::uint8_t { Nothing, Metadata, Everything };

struct Settings {
  /// The patches are to be the user's own, so they get no guards and do not mention patchset.
  bool ejects = false;
  Restore restores = Restore::Everything;  ///< Only an ejected translation can do with less.
};

/// Neither text has a head, and the same run always gives the same bytes.
struct Translation {
  std::string transformers{};  ///< These documents go under `transformers:`. There is at least one.
  std::string created{};       ///< These documents go under `resources:`. There may be none.
  /// If this is set, it names the entry that cannot be translated and the cure, and both texts are empty.
  std::optional<Diagnostic> refusal{};
};

/// Takes a run under kustomize that had no error, and repeats it to learn what each patch read.
/// Later PatchSets create the `awaited` resources, which kustomize has read by now if those are compiled.
[[nodiscard]] Translation translate(const engine::Result& run, const Settings& settings,
                                    std::span<const yaml::Node> awaited);

}  // namespace patchset::translate
