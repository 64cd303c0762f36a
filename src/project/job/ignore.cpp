#include "patchset/project/job/ignore.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "patchset/base/diag/source_text.hpp"

namespace patchset::job {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr std::string_view kIgnoreFile = ".krmignore";

Names names_in(const fs::path& path) {
  Names names;
  for (const fs::path& name : path) {
    if (!name.empty() && name != ".") names.push_back(name);
  }
  return names;
}

/// After a mismatch, the latest `**` takes one more name.
bool names_match(const Names& globs, std::span<const std::string> names) {
  std::size_t glob = 0;
  std::optional<std::size_t> after_stars;
  for (std::size_t name = 0, taken_by_stars = 0; name < names.size();) {
    if (glob < globs.size() && globs[glob] == "**") {
      after_stars = ++glob;
      taken_by_stars = name;
    } else if (glob < globs.size() && fnmatch(globs[glob].c_str(), names[name].c_str(), 0) == 0) {
      ++glob;
      ++name;
    } else if (after_stars) {
      glob = *after_stars;
      name = ++taken_by_stars;
    } else {
      return false;
    }
  }
  return std::ranges::all_of(std::span(globs).subspan(glob), [](const std::string& rest) { return rest == "**"; });
}

/// A rule is one line of a `.gitignore`, or of a `.krmignore`, which has the same syntax.
struct IgnoreRule {
  Names globs{};
  std::size_t depth = 0;  ///< This is the depth of the directory that holds the file.
  bool negated = false;
  bool directories_only = false;
};

std::optional<IgnoreRule> parse_ignore_rule(std::string_view line, std::size_t depth) {
  if (line.starts_with(kBom)) line.remove_prefix(kBom.size());
  while (line.ends_with('\r') || (line.ends_with(' ') && !line.ends_with("\\ "))) line.remove_suffix(1);
  if (line.empty() || line.starts_with('#')) return std::nullopt;

  IgnoreRule rule{.depth = depth, .negated = line.starts_with('!'), .directories_only = line.ends_with('/')};
  if (rule.negated) line.remove_prefix(1);
  if (rule.directories_only) line.remove_suffix(1);
  rule.globs = names_in(fs::path(line).relative_path());
  if (rule.globs.empty()) return std::nullopt;
  // `a/**` is what lies in the directory, and not the directory itself.
  if (rule.globs.back() == "**") rule.globs.emplace_back("*");
  if (line.find('/') == std::string_view::npos) rule.globs.insert(rule.globs.begin(), "**");
  return rule;
}

void add_ignore_rules(const fs::path& path, std::size_t depth, std::vector<IgnoreRule>& rules) {
  std::ifstream file;
  // A checkout may link the name to a pipe or a device, which would never end.
  if (std::error_code missing; fs::is_regular_file(path, missing)) file.open(path);
  for (std::string line; std::getline(file, line);) {
    if (std::optional<IgnoreRule> rule = parse_ignore_rule(line, depth)) rules.push_back(std::move(*rule));
  }
}

/// Of the rules that match a file or directory the last decides, and nothing in an ignored directory comes back.
/// Only the ignore files at or below `top` count, after `rules`. A path that does not exist may be a directory.
bool is_ignored_by(std::string_view ignore_file, const fs::path& top, const fs::path& absolute,
                   std::vector<IgnoreRule> rules = {}) {
  const Names names = names_in(absolute.relative_path());
  std::error_code missing;
  const fs::file_status status = fs::symlink_status(absolute, missing);
  fs::path directory = top;
  for (std::size_t depth = names_in(top.relative_path()).size(); depth < names.size(); directory /= names[depth++]) {
    add_ignore_rules(directory / ignore_file, depth, rules);
    const bool is_directory = depth + 1 < names.size() || fs::is_directory(status) || !fs::exists(status);
    const auto decisive = std::find_if(rules.rbegin(), rules.rend(), [&](const IgnoreRule& rule) {
      return (is_directory || !rule.directories_only) &&
             names_match(rule.globs, std::span(names).first(depth + 1).subspan(rule.depth));
    });
    if (decisive != rules.rend() && !decisive->negated) return true;
  }
  return false;
}

bool is_chart_template(const fs::path& absolute) {
  std::error_code unreadable;
  for (fs::path directory = absolute; directory.has_relative_path(); directory = directory.parent_path()) {
    if (directory.filename() == "templates" && fs::exists(directory.parent_path() / "Chart.yaml", unreadable))
      return true;
  }
  return false;
}

/// Editors and archivers start their lock files, swap files and forks with a dot, or with `~$`.
bool is_hidden_name(const std::string& name) { return name.starts_with('.') || name.starts_with("~$"); }

}  // namespace

bool is_excluded(std::string_view glob, const fs::path& path) {
  Names globs = names_in(fs::path(glob).lexically_normal());
  if (globs.empty() || fs::path(glob).is_absolute() != path.is_absolute()) return false;
  globs.emplace_back("**");
  return names_match(globs, names_in(path));
}

std::vector<fs::path> ignore_files_for(const fs::path& path) {
  std::vector<fs::path> files;
  fs::path directory;
  for (const fs::path& name : fs::absolute(path).lexically_normal()) files.push_back((directory /= name) / kIgnoreFile);
  return files;
}

bool is_in_gitignore(const fs::path& top, const fs::path& path) {
  std::vector<IgnoreRule> rules;
  add_ignore_rules(top / ".git/info/exclude", names_in(top.relative_path()).size(), rules);
  return is_ignored_by(".gitignore", top, path, std::move(rules));
}

std::string_view reason_to_skip(const fs::path& file, const fs::path& below) {
  const fs::path absolute = fs::absolute(file).lexically_normal();
  if (std::ranges::any_of(names_in(below), is_hidden_name)) return "hidden";
  if (is_chart_template(absolute)) return "a chart's template";
  return is_ignored_by(kIgnoreFile, "/", absolute) ? "in .krmignore" : "";
}

}  // namespace patchset::job
