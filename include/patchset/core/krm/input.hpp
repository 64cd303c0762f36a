// Holds the documents that a run reads, and the streams, Lists or ResourceList that frame them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "patchset/core/krm/resource.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "patchset/core/yaml/render.hpp"

namespace patchset::krm {

struct InputFile {
  yaml::Stream stream;
  std::string path{};     ///< This is the real absolute path, or empty for standard input.
  std::size_t first = 0;  ///< Its items are `count` from here.
  std::size_t count = 0;
};

/// Holds a file's documents after a run.
struct Documents {
  std::vector<yaml::Node> roots{};  ///< There is one for each that it had, which is Absent if that was deleted.
  std::vector<yaml::AddedDocument> added{};

  [[nodiscard]] yaml::Rendered rendered(const InputFile& file) const { return {file.stream, roots, false, added}; }
};

/// Owns its text and trees. No run changes it, so several may read it at once.
class Input {
 public:
  /// Parses a file, or standard input when `real_path` is empty; only that can be a ResourceList. `name` is what
  /// messages call it. Throws Error, and then adds nothing.
  SourceText& add(std::string name, std::string bytes, std::string real_path);

  [[nodiscard]] const std::vector<InputFile>& files() const { return files_; }

  /// Gives every map that stands for one object, with Lists unpacked. An item of a `SecretList` or the like has the
  /// kind and version that kubectl takes from the list.
  [[nodiscard]] std::span<const yaml::Node> items() const { return items_; }

  /// This is Absent unless the input is a ResourceList.
  [[nodiscard]] const yaml::Node& resource_list() const { return resource_list_; }

  /// Whether the input is a ResourceList from `kustomize fn run` or kpt, whose items say which files they were read
  /// from.
  [[nodiscard]] bool has_sent_files() const { return has_sent_files_; }

  /// Gives the file's documents with each item as `resources`, which start with one for each of `items`, have it, and
  /// with its followers behind it. The resources at the positions in `last` come at the end.
  [[nodiscard]] Documents documents_with(std::span<const Resource> resources, const InputFile& file,
                                         std::span<const std::size_t> last, yaml::Arena& arena) const;

 private:
  void collect(const yaml::Node& node, const yaml::Node& list, std::vector<yaml::Node>& items);

  yaml::Arena arena_;
  std::vector<InputFile> files_;
  std::vector<yaml::Node> items_;
  yaml::Node resource_list_;
  bool has_sent_files_ = false;
};

}  // namespace patchset::krm
