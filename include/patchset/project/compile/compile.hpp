// Replaces the PatchSets that kustomizations run with kustomize's own transformers, where every build stays the same.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "patchset/base/os/parallel.hpp"
#include "patchset/project/kustomize/build.hpp"
#include "patchset/project/rewrite/changes.hpp"
#include "patchset/project/rewrite/checkouts.hpp"

namespace patchset::compile {

enum class Goal : std::uint8_t {
  Compile,
  Check,  ///< Only what is compiled already counts, and the changes are not proved.
  Eject,
};

struct Request {
  Goal goal = Goal::Compile;
  kustomize::BuildSettings build{};
  /// This is given the real path of a kustomization's directory. One that it accepts is neither built nor compiled.
  /// Only the caller's thread calls it.
  std::function<bool(const std::string&)> is_excluded = [](const std::string&) { return false; };
  /// These files of PatchSets are about to be written, and the store has their new bytes as substitutes. If there are
  /// any, only those among them that are compiled already are compiled.
  rewrite::Changes pending{};
  os::Progress progress = [](std::string_view) {};
};

/// Says what becomes of one file of PatchSets.
struct Outcome {
  enum class Result : std::uint8_t {
    Compiled,
    Unchanged,
    Left,    ///< It cannot be compiled.
    Broken,  ///< A build that runs it fails as it is.
  };

  std::string path{};  ///< This is the real path of the source.
  Result result = Result::Unchanged;
  Diagnostic reason{};        ///< This says why it is left or broken.
  Diagnostics diagnostics{};  ///< These are the messages of the builds that run it.

  [[nodiscard]] bool is_left() const { return result == Result::Left || result == Result::Broken; }
};

struct Compilation {
  std::vector<Outcome> outcomes{};  ///< They are in the order of their paths.
  rewrite::Changes changes{};       ///< These are for all that is compiled, and were proved together.
  std::size_t builds = 0;           ///< So many kustomizations were built both ways.
};

/// Works on all that the kustomizations below the given directories run, and writes nothing. What concerns no one
/// PatchSet goes to `diagnostics`. Throws Error.
[[nodiscard]] Compilation compile(const rewrite::Checkouts& checkouts, const Request& request, kustomize::Store& store,
                                  source::Sources& sources, Diagnostics& diagnostics);

}  // namespace patchset::compile
