// The steps of `update`: it plans where refs and pins move, leaves what would break, edits the files and reports.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "comparison.hpp"
#include "patchset/base/os/terminal.hpp"
#include "patchset/project/fleet/consumers.hpp"
#include "patchset/project/job/file_edit.hpp"
#include "patchset/project/kustomize/build.hpp"

namespace patchset::commands::update {

struct UpdateRequest {
  std::vector<std::string> repositories{};  ///< Each is a name or a URL. None at all stands for every repository.
  std::string to{};                         ///< This is the new ref, or empty to keep each.
  bool latest = false;
  bool looks_for_newer = false;  ///< Whether tags are listed even where no ref is to change.
};

/// A move is what becomes of one repository of a PatchSet, or of its git URLs that have one repository and ref.
struct Move {
  std::optional<std::size_t> repository{};  ///< This is its position in the PatchSet's; a git URL has none.
  std::string name{};                       ///< For a git URL, this is the repository's URL as it may be shown.
  source::Revision written{};               ///< This is what the PatchSet says today.
  std::string old_ref{};
  std::string ref{};
  std::string old_commit{};  ///< This is empty if it had no pin.
  std::string commit{};
  bool is_current = false;                ///< Whether nothing needs to be written.
  std::optional<fleet::Newest> newest{};  ///< This is set if the tags were looked at.

  enum class Past { Compared, None, CannotFetch };
  Past past = Past::None;
  std::string past_commit{};                       ///< This is the commit that was compared with.
  std::shared_ptr<const Comparison> comparison{};  ///< This is null if it is current.
};

struct Update {
  const fleet::Consumer* consumer = nullptr;
  std::vector<Move> moves{};
  Diagnostics diagnostics{};  ///< These are the consumer's, and those of its moves.
  bool is_left = false;       ///< Whether it stays as it is, because its moves would or may break it.
  bool is_untried = false;    ///< Whether it is left because it could not be built.
  bool is_compiled = false;   ///< Whether its compiled file moves with it.

  [[nodiscard]] bool changes_file() const;

  /// Gives the overrides under which the PatchSet, as it is written today, reads the commits that it moves to.
  [[nodiscard]] std::vector<engine::Override> new_versions() const;
};

/// Gives the override that puts a commit in the place of what the move is about.
[[nodiscard]] engine::Override override_for(const Move& move, const std::string& commit);

/// Gives an update for each consumer, and leaves none yet. Throws Error for a request that fits no consumer, or that
/// could mean several repositories.
[[nodiscard]] std::vector<Update> plan_updates(const fleet::Checkouts& checkouts, const UpdateRequest& request,
                                               source::Sources& sources, const os::Progress& progress);

/// Gives the new text of each file in which something moves. It points into the consumers' files. A file that cannot
/// be rewritten gives an error in the diagnostics of its first update.
[[nodiscard]] std::vector<job::FileEdit> edits_of(std::vector<Update>& updates);

struct Writes {
  std::vector<job::FileEdit> edits{};
  std::unique_ptr<kustomize::Store> store = std::make_unique<kustomize::Store>();  ///< Some edits point into this.
};

/// Gives the edits of the updates, and of the files that were compiled from them. An update that cannot be compiled
/// again is left unless `force` is set.
[[nodiscard]] Writes writes_of(std::vector<Update>& updates, const kustomize::BuildSettings& settings,
                               source::Sources& sources, bool force, Diagnostics& diagnostics);

/// Builds what the settings allow, and judges the rest by loading it. An update that would break a build, or may break
/// one that could not be tried, is left unless `force` is set. Its diagnostics say why.
void leave_those_that_would_break(std::vector<Update>& updates, const fleet::Checkouts& checkouts,
                                  const kustomize::BuildSettings& settings, source::Sources& sources, bool force);

struct UpdateReport {
  enum class Outcome { Written, Checked, Failed };
  Outcome outcome = Outcome::Written;
  bool is_latest = false;
  bool in_full = false;  ///< Whether every PatchSet is named, however many there are.
  os::Palette paint{};

  [[nodiscard]] std::string of_one(const Update& update) const;

  /// Gives each different move once, with the PatchSets that make it, and then the totals.
  [[nodiscard]] std::string of_many(std::span<const Update> updates) const;
};

}  // namespace patchset::commands::update
