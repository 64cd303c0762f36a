#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "names.hpp"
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

/// Says what one element of a command line is: the flag that it has or follows, else what its value looks like.
std::string argument_word(const Slot& slot, const UseSite& site) {
  const Value& own = slot.in(site);
  const std::string_view text = own.node.text();
  if (text.starts_with('-') && text.find('=') != std::string_view::npos)
    return kebab_case(text.substr(0, text.find('='))) + " flag";
  if (slot.value > 0 && !text.starts_with('-')) {
    const Value& before = Slot{slot.member, slot.value - 1}.in(site);
    const std::string_view flag = before.node.text();
    if (before.trail == own.trail && flag.starts_with("--") && flag.find('=') == std::string_view::npos)
      return kebab_case(flag);
  }
  return text.find("://") != std::string_view::npos ? "URL" : "";
}

std::string argument_word(const Slot& slot, const Draft& draft) {
  const std::string word = argument_word(slot, draft.sites.front());
  const auto agrees = [&](const UseSite& each) { return argument_word(slot, each) == word; };
  return !word.empty() && std::ranges::all_of(draft.sites, agrees) ? word : "argument";
}

/// A key that differs between users, as a container's name may, says nothing of the parameter.
std::vector<std::string> keys_of(const Slot& slot, const Draft& draft) {
  std::vector<std::string> trail = slot.in(draft.sites.front()).trail;
  for (std::size_t i = 0; i < trail.size(); ++i) {
    const auto differs = [&](const UseSite& each) { return slot.in(each).trail[i] != trail[i]; };
    if (std::ranges::any_of(draft.sites, differs)) trail[i] = "container";
  }
  std::vector<std::string> keys = telling_keys(trail);
  if (!keys.empty() && (keys.front() == "args" || keys.front() == "command")) keys.front() = argument_word(slot, draft);
  return keys;
}

/// Gives the keys that all its slots have in common, such as `cpu` of a request and a limit, or else the first's.
std::vector<std::string> keys_of(const Parameter& parameter, const Draft& draft) {
  std::vector<std::string> common = keys_of(parameter.slots.front(), draft);
  for (const Slot& slot : parameter.slots)
    common.erase(std::ranges::mismatch(common, keys_of(slot, draft)).in1, common.end());
  return common.empty() ? keys_of(parameter.slots.front(), draft) : common;
}

std::string description_of(const Parameter& parameter, const Draft& draft) {
  const Slot& slot = parameter.slots.front();
  const std::vector<std::string> keys = keys_of(parameter, draft);
  const Target target = draft.common_target(slot.member);
  const std::string kind = literal_of(target, "kind");
  const std::string name = draft.size() > 1 ? literal_of(target, "name") : "";
  const std::string owner =
      keys.size() > keys_needed(keys) && keys[keys_needed(keys)] != name ? keys[keys_needed(keys)] : "";

  std::string text = "The " + topic_of(keys) + (owner.empty() ? "" : " of " + owner);
  if (parameter.slots.size() > 1) {
    text += fmt::format(", in {} places", parameter.slots.size());
  } else if (!kind.empty()) {
    text += fmt::format(" {} the {}{}", owner.empty() ? "of" : "in", kind, name.empty() ? "" : " " + name);
  }
  return text + ".";
}

/// Drops the words that all resources of the kind in the draft have, so `log-audit` beside `log-access` gives `audit`.
std::string own_part_of_name(const Target& target, const Draft& draft) {
  const std::string name = literal_of(target, "name");
  std::vector<std::string> words = words_of(name);
  std::set<std::string> common(words.begin(), words.end());
  for (std::size_t member = 0; member < draft.size(); ++member) {
    const Target other = draft.common_target(member);
    if (literal_of(other, "kind") != literal_of(target, "kind")) continue;
    const std::vector<std::string> others = words_of(literal_of(other, "name"));
    std::erase_if(common, [&](const std::string& word) { return std::ranges::count(others, word) == 0; });
  }
  std::erase_if(words, [&](const std::string& word) { return common.contains(word); });
  return words.empty() ? name : fmt::format("{}", fmt::join(words, "-"));
}

/// Gives the keys, and then what else can tell the parameter from a namesake.
std::vector<std::string> name_words_of(const Parameter& parameter, const Draft& draft) {
  std::vector<std::string> words = keys_of(parameter, draft);
  const Target target = draft.common_target(parameter.slots.front().member);
  for (const std::string& word : {literal_of(target, "kind"), own_part_of_name(target, draft)}) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

/// Namesakes that no key tells apart, as in two elements of one list, go by their order.
void number_namesakes(std::vector<Parameter>& parameters) {
  static constexpr std::array kOrdinals = {"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"};
  std::map<std::string, std::vector<Parameter*>> by_name;
  for (Parameter& each : parameters) by_name[each.name].push_back(&each);
  for (const auto& [name, namesakes] : by_name) {
    if (namesakes.size() == 1) continue;
    for (std::size_t i = 0; i < namesakes.size(); ++i) {
      std::vector<std::string> keys = {name, kOrdinals.at(i)};
      while (by_name.contains(camel_case(keys))) keys.emplace_back("other");
      namesakes[i]->name = camel_case(keys);
      namesakes[i]->description.insert(std::string_view("The ").size(), std::string(kOrdinals.at(i)) + " ");
    }
  }
}

}  // namespace

std::vector<Parameter> parameters_of(const Draft& draft) {
  std::vector<Parameter> parameters = draft.find_parameters();
  std::vector<std::vector<std::string>> keys;
  keys.reserve(parameters.size());
  for (const Parameter& each : parameters) keys.push_back(name_words_of(each, draft));

  for (std::size_t i = 0; i < parameters.size(); ++i) {
    // A name grows by the first key in which it differs from each namesake.
    const std::size_t needed = keys_needed(keys[i]);
    std::set<std::size_t> telling;
    for (const std::vector<std::string>& other : keys) {
      const std::size_t alike = std::ranges::mismatch(keys[i], other).in1 - keys[i].begin();
      if (alike >= needed && alike < keys[i].size()) telling.insert(alike);
    }
    std::vector<std::string> chosen(keys[i].begin(), keys[i].begin() + static_cast<std::ptrdiff_t>(needed));
    for (const std::size_t position : telling) chosen.push_back(keys[i][position]);

    parameters[i].name = camel_case(chosen);
    parameters[i].description = description_of(parameters[i], draft);
  }
  number_namesakes(parameters);
  return parameters;
}

}  // namespace patchset::commands::migrate
