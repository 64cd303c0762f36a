#include "patchset/project/rewrite/checkouts.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>

#include "patchset/base/os/files.hpp"
#include "patchset/base/os/process.hpp"
#include "patchset/project/job/files.hpp"

namespace patchset::rewrite {
namespace {

namespace fs = std::filesystem;

/// Runs a command that takes and gives fields with a NUL after each. These commands only read, and the settings by
/// which a checkout could make them start a program are switched off.
std::vector<std::string> ask_git(const std::string& checkout, std::initializer_list<std::string> command,
                                 const std::string& input) {
  constexpr double kMostSeconds = 120;
  std::string output;
  os::Launch launch{.arguments = {"git", "-C", checkout, "--work-tree=.", "-c", "core.fsmonitor=false"},
                    .input = input,
                    .output = [&](std::string_view piece) { output += piece; }};
  launch.arguments.insert(launch.arguments.end(), command);
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS"})
    launch.environment.unset(name);
  launch.environment.set("GIT_NO_LAZY_FETCH", "1");
  launch.environment.set("GIT_ALLOW_PROTOCOL", "");
  const std::optional<os::Exit> exit = os::run(launch, os::Deadline(kMostSeconds));
  // With status 1, `check-ignore` says that nothing is ignored.
  if (!exit || exit->status > 1) {
    throw Error(
        Code::CannotRead, {.file = kustomize::display_path(checkout)},
        fmt::format("git cannot say which files this checkout keeps private: {}",
                    exit ? fmt::format("{}", fmt::join(os::output_lines(exit->errors), " ")) : "it is not installed"),
        "make `git status` work there; nothing was changed");
  }
  std::vector<std::string> fields;
  std::istringstream stream(output);
  for (std::string field; std::getline(stream, field, '\0');) fields.push_back(field);
  return fields;
}

bool is_encrypted(std::string_view text) {
  static const RE2 kCipherText(R"(ENC\[\w+,|\$ANSIBLE_VAULT;|-----BEGIN (?:AGE ENCRYPTED FILE|PGP MESSAGE)-----)",
                               RE2::Latin1);
  return RE2::PartialMatch({text.data(), text.size()}, kCipherText);
}

bool says_it_is_generated(std::string_view text) {
  static const RE2 kGenerated(R"((?m)(?:^|\s)#.*(?:DO NOT EDIT|@generated))", RE2::Latin1);
  return RE2::PartialMatch({text.data(), text.size()}, kGenerated);
}

fs::path top_around(const std::string& directory, kustomize::Store& store) {
  if (fs::path checkout = os::checkout_around(directory); !checkout.empty()) return checkout;
  const kustomize::Graph graph(kustomize::find_kustomizations({&directory, 1}), store);
  fs::path top = directory;
  for (const auto& [path, base] : graph.readable()) {
    fs::path common = top;
    while (!job::path_below(common, path) && common.has_relative_path()) common = common.parent_path();
    if (common.has_relative_path()) top = common;
  }
  return top;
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

bool is_kustomization_name(const fs::path& path) {
  return std::ranges::count(krm::kKustomizationFiles, path.filename().string()) > 0;
}

Checkouts::Checkouts(std::span<const std::string> directories, kustomize::Store& store) {
  for (const std::string& directory : directories) given_.push_back(job::real_path(directory));
  std::set<std::string> paths;
  for (std::string& path : kustomize::find_kustomizations(directories)) paths.insert(std::move(path));
  if (paths.empty())
    throw Error(Code::Usage, {.file = directories.front()}, "there is no kustomization in this directory or below it");
  for (const std::string& directory : given_) tops_.insert(top_around(directory, store));
  const auto add_kustomization = [&](const os::DirectoryEntry& entry) {
    if (!entry.is_directory() && is_kustomization_name(entry.path)) paths.insert(entry.path.parent_path());
    return true;
  };
  for (const std::string& top : tops_) {
    // FileReferences walks the same directories, and warns of those that cannot be listed.
    if (!covers(top)) os::walk(top, add_kustomization, [](const fs::path&, const std::error_code&) {});
    for (fs::path above = top; above != above.root_path();) {
      above = above.parent_path();
      if (!kustomize::kustomization_file_in(above).empty()) paths.insert(above);
    }
  }
  graph_ = kustomize::Graph(std::vector(paths.begin(), paths.end()), store);
}

kustomize::Graph::Directories Checkouts::kustomizations() const {
  kustomize::Graph::Directories found;
  for (const auto& [path, directory] : graph_.readable()) {
    if (covers(path)) found.push_back(directory);
  }
  return found;
}

bool Checkouts::covers(const std::string& path) const {
  return std::ranges::any_of(given_, [&](const std::string& top) { return job::path_below(top, path).has_value(); });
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
    const std::vector<std::string> filters = ask_git(checkout, {"check-attr", "-z", "--stdin", "filter"}, list);
    for (std::size_t i = 0; i + 2 < filters.size(); i += 3) {
      const std::string& filter = filters[i + 2];
      if (filter != "unspecified" && filter != "unset")
        said_by_git_[filters[i]] = "goes through git's filter " + filter;
    }
    for (const std::string& path : ask_git(checkout, {"check-ignore", "--no-index", "-z", "--stdin"}, list))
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
