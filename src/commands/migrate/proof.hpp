// Has kustomize build each kustomization as it is and as it would be, and keeps the moves that change no build.
#pragma once

#include "move.hpp"
#include "patchset/project/compile/trial.hpp"
#include "patchset/project/rewrite/prover.hpp"

namespace patchset::commands::migrate {

/// This is a library as it is to be, which every trial gets.
struct LibraryFiles {
  std::string directory{};
  std::vector<std::string> present{};
  Changes changes{};
};

/// Tries each set of moves once in each build, however often it is asked. It is thread-safe.
class MoveProver : public Prover {
 public:
  MoveProver(const MigrationContext& context, source::Sources& sources)
      : Prover(context.checkouts.graph(), context.settings.build, context.store, sources), context_(context) {}

  /// What the moves want compiled is also built as it would be deployed. A difference in that build is a refusal.
  [[nodiscard]] const compile::CompiledTrial& try_moves(const std::string& directory,
                                                        std::span<const Move* const> moves,
                                                        const LibraryFiles& library);

 private:
  const MigrationContext& context_;
  os::OncePerKey<compile::CompiledTrial> trials_;
};

/// Gives, for each patch file that some of the moves no longer name, the files that named it.
[[nodiscard]] std::map<std::string, std::set<std::string>> leavers_of(std::span<const Move* const> moves);

/// Gives all that the moves do together. A patch file goes once nothing names it.
[[nodiscard]] Changes changes_of(std::span<const Move* const> moves, const FileReferences& references);

/// A candidate is a move that has yet to be proved.
struct Candidate {
  Move move{};
  std::optional<Diagnostic> left{};  ///< This says why its file stays as it is.

  [[nodiscard]] const kustomize::Directory& directory() const { return *move.list_file->directory; }
  void leave(std::string reason, std::string hint);
};

/// Builds all that the candidates are part of, and leaves each for which one of those builds, under the
/// directories given, is not to be had.
void leave_unprovable(std::span<Candidate> candidates, MoveProver& prover, const MigrationContext& context);

/// Names what builds on a moved candidate from outside the directories given, and has no build to compare.
void warn_of_uncompared(std::span<const Candidate> candidates, MoveProver& prover, const MigrationContext& context,
                        Diagnostics& diagnostics);

/// Afterwards, the moves of all that are not left have been built together, in every kustomization that has one. A move
/// gets the options that it needs for that. The result is what compiling their PatchSets changes on top of the moves.
[[nodiscard]] Changes prove_moves(std::span<Candidate> candidates, const LibraryFiles& library, MoveProver& prover,
                                  const MigrationContext& context);

}  // namespace patchset::commands::migrate
