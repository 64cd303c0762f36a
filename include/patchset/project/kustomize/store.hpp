// Reads kustomizations and the files that they name, each once, and lists their inputs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "patchset/base/os/files.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/yaml/parse.hpp"

namespace patchset::kustomize {

struct File {
  std::string path{};  ///< It is absolute, with symlinks resolved.
  yaml::Arena arena{};
  yaml::Stream stream{};
  bool is_substitute = false;  ///< Its text is not that on disk.
};

/// Says what a Store makes of the files that `patchset compile` has written.
enum class Compiled : std::uint8_t {
  FromSource,  ///< The source runs in the place of its compiled file, and the file of what it created is left out.
  AsWritten,   ///< They are files like any other, so a build is the one that is deployed.
};

/// One kustomization or Component. Its paths are absolute with symlinks resolved, and leave out what is missing.
struct Directory {
  std::string path{};
  const File* file = nullptr;
  const os::FileSystem* file_system = nullptr;
  yaml::Node document{};
  krm::Kustomization lists{};  ///< These are its lists as written.

  std::vector<std::string> bases{};  ///< The directories among its resources, bases and components.
  std::vector<std::string> resource_files{};
  std::vector<std::string> plugin_directories{};
  std::vector<std::string> plugin_files{};
  std::vector<yaml::Stream> inline_plugins{};  ///< One for each of `lists.inline_plugins`.
  std::vector<std::string> remotes{};          ///< The URLs that kustomize would fetch.
  /// The lists above have each source in the place of its compiled file, which is here by that source's path.
  std::map<std::string, std::string> compiled_files{};
  std::vector<std::string> created_files{};  ///< These are left out of `resource_files`.
  yaml::Arena arena{};

  /// Finds a field as kustomize does, whatever the case of its name.
  [[nodiscard]] yaml::Node field(std::string_view name) const { return krm::folded_field(document, name); }
  [[nodiscard]] bool is_component() const { return field("kind").text() == "Component"; }
  [[nodiscard]] bool has_charts() const { return !lists.charts.empty(); }
};

/// A file, directory or URL that kustomize itself reads for a build.
struct BuildInput {
  enum class Role : std::uint8_t {
    Kustomization,  ///< The kustomization's own file.
    Part,           ///< A file or directory under `resources`, `bases` or `components`.
    Plugin,         ///< A file or directory under `generators`, `transformers` or `validators`.
    Patch,
    Schema,
    Material,  ///< What generators, replacements and charts' values are made from.
    Chart,     ///< A chart's directory, which is read whole, or the URL of the repository that it is pulled from.
  };

  Role role = Role::Part;
  std::string written{};
  /// The absolute and tidied path, whose symlinks are not resolved and which need not exist. It is empty for a URL.
  std::string path{};
  const Directory* lister = nullptr;
  /// The text in the parsed file that the path starts with, which for a chart is its home. It may be empty.
  std::string_view start{};
  bool is_replaced = false;  ///< `patchset compile` wrote it, and the build runs its source instead.

  [[nodiscard]] bool is_remote() const { return path.empty(); }
};

/// Gives where kustomize looks for a path that a kustomization, or a built-in plugin of it, names.
[[nodiscard]] std::string path_named_by(const Directory& lister, std::string_view entry);

/// Gives what one kustomization names in its own fields, and the sources of the compiled files among that.
[[nodiscard]] std::vector<BuildInput> inputs_of(const Directory& directory);
/// Gives what the config of a built-in plugin names.
[[nodiscard]] std::vector<BuildInput> inputs_of(const Directory& lister, const yaml::Node& built_in_plugin);

/// A store is thread-safe. All that it hands out lives as long as it does, and does not follow later changes on disk.
class Store {
 public:
  Store() = default;
  explicit Store(const os::FileSystem& file_system, Compiled compiled = Compiled::FromSource)
      : file_system_(&file_system), compiled_(compiled) {}

  [[nodiscard]] const os::FileSystem& file_system() const { return *file_system_; }
  /// Gives the absolute path with its symlinks resolved, or throws Error.
  [[nodiscard]] std::string real_path(const std::string& path) const;
  /// Gives the kustomization file of a build's top, or a file with plugins' configs, these bytes. It must not have been
  /// read yet.
  void substitute(const std::string& path, std::string bytes);

  /// Each of these takes a real path, and throws Error for what cannot be read.
  [[nodiscard]] const SourceText& text(const std::string& path);  ///< The file need not be YAML.
  [[nodiscard]] const File& file(const std::string& path);
  [[nodiscard]] const Directory& directory(const std::string& path);

 private:
  const os::FileSystem* file_system_ = &os::disk();
  Compiled compiled_ = Compiled::FromSource;
  os::OncePerKey<std::unique_ptr<SourceText>> other_texts_;
  os::OncePerKey<std::unique_ptr<File>> files_;
  os::OncePerKey<std::unique_ptr<Directory>> directories_;
};

/// Gives the path of the kustomization file in a directory; empty if it has none.
[[nodiscard]] std::string kustomization_file_in(const std::filesystem::path& directory,
                                                const os::FileSystem& files = os::disk());

/// Gives the real paths of the directories at or below these that have a kustomization, each once and in name order.
/// Neither `.git` nor a symlinked directory is entered. Throws Error for a path that is no directory.
[[nodiscard]] std::vector<std::string> find_kustomizations(std::span<const std::string> directories);

/// Gives what messages call a real path: the way there from the working directory, unless that is the longer one.
[[nodiscard]] std::string display_path(const std::string& path);

/// Whether this entry has the form of a URL. `inputs_of` says whether kustomize would really fetch it.
[[nodiscard]] bool is_remote(std::string_view entry);

}  // namespace patchset::kustomize
