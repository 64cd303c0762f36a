#include "patchset/project/fleet/earlier_copy.hpp"

#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>
#include <vector>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/project/fleet/deployments.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/store.hpp"

namespace patchset::fleet {

namespace fs = std::filesystem;

EarlierCopy::EarlierCopy(std::span<const ChangedFiles> checkouts, const std::set<std::string>& needed,
                         const os::Progress& progress) {
  for (const ChangedFiles& each : checkouts) {
    tops_.insert(each.top());
    make_directory(each.top());
  }
  for (const ChangedFiles& each : checkouts) copy_unchanged(each, needed, progress);
  for (const std::string& top : tops_) link_surroundings(top);
  // These come last, since git takes care not to write through a symlink that the commit has.
  for (const ChangedFiles& each : checkouts) each.write_old_files(inside(each.top()));
}

void EarlierCopy::make_directory(const fs::path& path) const {
  std::error_code fault;
  fs::create_directories(inside(path), fault);
  os::check_temporary_write(fault, inside(path));
}

void EarlierCopy::copy_unchanged(const ChangedFiles& checkout, const std::set<std::string>& needed,
                                 const os::Progress& progress) {
  const std::set<std::string> ignored = ignored_in(checkout.top());
  std::vector<os::DirectoryEntry> entries = {{fs::path(checkout.top()) / ".git"}};
  const auto visit = [&](const os::DirectoryEntry& entry) {
    const auto is_related = [&](const std::string& path) {
      return job::path_below(entry.path, path) || job::path_below(path, entry.path);
    };
    if (checkout.paths().contains(entry.path) || tops_.contains(entry.path)) return false;
    if (!entry.is_directory() || entry.is_symlink ||
        (ignored.contains(entry.path) && std::ranges::none_of(needed, is_related))) {
      entries.push_back(entry);
      return false;
    }
    if (std::error_code unreadable; fs::is_empty(entry.path, unreadable)) make_directory(entry.path);
    if (job::identify(entry.path / ".git")) entries.push_back({entry.path / ".git"});
    return true;
  };
  os::walk(checkout.top(), visit, [](const fs::path&, const std::error_code&) {});

  std::set<fs::path> parents;
  for (const os::DirectoryEntry& entry : entries) parents.insert(entry.path.parent_path());
  for (const fs::path& parent : parents) make_directory(parent);
  os::work_through(entries.size(), "copying files", progress, [&](std::size_t position) {
    const auto& [path, type, is_symlink] = entries[position];
    std::error_code fault;
    if (is_symlink) {
      fs::copy_symlink(path, inside(path), fault);
    } else if (type == fs::file_type::regular && access(path.c_str(), R_OK) == 0 &&
               fs::file_size(path, fault) <= kMaxInputBytes) {
      fs::copy_file(path, inside(path), fault);
    } else {
      fs::create_symlink(path, inside(path), fault);
    }
    os::check_temporary_write(fault, inside(path));
  });
}

void EarlierCopy::link_surroundings(const fs::path& top) const {
  const auto is_in_checkout = [&](const fs::path& path) {
    return std::ranges::any_of(tops_, [&](const std::string& each) { return job::path_below(each, path).has_value(); });
  };
  for (fs::path above = top; above != above.root_path();) {
    above = above.parent_path();
    if (!is_in_checkout(above)) mirror_.link_contents_of(above);
  }
}

std::string EarlierCopy::in_users_terms(std::string text) const {
  // A message has the way from the working directory if that is the shorter, and kustomize's has the absolute path.
  const fs::path here = fs::current_path();
  const std::string shown = kustomize::display_path(fs::path(inside("/")).parent_path());
  replace_all(text, shown + (here / "").string(), "");
  replace_all(text, shown + "/", "/");
  return outside(std::move(text));
}

Diagnostic EarlierCopy::in_users_terms(Diagnostic message) const {
  for (std::string* text : {&message.where.file, &message.message, &message.hint})
    *text = in_users_terms(std::move(*text));
  if (message.where.document) message.where.document->path = in_users_terms(message.where.document->path);
  return message;
}

}  // namespace patchset::fleet
