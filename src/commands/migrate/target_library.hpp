// Knows the library that `--share` adds to, which need not exist yet.
#pragma once

#include "move.hpp"
#include "patchset/engine/plan/plan.hpp"

namespace patchset::commands::migrate {

class TargetLibrary {
 public:
  /// The directory need not exist. Throws Error if it is a file, or has a Library that is at fault.
  TargetLibrary(const std::string& path, const MigrationContext& context, source::Sources& sources);

  [[nodiscard]] const LibraryLink& link() const { return link_; }
  [[nodiscard]] std::vector<const engine::Fragment*> fragments() const;
  /// Gives the names of its fragments, of those that its users load beside it, and of files that are in the way.
  [[nodiscard]] std::set<std::string> taken_names() const;
  /// Gives the real paths of all that a consumer reads from it.
  [[nodiscard]] std::vector<std::string> files() const;
  /// Gives the real path of the file that has a fragment, or is to have it.
  [[nodiscard]] std::string file_of(const std::string& fragment) const;

  /// Gives the changes that add these fragments, whose texts go by name. A new Library is laid out like `model`.
  [[nodiscard]] Changes with(const std::map<std::string, std::string>& fragments,
                             const PatchListFile* model = nullptr) const;
  /// Gives the number of lines that its Library grows by with the first new fragment.
  [[nodiscard]] std::ptrdiff_t lines_to_start() const;

 private:
  void choose_directory();
  void note_fragments_beside(const FoundPatchSet& user, const Settings& settings, source::Sources& sources);

  LibraryLink link_;
  const kustomize::File* index_ = nullptr;
  std::shared_ptr<const engine::Plan> plan_;
  std::filesystem::path directory_;  ///< New fragments go here, below the library's top.
  bool is_listed_ = false;
  std::set<std::string> names_of_users_;
};

}  // namespace patchset::commands::migrate
