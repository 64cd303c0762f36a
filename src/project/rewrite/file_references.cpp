#include "patchset/project/rewrite/file_references.hpp"

#include <fnmatch.h>
#include <re2/re2.h>

#include <algorithm>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::rewrite {
namespace {

namespace fs = std::filesystem;
using PathNames = std::span<const std::string>;

constexpr std::size_t kLargestScript = 1U << 20U;

bool is_glob(std::string_view name) { return name.find_first_of("*?[") != std::string_view::npos; }

/// Only the last of the globs may be `**`, which stands for one name or more.
bool ends_like(PathNames globs, PathNames path) {
  if (globs.size() > path.size()) return false;
  if (globs.back() == "**" && ends_like(globs, path.first(path.size() - 1))) return true;
  return std::ranges::equal(globs, path.last(globs.size()), [](const std::string& glob, const std::string& name) {
    return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  });
}

fs::path resolved(const fs::path& path) {
  std::error_code unreadable;
  return (fs::weakly_canonical(path.lexically_normal(), unreadable) / "").parent_path();
}

/// What comes before the first name, such as `../`, `/` or `apps/**/`, is known only when a script runs.
fs::path known_end(const fs::path& word) {
  fs::path end;
  for (const fs::path& name : word.relative_path()) {
    if (name == ".." || name == "**") {
      end.clear();
    } else if (!name.empty() && name != ".") {
      end /= name;
    }
  }
  return end;
}

/// A linter's `*.yaml` singles out no file.
bool names_something(const fs::path& pattern) {
  return (pattern.parent_path() / pattern.stem()).string().find_first_not_of("*?/.") != std::string::npos;
}

/// Drops comments, joins continued lines, and turns variables and regular expressions into globs.
std::string with_plain_words(std::string text) {
  static const RE2 kComment(R"((?m)(?:^|[ \t])#.*|\\\r?\n)", RE2::Latin1);
  static const RE2 kAnyName(R"(\$?\{\{[^{}\n]*\}\}|\$?\{\w+\}|\$\(\w+\)|\$\w+|\.[*+])", RE2::Latin1);
  static const RE2 kEscapedSuffix(R"(\\+\.ya\?ml)", RE2::Latin1);
  static const RE2 kEscapedDot(R"(\\+\.)", RE2::Latin1);
  RE2::GlobalReplace(&text, kComment, " ");
  RE2::GlobalReplace(&text, kAnyName, "*");
  RE2::GlobalReplace(&text, kEscapedSuffix, ".yaml");
  RE2::GlobalReplace(&text, kEscapedDot, ".");
  return text;
}

/// Tells whether a script, or one command of it, may change a file, or works on a kustomization's `patches`.
bool may_edit(const std::string& script) {
  static const RE2 kEdit(
      R"(\b(?:g?sed|yq|perl|ruby|g?awk)\b.*\s(?:-[a-z]*i|--in-?place)|\b(?:tee|sponge|mv|cp|dasel)\s|)"
      R"(>\s*\S*[kK]ustomization|>\s*["']?\*["']?(?:\s|$)|(?i:write|dump)\w*\(|[."']patches\b[^/])",
      RE2::Latin1);
  return RE2::PartialMatch(script, kEdit);
}

/// Tells whether a command hands a name on, to a variable, a loop or a function, or searches for it.
bool hands_name_on(const std::string& command) {
  static const RE2 kHandsOn(R"(\w ?=|\w\(|^\s*[A-Z_]+:|\b(?:for|read|find)\s)", RE2::Latin1);
  return RE2::PartialMatch(command, kHandsOn);
}

std::set<std::string> all_matches(const std::string& text, const RE2& pattern) {
  std::set<std::string> matches;
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) matches.insert(match);
  return matches;
}

}  // namespace

FileReferences::FileReferences(const Checkouts& checkouts, kustomize::Store& store, Diagnostics& diagnostics)
    : store_(store) {
  static const std::set<fs::path> kProse = {".md", ".mdx", ".rst", ".adoc", ".html"};
  for (const auto& [path, directory] : checkouts.graph().readable()) read_kustomization(*directory);
  const auto warn = [&](const fs::path& path, const std::error_code& /*fault*/) {
    diagnostics.warn(Code::CannotRead, {.file = kustomize::display_path(path)},
                     "this cannot be read, so it was not searched",
                     "check that it has no Flux Kustomization, and no script that names a file that changes");
  };
  for (const std::string& top : checkouts.tops()) {
    const auto visit = [&](const os::DirectoryEntry& entry) {
      if (std::error_code broken; entry.is_symlink) {
        note(entry.path, fs::canonical(entry.path, broken));
      } else if (entry.is_regular() && !kProse.contains(entry.path.extension()) &&
                 entry.path.filename() != "CODEOWNERS") {
        if (!Diagnostics().attempt([&] { read_file(entry.path, top); })) warn(entry.path, {});
      }
      return true;
    };
    os::walk(top, visit, warn);
  }
}

void FileReferences::note(const std::string& reader, const fs::path& pattern, Kind kind) {
  Reference reference{reader, {}, kind};
  std::string key;
  for (const fs::path& name : pattern) {
    reference.names.push_back(name);
    if (!is_glob(name.string())) key = name;
    if (name == "**") break;
  }
  if (!reference.names.empty()) references_.emplace(key, std::move(reference));
}

void FileReferences::read_kustomization(const kustomize::Directory& directory) {
  using Role = kustomize::BuildInput::Role;
  const std::string& file = directory.file->path;
  understood_.insert(file);
  const auto note_inputs = [&](std::span<const kustomize::BuildInput> inputs, Kind of_entries) {
    for (const kustomize::BuildInput& input : inputs) {
      if (input.is_remote() || input.role == Role::Kustomization) continue;
      const fs::path path = resolved(input.path);
      const bool is_entry = input.role == Role::Patch || input.role == Role::Plugin;
      note(file, input.role == Role::Chart ? path / "**" : path, is_entry ? of_entries : Kind::File);
    }
  };
  note_inputs(kustomize::inputs_of(directory), Kind::Entry);

  // A tree that cannot be read has no build, which the proof reports.
  kustomize::Tree own;
  if (!directory.lists.plugins.empty() || !directory.inline_plugins.empty())
    Diagnostics().attempt([&] { own.plugins = kustomize::read_tree(directory.path, store_).plugins; });
  std::erase_if(own.plugins, [&](const kustomize::Plugin& plugin) { return plugin.lister != &directory; });
  note_inputs(kustomize::inputs_of(own), Kind::File);
  for (const kustomize::Plugin& plugin : own.plugins) read_config(plugin.file->path, plugin.config, directory.path);
}

/// Notes the local files that a PatchSet or a Library reads.
void FileReferences::read_config(const std::string& file, const yaml::Node& config, const fs::path& root) {
  if (krm::Identity::of(config).group() != krm::kOwnGroup) return;
  if (krm::is_patch_set(config)) patch_sets_.push_back({config, root});
  for (const std::string_view field : {"patches", "fragments", "schemas"}) {
    for (const yaml::Node& entry : config[field].items()) {
      if (entry["path"].text().empty()) continue;
      fs::path start = root;
      for (const yaml::Node& repository : config["repositories"].items()) {
        if (repository["name"].text() == entry["repository"].text()) start /= repository["directory"].text();
      }
      const fs::path path = resolved(start / entry["path"].text());
      std::error_code missing;
      const bool is_one_patch = field == "patches" && !entry["repository"].exists() &&
                                !krm::is_kustomization_name(file) && fs::is_regular_file(path, missing);
      note(file, fs::is_directory(path, missing) ? path / "*" : path, is_one_patch ? Kind::Entry : Kind::File);
    }
  }
}

void FileReferences::note_word(const fs::path& file, const std::string& word, bool is_script, Kind kind) {
  const fs::path end = known_end(word);
  const bool is_file = source::is_manifest_name(word) || end.extension() == ".patch" || krm::is_kustomization_name(end);
  if (!is_file) {
    const bool is_path = is_script && word.find('/') != std::string::npos && names_something(end / "*");
    if (is_path) note(file, end.filename() == "*" ? end : end / "*", Kind::Directory);
    return;
  }
  if (!is_glob(word)) note(file, resolved(file.parent_path() / word), kind);
  const bool is_relative_to_file = !is_script && word.starts_with('.');
  if (names_something(end) && !is_relative_to_file) note(file, end, kind);
}

/// A word stands for every file whose path ends like it, unless the directory that the script is in has that file.
void FileReferences::read_script(const fs::path& file, const std::string& top, std::string text) {
  static const RE2 kCommand(R"(((?: '[^']*'|"[^"\n]*"|[^;&\n])+))", RE2::Latin1);
  static const RE2 kWord(R"(([\w\x80-\xff./@+*][\w\x80-\xff./@+*?-]*))", RE2::Latin1);
  static const RE2 kWithSpaces(R"(["']([^"'\n ]+ [^"'\n]*\.(?:ya?ml|json|patch))["'])", RE2::Latin1);
  static const RE2 kEnters(R"(\b(?:cd |pushd |chdir\(|working-directory:) *["']?([\w\x80-\xff./@+*-]+))", RE2::Latin1);
  static const RE2 kHasFileName(R"(\.(?:ya?ml|json|patch)|/Kustomization)", RE2::Latin1);
  static const RE2 kHasPath("[./]", RE2::Latin1);
  const bool is_manifest = source::is_manifest_name(file.string()) && text.find("apiVersion") != std::string::npos;
  text = with_plain_words(std::move(text));
  const bool edits_somewhere = may_edit(text);
  std::string entered;
  re2::StringPiece rest(text);
  for (std::string command; RE2::FindAndConsume(&rest, kCommand, &command);) {
    RE2::PartialMatch(command, kEnters, &entered);
    if (!RE2::PartialMatch(command, is_manifest && entered.empty() ? kHasFileName : kHasPath)) continue;
    const bool is_handed_on = hands_name_on(command);
    const Kind kind = edits_somewhere && (is_handed_on || may_edit(command)) ? Kind::File : Kind::Mention;
    std::set<std::string> words = all_matches(command, kWord);
    words.merge(all_matches(command, kWithSpaces));
    for (const std::string& word : words) {
      if (word.find_first_of("./") == std::string::npos) continue;
      if (is_glob(word) && !entered.empty() && !known_end(word).has_parent_path())
        note_word(file, fs::path(entered) / word, !is_manifest, kind);
      bool is_at_hand = false;
      for (const fs::path& start : {file.parent_path(), fs::path(top)}) {
        std::error_code missing;
        if (is_handed_on || !fs::is_regular_file(start / entered / word, missing)) continue;
        note(file, resolved(start / entered / word), kind);
        is_at_hand = true;
      }
      if (!is_at_hand) note_word(file, word, !is_manifest || !entered.empty(), kind);
    }
  }
}

/// Throws Error if the file cannot be read.
void FileReferences::read_file(const fs::path& file, const std::string& top) {
  // The Flux Operator makes Kustomizations from its own kinds.
  static const RE2 kFlux(
      R"((?m)^[^#\n]*\bapiVersion["']?\s*:\s*["']?(?:kustomize\.toolkit\.fluxcd|fluxcd\.controlplane)\.io/)",
      RE2::Latin1);
  std::error_code gone;
  if (!source::is_manifest_name(file.string()) && fs::file_size(file, gone) > kLargestScript) return;
  std::string text = os::read_file(file, kMaxInputBytes);
  if (text.find('\0') != std::string::npos) return;
  if (text.find("fluxcd") != std::string::npos && RE2::PartialMatch(text, kFlux)) flux_files_.emplace(top, file);
  if (understood_.contains(file)) return;

  // A PatchSet that is no YAML, such as a template of one, is read as a script is.
  std::vector<yaml::Node> roots;
  if (source::is_manifest_name(file.string()) && text.find(krm::kOwnGroup) != std::string::npos)
    Diagnostics().attempt([&] { roots = roots_of(store_.file(file).stream); });
  for (const yaml::Node& root : roots) read_config(file, root, file.parent_path());
  if (roots.empty() || !std::ranges::all_of(roots, krm::is_patch_set)) read_script(file, top, std::move(text));
}

std::string FileReferences::other_reader(const std::string& path, const std::set<std::string>& leavers,
                                         const std::set<std::string>& ignored) const {
  const fs::path file = path;
  const std::vector<std::string> names(file.begin(), file.end());
  std::set<std::string> keys(names.begin(), names.end());
  keys.emplace();
  const bool is_beside_kustomization = !kustomize::kustomization_file_in(file.parent_path()).empty();
  std::set<std::string> readers;
  for (const std::string& key : keys) {
    for (auto [each, end] = references_.equal_range(key); each != end; ++each) {
      const auto& [reader, globs, kind] = each->second;
      if ((kind == Kind::Entry && leavers.contains(reader)) ||
          (kind == Kind::Mention && krm::is_kustomization_name(file)) ||
          (kind == Kind::Directory && is_beside_kustomization))
        continue;
      if (reader != path && !ignored.contains(reader) && ends_like(globs, names)) readers.insert(reader);
    }
  }
  return readers.empty() ? "" : *readers.begin();
}

std::string FileReferences::flux_file_around(const std::string& path) const {
  for (const auto& [top, file] : flux_files_) {
    if (job::path_below(top, path)) return file;
  }
  return "";
}

}  // namespace patchset::rewrite
