// The resources of a run, and the streams, Lists or ResourceList that frame them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "patchset/krm/resource.hpp"
#include "patchset/yaml/parse.hpp"

namespace patchset::krm {

struct InputFile {
  yaml::Stream stream;
  std::string path{};     ///< The real absolute path; empty for standard input.
  std::size_t first = 0;  ///< Its resources are `count` from here.
  std::size_t count = 0;
};

class Input {
 public:
  /// Parses a file, or standard input when `path` is empty; only that can be a ResourceList. Throws Error.
  void add(SourceText& source, std::string path, yaml::Arena& arena);

  [[nodiscard]] const std::vector<InputFile>& files() const { return files_; }
  [[nodiscard]] std::vector<Resource>& resources() { return resources_; }
  [[nodiscard]] const std::vector<Resource>& resources() const { return resources_; }
  [[nodiscard]] std::span<const Resource> resources(const InputFile& file) const {
    return std::span(resources_).subspan(file.first, file.count);
  }

  /// Absent unless the input is one.
  [[nodiscard]] const yaml::Node& resource_list() const { return resource_list_; }

  /// The root of each of the file's documents, with its resources as they are now.
  [[nodiscard]] std::vector<yaml::Node> current_roots(const InputFile& file, yaml::Arena& arena) const;

 private:
  void collect(const yaml::Node& node, bool is_root);
  yaml::Node rebuild(const yaml::Node& node, bool is_root, std::size_t& next, yaml::Arena& arena) const;

  std::vector<InputFile> files_;
  std::vector<Resource> resources_;
  yaml::Node resource_list_;
};

}  // namespace patchset::krm
