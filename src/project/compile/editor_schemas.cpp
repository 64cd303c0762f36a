#include "editor_schemas.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/project/job/files.hpp"

namespace patchset::compile {
namespace {

/// Gives the schema files that a file names, from its own directory. An empty string stands for a name that leads to
/// no file from there, and so may mean any.
std::set<std::string> editor_schemas_named_in(const std::filesystem::path& file) {
  static const RE2 kName(R"(([\w./-]*patchset\.schema\.json))", RE2::Latin1);
  std::string text;
  Diagnostics().attempt([&] { text = os::read_file(file, kMaxInputBytes); });
  std::set<std::string> named;
  re2::StringPiece rest(text);
  for (std::string word; RE2::FindAndConsume(&rest, kName, &word);) {
    const std::filesystem::path path = (file.parent_path() / word).lexically_normal();
    std::error_code missing;
    named.insert(std::filesystem::canonical(path, missing) == path ? path.string() : "");
  }
  return named;
}

}  // namespace

std::set<std::string> editor_schemas_left_by(const std::set<std::string>& removed,
                                             const rewrite::Checkouts& checkouts) {
  std::set<std::string> schemas;
  for (const std::string& path : removed) schemas.merge(editor_schemas_named_in(path));
  std::erase_if(schemas, [&](const std::string& path) {
    const auto holds_it = [&](const std::string& top) { return job::path_below(top, path).has_value(); };
    return path.empty() || std::ranges::none_of(checkouts.tops(), holds_it);
  });
  const auto visit = [&](const os::DirectoryEntry& entry) {
    if (!schemas.empty() && entry.is_regular() && !removed.contains(entry.path) && !schemas.contains(entry.path)) {
      const std::set<std::string> named = editor_schemas_named_in(entry.path);
      std::erase_if(schemas, [&](const std::string& path) { return named.contains(path) || named.contains(""); });
    }
    return !schemas.empty();
  };
  for (const std::string& top : checkouts.tops())
    os::walk(top, visit, [&](const std::filesystem::path&, const std::error_code&) { schemas.clear(); });
  return schemas;
}

}  // namespace patchset::compile
