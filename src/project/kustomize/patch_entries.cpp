#include "patchset/project/kustomize/patch_entries.hpp"

#include <filesystem>

namespace patchset::kustomize {

std::vector<std::string_view> patch_fields_of(const yaml::Node& document) {
  std::vector<std::string_view> fields;
  for (const char* name : {"patchesStrategicMerge", "patches", "patchesJson6902"}) {
    const std::string_view field = krm::folded_key(document, name);
    if (!document[field].items().empty()) fields.push_back(field);
  }
  return fields;
}

yaml::Node inline_patch_of(const yaml::Node& entry) {
  if (entry.is_map()) return krm::folded_field(entry, "patch");
  // An element of `patchesStrategicMerge` is a path, or the patch itself.
  return entry.text().find_first_of("\n{") != std::string_view::npos ? entry : yaml::Node();
}

std::string patch_file_of(const Directory& lister, const yaml::Node& entry) {
  namespace fs = std::filesystem;
  const std::string_view path = (entry.is_map() ? krm::folded_field(entry, "path") : entry).text();
  std::error_code missing;
  const fs::path real = fs::canonical((fs::path(lister.path) / path).lexically_normal(), missing);
  return fs::is_regular_file(real, missing) ? real.string() : "";
}

yaml::Stream read_patch(const Directory& lister, const yaml::Node& entry, Store& store, yaml::Arena& arena) {
  if (const std::string path = patch_file_of(lister, entry); !path.empty()) return store.file(path).stream;
  const yaml::Node written = inline_patch_of(entry);
  const std::string_view text = written.text();
  return yaml::parse("a patch", std::string(text.substr(0, text.find_last_not_of(" \t\r\n") + 1)), arena);
}

}  // namespace patchset::kustomize
