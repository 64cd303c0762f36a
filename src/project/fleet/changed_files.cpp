#include "patchset/project/fleet/changed_files.hpp"

#include <fmt/core.h>

#include <map>
#include <sstream>
#include <string_view>
#include <system_error>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/os/temporary.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/store.hpp"

namespace patchset::fleet {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAbsentMode = "000000";
constexpr std::string_view kSymlinkMode = "120000";
constexpr std::string_view kSubmoduleMode = "160000";

/// This is what the commit has at one path.
struct OldEntry {
  std::string mode{kAbsentMode};
  std::string id{};
};

using OldEntries = std::map<std::string, OldEntry>;

/// Gives the paths that may differ, which git tells by its index without reading a file.
OldEntries candidates_for_change(const job::CheckoutGit& git, const std::string& commit) {
  OldEntries entries;
  const std::vector<std::string> fields =
      git.ask({"diff-index", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty", commit, "--"});
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    OldEntry& entry = entries[fields[i + 1]];
    std::string new_mode;
    std::istringstream(fields[i].substr(1)) >> entry.mode >> new_mode >> entry.id;
  }
  for (const std::string& path : git.ask({"ls-files", "-z", "-o", "--exclude-standard"}))
    entries.try_emplace((fs::path(path) / "").parent_path());
  return entries;
}

std::string quoted_for_git(std::string_view path) {
  std::string quoted = "\"";
  for (const char each : path) quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(each));
  return quoted + "\"\n";
}

/// Drops each file that was only touched, or was changed and then changed back.
void drop_unchanged(const job::CheckoutGit& git, const fs::path& top, OldEntries& entries) {
  std::vector<std::string> files;
  std::string list;
  std::erase_if(entries, [&](const auto& each) {
    const auto& [path, old] = each;
    std::error_code missing;
    if (fs::canonical((top / path).parent_path(), missing) != (top / path).parent_path()) return false;
    const fs::file_status now = fs::symlink_status(top / path, missing);
    if (fs::is_symlink(now) && old.mode == kSymlinkMode)
      return git.ask({"cat-file", "blob", old.id}) == std::vector{fs::read_symlink(top / path, missing).string()};
    if (fs::is_regular_file(now) && old.mode.starts_with("100")) list += quoted_for_git(files.emplace_back(path));
    return false;
  });
  if (files.empty()) return;
  const std::vector<std::string> ids = git.ask({"hash-object", "--stdin-paths"}, list, '\n');
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] == entries.at(files.at(i)).id) entries.erase(files[i]);
  }
}

}  // namespace

ChangedFiles::ChangedFiles(const std::string& top, const std::string& ref)
    : top_(top), git_(top, fmt::format("compare this checkout with {}", ref)) {
  const Location place{.file = kustomize::display_path(top)};
  if (os::checkout_around(top) != top) {
    throw Error(Code::Usage, place, fmt::format("this is in no git checkout, so it has no commit {}", ref),
                "name a directory in a checkout");
  }
  const std::vector<std::string> ids =
      git_.ask({"rev-parse", "--quiet", "--verify", "--end-of-options", ref + "^{commit}"}, {}, '\n');
  if (ids.size() != 1 || ids.front().starts_with('^')) {
    throw Error(Code::Usage, place, fmt::format("this checkout has no commit {}", ref),
                "check the name, or fetch it; a shallow clone, as CI makes, lacks earlier commits and other branches");
  }
  commit_ = ids.front();
  git_.skip_filters();
  OldEntries entries = candidates_for_change(git_, commit_);
  drop_unchanged(git_, top, entries);
  for (const auto& [path, old] : entries) {
    paths_.insert(fs::path(top) / path);
    if (old.mode != kAbsentMode) old_files_.push_back(path);
  }
  if (job::identify(fs::path(top) / ".gitmodules")) compare_submodules();
}

/// A submodule that is checked out is compared file by file with the commit that it had.
void ChangedFiles::compare_submodules() {
  for (const std::string& line : git_.ask({"ls-tree", "-r", "-d", "-z", commit_})) {
    if (!line.starts_with(kSubmoduleMode)) continue;
    const std::size_t tab = line.find('\t');
    const std::string name = line.substr(tab + 1);
    const fs::path path = fs::path(top_) / name;
    if (std::error_code missing; fs::canonical(path, missing) != path || os::checkout_around(path) != path) continue;
    const std::size_t id = line.rfind(' ', tab) + 1;
    const ChangedFiles& inner = submodules_.emplace_back(path, line.substr(id, tab - id));
    paths_.erase(path);
    std::erase(old_files_, name);
    paths_.insert(inner.paths_.begin(), inner.paths_.end());
  }
}

void ChangedFiles::write_old_files(const fs::path& copy) const {
  for (const ChangedFiles& each : submodules_)
    each.write_old_files(copy / fs::path(each.top_).lexically_relative(top_));
  if (old_files_.empty()) return;
  const os::TemporaryDirectory scratch;
  job::CheckoutGit git = git_;
  git.use_index(scratch.path() / "index");
  git.run({"read-tree", commit_});
  std::string list;
  for (const std::string& path : old_files_) list += path + '\0';
  git.run({"checkout-index", "--force", "-z", "--stdin", "--prefix=" + (copy / "").string()}, list);
}

}  // namespace patchset::fleet
