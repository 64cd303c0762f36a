// Works out what another version of a repository would do to all its consumers.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "patchset/commands/impact/verdict.hpp"

namespace patchset::commands::impact {

/// An upgrade is what one override asks for.
struct Upgrade {
  std::string repository{};
  std::vector<std::string> from{};  ///< These are the versions that consumers have today, the oldest first.
  std::string to{};
};

struct Impact {
  std::vector<Upgrade> upgrades{};
  std::string base{};               ///< The work tree was compared with this ref, if there are no upgrades.
  std::vector<Verdict> verdicts{};  ///< They are in the order of their paths.
  std::size_t excluded = 0;         ///< It counts the consumers, known or possible, that `--exclude` left out.
};

/// Reports one error for all consumers that could not be compared, if there are any.
void report_not_compared(std::span<const Verdict> verdicts, Diagnostics& diagnostics);

/// The version is in the overrides of the settings' job, which must have `repositories_met`. Its input's `excludes`
/// leave consumers out. If none can be compared, it throws Error, or reports one and gives no upgrade.
[[nodiscard]] Impact assess(std::span<const std::string> paths, const kustomize::BuildSettings& settings,
                            source::Sources& sources, const os::Progress& progress, Diagnostics& diagnostics);

}  // namespace patchset::commands::impact
