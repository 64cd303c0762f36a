#include "patchset/project/rewrite/protected_files.hpp"

#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>

#include "patchset/base/os/files.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/job/git.hpp"

namespace patchset::rewrite {
namespace {

namespace fs = std::filesystem;

bool is_encrypted(std::string_view text) {
  static const RE2 kCipherText(R"(ENC\[\w+,|\$ANSIBLE_VAULT;|-----BEGIN (?:AGE ENCRYPTED FILE|PGP MESSAGE)-----)",
                               RE2::Latin1);
  return RE2::PartialMatch({text.data(), text.size()}, kCipherText);
}

bool says_it_is_generated(std::string_view text) {
  static const RE2 kGenerated(R"((?m)(?:^|\s)#.*(?:DO NOT EDIT|@generated))", RE2::Latin1);
  return RE2::PartialMatch({text.data(), text.size()}, kGenerated);
}

}  // namespace

std::vector<std::size_t> find_bot_markers(std::string_view text) {
  static const RE2 kMarker(
      R"((?m)(?:^|\s)(#.*(?:\{\s*"\$\w[\w-]*"\s*:|)"
      R"((?i:\$imagepolicy|\brenovate\s*:|x-release-please|\bkpt-set\s*:|\bupdatecli\b|\bdependabot\b))))",
      RE2::Latin1);
  std::vector<std::size_t> offsets;
  re2::StringPiece rest(text.data(), text.size());
  for (re2::StringPiece comment; RE2::FindAndConsume(&rest, kMarker, &comment);)
    offsets.push_back(static_cast<std::size_t>(comment.data() - text.data()));
  return offsets;
}

ProtectedFiles::ProtectedFiles(const Checkouts& checkouts, kustomize::Store& store)
    : checkouts_(checkouts), store_(store), umask_(umask(0)) {
  umask(umask_);
}

void ProtectedFiles::look_up(const std::set<std::string>& paths) {
  std::map<std::string, std::string> by_checkout;
  for (const std::string& path : paths) {
    if (said_by_git_.emplace(path, "").second) by_checkout[os::checkout_around(path)] += path + '\0';
  }
  // git has nothing to say outside a checkout, or where `.git` is a directory but no repository.
  std::erase_if(by_checkout, [](const auto& each) {
    return each.first.empty() || (fs::is_directory(each.first + "/.git") && !job::identify(each.first + "/.git/HEAD"));
  });
  for (const auto& [checkout, list] : by_checkout) {
    const job::CheckoutGit git(kustomize::display_path(checkout), "say which files this checkout keeps private");
    const std::vector<std::string> filters = git.ask({"check-attr", "-z", "--stdin", "filter"}, list);
    for (std::size_t i = 0; i + 2 < filters.size(); i += 3) {
      const std::string& filter = filters[i + 2];
      if (filter != "unspecified" && filter != "unset")
        said_by_git_[filters[i]] = "goes through git's filter " + filter;
    }
    for (const std::string& path : git.ask({"check-ignore", "--no-index", "-z", "--stdin"}, list))
      said_by_git_[path] = "is ignored by git";
  }
}

/// A file is private if it has fewer readers than a new file would, or than its directory has. The same goes for each
/// directory between it and the top of its checkout.
bool ProtectedFiles::is_private(const std::string& path) const {
  const auto readers_of = [](const fs::path& each) {
    struct stat status = {};
    return stat(each.c_str(), &status) == 0 ? std::optional(status.st_mode) : std::nullopt;
  };
  const auto is_below_a_top = [&](const fs::path& each) {
    return std::ranges::any_of(checkouts_.tops(), [&](const std::string& top) {
      return job::path_below(top, each.parent_path()).has_value();
    });
  };
  for (fs::path each = path; each != each.root_path() && is_below_a_top(each); each = each.parent_path()) {
    const mode_t usual = (~umask_ | readers_of(each.parent_path()).value_or(0)) & mode_t{S_IRGRP | S_IROTH};
    if ((usual & ~readers_of(each).value_or(usual)) != 0) return true;
  }
  return false;
}

std::string ProtectedFiles::reason_not_to_copy(const std::string& path) {
  look_up({path});
  if (const std::string& reason = said_by_git_.at(path); !reason.empty()) return reason;
  if (is_private(path)) return "is private";
  return job::identify(path) && is_encrypted(store_.file(path).stream.source->text()) ? "is encrypted" : "";
}

std::string ProtectedFiles::reason_to_keep(const std::string& path) {
  if (std::string reason = reason_not_to_copy(path); !reason.empty()) return reason;
  std::error_code missing;
  const std::uintmax_t links = fs::hard_link_count(path, missing);
  if (missing) return "";
  if (links > 1) return "has another name, as a hard link";
  const std::string_view text = store_.file(path).stream.source->text();
  return says_it_is_generated(text) || !find_bot_markers(text).empty() ? "has a comment that a bot acts on" : "";
}

}  // namespace patchset::rewrite
