// Finds what else names a file, before that file is rewritten or taken away.
#pragma once

#include "patchset/project/rewrite/checkouts.hpp"

namespace patchset::rewrite {

/// This is a PatchSet somewhere in the checkouts.
struct FoundPatchSet {
  yaml::Node config{};
  std::string root{};  ///< Its paths start in this directory.
};

/// Searches the checkouts once: kustomizations and PatchSets by what they list, and other files, such as scripts, by
/// the paths in their text. All paths are real ones.
class FileReferences {
 public:
  /// What cannot be searched gets a warning.
  FileReferences(const Checkouts& checkouts, kustomize::Store& store, Diagnostics& diagnostics);

  /// Gives a file that names the one at `path`, by its name, its directory, a glob or a symlink, or an empty string.
  /// The entries of the `leavers` do not count. A kustomization keeps its path, so only a script that edits it counts.
  /// Nothing counts that the `ignored` files say.
  [[nodiscard]] std::string other_reader(const std::string& path, const std::set<std::string>& leavers = {},
                                         const std::set<std::string>& ignored = {}) const;
  /// Gives a file with a Flux Kustomization in the checkout that holds `path`. It is empty if there is none.
  [[nodiscard]] std::string flux_file_around(const std::string& path) const;
  [[nodiscard]] const std::vector<FoundPatchSet>& patch_sets() const { return patch_sets_; }

 private:
  enum class Kind : std::uint8_t {
    Entry,      ///< The file is listed as a patch or a plugin's config, which the rewrite takes care of.
    File,       ///< The file is read in another way, or a script may edit it.
    Mention,    ///< A text names the file, and does not edit it.
    Directory,  ///< A script names the file's directory, which reads the file unless a kustomization is there.
  };
  struct Reference {
    std::string reader;
    std::vector<std::string> names;  ///< These globs match the end of a path, or all of it if the first is `/`.
    Kind kind = Kind::File;
  };

  void note(const std::string& reader, const std::filesystem::path& pattern, Kind kind = Kind::File);
  void read_kustomization(const kustomize::Directory& directory);
  void read_config(const std::string& file, const yaml::Node& config, const std::filesystem::path& root);
  void read_file(const std::filesystem::path& file, const std::string& top);
  void read_script(const std::filesystem::path& file, const std::string& top, std::string text);
  void note_word(const std::filesystem::path& file, const std::string& word, bool is_script, Kind kind);

  kustomize::Store& store_;
  std::set<std::string> understood_;  ///< These files were read as kustomizations.
  /// Each reference is filed under the last of its names that is no glob, or else under the empty name.
  std::multimap<std::string, Reference> references_;
  std::map<std::string, std::string> flux_files_;  ///< There is at most one for the top of each checkout.
  std::vector<FoundPatchSet> patch_sets_;
};

}  // namespace patchset::rewrite
