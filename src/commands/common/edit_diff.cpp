#include "patchset/commands/common/edit_diff.hpp"

#include <filesystem>
#include <map>

#include "patchset/commands/report/unified_diff.hpp"
#include "patchset/project/kustomize/store.hpp"
#include "patchset/project/rewrite/secret_patch.hpp"

namespace patchset::commands {
namespace {

std::string diff_of_edit(const job::FileEdit& edit, const os::Palette& paint) {
  const std::filesystem::path path = edit.file.real_path;
  const std::string name = job::path_below(std::filesystem::current_path(), path).value_or(path.relative_path());
  const SourceText nothing("", "");
  const SourceText& before = edit.read != nullptr ? *edit.read : nothing;
  const SourceText after(name, edit.bytes.value_or(""));
  return file_header(edit.read != nullptr ? name : "", edit.bytes ? name : "", paint) +
         unified_hunks({before.text(), rewrite::secret_ranges(before)}, {after.text(), rewrite::secret_ranges(after)},
                       {}, paint);
}

}  // namespace

std::string relative_name(const std::string& path) {
  const std::filesystem::path here = std::filesystem::current_path();
  return path == here ? "." : job::path_below(here, path).value_or(kustomize::display_path(path)).string();
}

std::string diff_of_edits(std::span<const job::FileEdit> edits, const os::Palette& paint) {
  std::map<std::string, std::string> by_path;
  for (const job::FileEdit& edit : edits) by_path[edit.file.real_path] = diff_of_edit(edit, paint);
  std::string text;
  for (const auto& [path, diff] : by_path) text += diff;
  return text;
}

}  // namespace patchset::commands
