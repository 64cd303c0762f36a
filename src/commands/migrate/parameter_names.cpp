#include <algorithm>
#include <cctype>

#include "names.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::migrate {
namespace {

/// Joins the keys into one name, with the outermost key first.
std::string camel_case(std::span<const std::string> keys) {
  std::string name;
  for (std::size_t i = keys.size(); i-- > 0;) {
    for (std::string word : words_of(keys[i])) {
      if (!name.empty()) word[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
      name += word;
    }
  }
  return name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ? "value" + name : name;
}

}  // namespace

std::vector<std::string> parameter_names(std::span<const KeyTrail> places) {
  std::vector<std::vector<std::string>> keys;
  for (const KeyTrail& place : places) keys.push_back(telling_keys(place));
  std::vector<std::string> names;
  for (const std::vector<std::string>& own : keys) {
    // A name grows by the first key in which it differs from each namesake.
    const std::size_t needed = keys_needed(own);
    std::set<std::size_t> telling;
    for (const std::vector<std::string>& other : keys) {
      const std::size_t alike = std::ranges::mismatch(own, other).in1 - own.begin();
      if (alike >= needed && alike < own.size()) telling.insert(alike);
    }
    std::vector<std::string> chosen(own.begin(), own.begin() + static_cast<std::ptrdiff_t>(needed));
    for (const std::size_t position : telling) chosen.push_back(own[position]);
    names.push_back(camel_case(chosen));
  }
  return names;
}

}  // namespace patchset::commands::migrate
