// Turns an entry's source, of whatever kind, into parsed documents.
#pragma once

#include <vector>

#include "patchset/engine/fetcher.hpp"
#include "patchset/engine/file_set.hpp"

namespace patchset::engine {

/// The documents of one file. The rules on multiple documents hold for each file by itself.
using Documents = std::vector<yaml::Document>;

class Reader {
 public:
  Reader(const config::PatchSet& patch_set, krm::Input& input, const Settings& settings, yaml::Arena& arena,
         Outcome& outcome, Diagnostics& diagnostics);

  /// In the order in which they apply. What cannot be read or parsed is reported and left out.
  [[nodiscard]] std::vector<Documents> read(const config::Entry& entry);

 private:
  void read_path(const config::Source& source, std::vector<Documents>& files);
  void read_config_map(const yaml::Node& wanted, std::vector<Documents>& files);
  void read_inline(const config::Entry& entry, std::vector<Documents>& files);
  void parse_into(const SourceText& text, std::vector<Documents>& files);
  [[nodiscard]] krm::Resource& find_config_map(const yaml::Node& wanted);

  std::vector<krm::Resource>& resources_;
  yaml::Arena& arena_;
  Outcome& outcome_;
  Diagnostics& diagnostics_;
  FileSet file_set_;
  Fetcher fetcher_;
};

}  // namespace patchset::engine
