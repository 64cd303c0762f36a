// Plans a library for the patches that several files repeat, and plans anew as entries turn out to have to stay.
#pragma once

#include "grouping.hpp"
#include "proof.hpp"
#include "target_library.hpp"

namespace patchset::commands::migrate {

class Sharing {
 public:
  /// Throws Error if the library cannot be added to.
  Sharing(const std::list<PatchListFile>& list_files, const MigrationContext& context, source::Sources& sources);

  /// Gives a move for each file that is to use a fragment. Throws Error.
  [[nodiscard]] std::vector<Move> plan();
  /// From now on there are only the fragments and users that the file has kept of the last plan. Throws Error.
  void follow(const kustomize::File& plan_file);

  /// These keep entries out of every later plan.
  void keep(const PatchListFile& list_file);
  void keep(const Entry& entry, const std::string& reason);

  // These describe the last plan.
  [[nodiscard]] const std::vector<Draft>& drafts() const { return drafts_; }
  [[nodiscard]] LibraryFiles library_files() const;
  /// Says which repeated patches are not lifted and why, and whose review the others lose.
  void explain(Diagnostics& diagnostics) const;

 private:
  template <typename Test>
  void keep_if(Test test);
  [[nodiscard]] std::vector<Move> moves();
  [[nodiscard]] bool keep_files_that_must_stay(std::span<const Move> moves);

  const MigrationContext& context_;
  TargetLibrary library_;
  std::vector<Occurrences> lists_;
  std::map<const PatchListFile*, std::ptrdiff_t> lines_to_link_;
  std::vector<Draft> drafts_;
  bool follows_plan_file_ = false;
  Obstacles obstacles_;
  Diagnostics notes_;
};

}  // namespace patchset::commands::migrate
