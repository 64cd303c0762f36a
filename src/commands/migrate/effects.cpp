#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>

#include "names.hpp"
#include "patch_occurrence.hpp"
#include "patchset/base/text/words.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;
using Keys = std::vector<std::string>;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Such a key only leads to what a patch is about.
bool is_scaffolding(std::string_view key) {
  return is_among(key,
                  {"spec", "template", "jobTemplate", "metadata", "containers", "initContainers", "data", "valueFrom"});
}

/// Labels, annotations, variables and a container's resources are each one topic, whichever of them are set.
Effect effect_at(std::string verb, Keys trail) {
  std::erase_if(trail, is_placeholder);
  const auto group = std::ranges::find_if(trail, [](const std::string& key) {
    return is_among(key, {"labels", "annotations", "env", "resources", "securityContext", "affinity", "ports",
                          "tolerations", "volumes", "volumeMounts"});
  });
  if (group != trail.end()) {
    const bool has_detail =
        group + 1 != trail.end() && is_among(*group, {"labels", "annotations", "env"}) && !is_index(group[1]);
    return {verb == "set" || group + 1 == trail.end() ? std::move(verb) : "change", *group,
            has_detail ? group[1].substr(group[1].rfind('/') + 1) : ""};
  }
  const Keys keys = telling_keys(trail);
  return {std::move(verb), keys.empty() ? "" : keys_needed(keys) == 1 ? keys[0] : keys[1] + "." + keys[0]};
}

Effect effect_of_operation(const Node& operation) {
  const std::string_view op = operation["op"].text();
  Keys trail = pointer_tokens(operation["path"].text());
  if (trail == Keys{"metadata", "name"}) return {"rename"};
  if (op == "add" && !trail.empty() && is_index(trail.back())) {
    trail.pop_back();
    if (const Node name = operation["value"]["name"]; name.is_set()) trail.emplace_back(name.text());
    return effect_at("add", trail);
  }
  if (op == "replace" && operation["value"].is_collection() && operation["value"].size == 0)
    return effect_at("clear", trail);
  return effect_at(op == "test" ? "check" : is_among(op, {"remove", "move", "copy"}) ? std::string(op) : "set", trail);
}

/// Goes down through scaffolding and as long as there is only one way, and takes what it finds there for the topic.
void add_merge_effects(const Node& node, const Keys& trail, bool is_element, std::vector<Effect>& effects) {
  if (node.is_null() || node["$patch"].text() == "delete") return effects.push_back(effect_at("remove", trail));
  std::vector<std::pair<std::string, Node>> children;
  for (const auto& [key, value] : node.entries()) {
    if (!key.text().starts_with('$') && !(is_element && key.text() == "name")) children.emplace_back(key.text(), value);
  }
  for (const Node& item : node.items()) {
    const bool is_lone_map = node.size == 1 && item.is_map() && !item["name"].exists();
    children.emplace_back(is_lone_map ? "0" : item["name"].text(), item);
  }
  const bool is_passage = trail.empty() || is_scaffolding(trail[trail.size() - (is_element ? 2 : 1)]);
  const bool has_unnamed = std::ranges::any_of(children, [](const auto& child) { return child.first.empty(); });
  if (children.empty() || has_unnamed || (children.size() > 1 && !is_passage))
    return effects.push_back(effect_at("set", trail));
  for (const auto& [key, value] : children) {
    Keys below = trail;
    below.push_back(key);
    add_merge_effects(value, below, node.is_list() && !trail.empty(), effects);
  }
}

std::vector<Effect> effects_of_patch(const Node& patch) {
  if (patch["$patch"].text() == "delete") return {{"delete"}};
  std::vector<Effect> effects;
  yaml::Arena arena;
  if (patch.is_map()) add_merge_effects(without_identity(patch, arena), {}, false, effects);
  for (const Node& operation : patch.items()) effects.push_back(effect_of_operation(operation));
  return effects;
}

using Phrases = std::vector<std::string>;

/// Keeps phrases under their headings, each in the order in which it came.
class Groups {
 public:
  void add(const std::string& heading, const std::string& phrase) {
    auto group = std::ranges::find(all_, heading, &Group::first);
    if (group == all_.end()) group = all_.insert(group, {heading, {}});
    if (std::ranges::count(group->second, phrase) == 0) group->second.push_back(phrase);
  }
  [[nodiscard]] auto begin() const { return all_.begin(); }
  [[nodiscard]] auto end() const { return all_.end(); }

 private:
  using Group = std::pair<std::string, Phrases>;
  std::vector<Group> all_;
};

std::string in_prose(const Phrases& phrases) {
  if (phrases.size() == 1) return phrases.front();
  return fmt::format("{} and {}", fmt::join(phrases.begin(), phrases.end() - 1, ", "), phrases.back());
}

std::string resources_in_prose(const std::vector<Effect>& effects) {
  Groups names;
  for (const Effect& each : effects) names.add(each.kind.empty() ? "resource" : each.kind, each.name);
  Phrases phrases;
  for (const auto& [kind, list] : names) {
    if (std::ranges::count(list, "") > 0) {
      phrases.push_back("each " + kind + " that it selects");
    } else if (effects.size() > 2 && std::distance(names.begin(), names.end()) > 1) {
      phrases.push_back(number_of(list.size(), kind));
    } else {
      phrases.push_back(fmt::format("the {} {}", list.size() > 1 ? plural_of(kind) : kind, in_prose(list)));
    }
  }
  return in_prose(phrases);
}

/// Gives words such as "sets replicas and env in", or "deletes".
std::string predicate_of(const std::vector<Effect>& effects) {
  if (std::ranges::count(effects, "delete", &Effect::verb) > 0) return "deletes";
  Groups topics;
  for (const Effect& each : effects) topics.add("", each.topic.empty() ? "the name" : each.topic);
  const std::string& verb = effects.front().verb;
  if (std::ranges::count(effects, verb, &Effect::verb) < std::ssize(effects))
    return "changes " + in_prose(topics.begin()->second) + " in";
  return plural_of(verb) + (effects.front().topic.empty() ? "" : " " + in_prose(topics.begin()->second) + " in");
}

}  // namespace

std::vector<Effect> effects_of(const Draft& draft) {
  std::vector<Effect> effects;
  for (const Member& member : draft.members) {
    for (const Node& patch : member.patches) {
      for (Effect effect : effects_of_patch(patch)) {
        effect.kind = member.target ? literal_of(*member.target, "kind") : std::string(patch["kind"].text());
        effect.name =
            member.target ? literal_of(*member.target, "name") : std::string(patch["metadata"]["name"].text());
        if (is_placeholder(effect.name)) effect.name.clear();
        if (std::ranges::count(effects, effect) == 0) effects.push_back(std::move(effect));
      }
    }
  }
  return effects;
}

std::vector<std::string> telling_keys(const std::vector<std::string>& trail) {
  Keys keys;
  for (const std::string& key : trail) {
    // Of a key such as `example.com/owner`, the domain says little.
    if (!is_index(key) && !is_scaffolding(key)) keys.insert(keys.begin(), key.substr(key.rfind('/') + 1));
  }
  if (keys.size() > 1 && keys.front() == "value") keys.erase(keys.begin());
  if (keys.size() > 1 && keys.front() == "name" && keys[1].ends_with("Ref")) {
    keys.erase(keys.begin());
    keys.front().resize(keys.front().rfind(keys.front().ends_with("KeyRef") ? "KeyRef" : "Ref"));
  }
  if (keys.empty() && !trail.empty()) keys.push_back(trail.back());
  return keys;
}

std::size_t keys_needed(std::span<const std::string> keys) {
  if (keys.size() < 2) return keys.size();
  const bool is_vague =
      is_among(keys[0], {"name", "key", "enabled", "type", "path", "url", "size", "id", "mode", "configMap", "secret"});
  return is_vague || is_among(keys[1], {"limits", "requests"}) ? 2 : 1;
}

std::string describe(const Draft& draft) {
  constexpr std::size_t kLongestDescription = 180;
  std::vector<Effect> effects = effects_of(draft);
  // What is done alike to several resources is said once.
  std::vector<std::pair<std::string, std::vector<Effect>>> subjects;
  for (auto start = effects.begin(), end = start; start != effects.end(); start = end) {
    end = std::stable_partition(start, effects.end(), [first = *start](const Effect& each) {
      return each.kind == first.kind && each.name == first.name;
    });
    const std::string predicate = predicate_of({start, end});
    if (subjects.empty() || subjects.back().first != predicate) subjects.emplace_back().first = predicate;
    subjects.back().second.push_back(*start);
  }
  Phrases sentences;
  for (const auto& [predicate, resources] : subjects) {
    std::string& sentence = sentences.emplace_back(fmt::format("{} {}.", predicate, resources_in_prose(resources)));
    sentence[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence[0])));
  }
  const std::string text = fmt::format("{}", fmt::join(sentences, " "));
  return text.size() <= kLongestDescription ? text : "";
}

}  // namespace patchset::commands::migrate
