// The files that the input's resources came from, where that is known.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/config/patch_set.hpp"
#include "patchset/krm/input.hpp"

namespace patchset::engine {

/// With `-f` these are the real paths without their first slash; under `fn run` and kpt, the items' path annotations.
class FileSet {
 public:
  FileSet(krm::Input& input, const yaml::Node& config);

  /// The resources, in order, of each item file that a path in the config names. Empty outside `fn run` and kpt.
  [[nodiscard]] std::vector<std::vector<std::size_t>> find_items(std::string_view path) const;

  /// The config's directory among the items; empty if it is not one of them.
  [[nodiscard]] const std::string& config_directory() const { return config_directory_; }

  /// Takes the file with this real path, if it is among the input, out of the reach of patches.
  void protect_real_path(std::string_view path);
  /// The same for the config and every file that it, or any other PatchSet, kustomization or Kptfile, names.
  void protect_named_files(const std::string& root);

 private:
  [[nodiscard]] std::vector<std::string> select(std::string_view directory, std::string_view path) const;
  void protect_files_named_by(const yaml::Node& document, std::string_view file);

  std::vector<krm::Resource>& resources_;
  yaml::Node config_;
  bool are_items_ = false;
  std::map<std::string, std::vector<std::size_t>, std::less<>> files_;
  std::vector<std::string> names_;
  std::string config_directory_;
};

}  // namespace patchset::engine
