#include "patchset/project/inspect/vocabulary.hpp"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <system_error>
#include <vector>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/schema/catalog.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/project/kustomize/store.hpp"

namespace patchset::inspect {
namespace {

bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }
bool is_any_letter(char c) { return is_small_letter(c) || (c >= 'A' && c <= 'Z'); }

/// Takes the letters at the start off the text, and gives them.
std::string_view take_letters(std::string_view& text) {
  const std::string_view letters(text.begin(), std::ranges::find_if_not(text, is_any_letter));
  text.remove_prefix(letters.size());
  return letters;
}

/// Goes by the look of each line, since parsing a whole checkout would cost more than the builds of `--since`.
std::set<std::string_view> words_in_lines(std::string_view text) {
  std::set<std::string_view> words;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const auto skip = [&](const char* signs) {
      line.remove_prefix(std::min(line.find_first_not_of(signs), line.size()));
    };
    skip(" -\"");
    const std::string_view key = take_letters(line);
    skip("\"");
    if (!line.starts_with(':')) continue;
    words.insert(key);
    skip(": \"'");
    for (; key == "path" && line.starts_with('/'); skip("0123456789-")) {
      line.remove_prefix(1);
      words.insert(take_letters(line));
    }
    const std::string_view value = take_letters(line);
    skip("\"', ");
    if (line.empty() && !value.empty() && !is_small_letter(value.front())) words.insert(value);
  }
  return words;
}

void add_field_names(const schema::Type* type, std::set<const schema::Type*>& seen, std::set<std::string_view>& names) {
  if (type == nullptr || !seen.insert(type).second) return;
  add_field_names(type->element, seen, names);
  for (const schema::Field& field : type->fields) {
    names.insert(field.name);
    add_field_names(field.type, seen, names);
  }
}

/// Gives the words of which this one would be a slip. Two real words seldom differ by a swap or a doubled letter,
/// unless they are short. They do by a dropped consonant, as `jsonPatch` and `jsonPath` do, unless they are long.
std::vector<std::string> corrections_of(std::string_view word) {
  constexpr std::size_t kShortestWord = 6;
  constexpr std::size_t kShortestWithGap = 10;
  std::vector<std::string> corrections;
  if (word.size() < kShortestWord || !std::ranges::all_of(word, is_any_letter)) return corrections;
  const std::string_view droppable = word.size() >= kShortestWithGap ? "abcdefghijklmnopqrstuvwxyz" : "aeiou";
  for (std::size_t at = 1; at < word.size(); ++at) {
    std::string other(word);
    if (word[at] == word[at - 1]) {
      // British words double it.
      if (word[at] != 'l') corrections.push_back(other.erase(at, 1));
    } else {
      std::swap(other[at], other[at - 1]);
      corrections.push_back(std::move(other));
    }
    if (!is_small_letter(word[at])) continue;
    for (const char letter : droppable) corrections.push_back(std::string(word).insert(at, 1, letter));
  }
  return corrections;
}

}  // namespace

std::string_view Vocabulary::meant_by(std::string_view written, std::string_view file) {
  const std::vector<std::string> corrections = corrections_of(written);
  if (corrections.empty() || has_beyond(written, file)) return {};
  for (const std::string& correction : corrections) {
    // Of two words that only this file has, either may be the slip.
    const auto known = words_.find(correction);
    if (known != words_.end() && known->second != file) return known->first;
  }
  return {};
}

bool Vocabulary::has_beyond(std::string_view word, std::string_view file) {
  std::call_once(once_, [&] { read(); });
  const auto known = words_.find(word);
  return known != words_.end() && known->second != file;
}

void Vocabulary::read() {
  std::set<const schema::Type*> seen;
  std::set<std::string_view> names;
  for (const schema::KindRow& row : schema::built_in_kinds()) add_field_names(row.info.type, seen, names);
  for (const std::string_view name : names) words_.emplace(name, "");

  const auto visit = [&](const os::DirectoryEntry& entry) {
    std::error_code gone;
    if (entry.is_symlink || !source::is_manifest_name(entry.path.filename().string()) ||
        !std::filesystem::is_regular_file(entry.path, gone))
      return true;
    std::string text;
    Diagnostics().attempt([&] { text = os::read_file(entry.path, kMaxInputBytes); });
    const std::string file = kustomize::display_path(entry.path);
    for (const std::string_view word : words_in_lines(text)) {
      if (const auto [known, is_new] = words_.try_emplace(std::string(word), file); !is_new) known->second.clear();
    }
    return true;
  };
  for (const std::string& directory : directories_)
    os::walk(directory, visit, [](const std::filesystem::path&, const std::error_code&) {});
}

}  // namespace patchset::inspect
