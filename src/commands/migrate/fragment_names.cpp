#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "draft.hpp"
#include "names.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::migrate {
namespace {

/// This is what the directories of a fragment's users say about it. A field is empty if they have none in common.
struct CommonDirectory {
  std::string subject{};  ///< This is the innermost directory that all lie in, such as `shop`.
  std::string stage{};    ///< This is `production` also for `eu-production` and `production-west`.
};

using Names = std::vector<std::string>;

bool is_layout_word(const std::string& name) {
  static const std::set<std::string> kWords = {".",          "apps",     "base",     "bases",     "clusters",
                                               "components", "envs",     "instance", "kustomize", "operator",
                                               "overlay",    "overlays", "patches",  "rings"};
  return kWords.contains(name);
}

bool is_stage(const std::string& name) {
  static const std::set<std::string> kWords = {"dev", "development", "prod",    "production",
                                               "qa",  "stage",       "staging", "test"};
  return kWords.contains(name);
}

Names directories_above(const UseSite& site, std::span<const std::string> tops) {
  for (const std::string& top : tops) {
    if (const auto below = job::path_below(top, site.front()->list_file->directory->path))
      return {below->begin(), below->end()};
  }
  return {};
}

/// Gives the last name that all the lists have, or an empty one.
std::string last_in_all(const std::vector<Names>& lists) {
  Names common = lists.front();
  for (const Names& list : lists)
    std::erase_if(common, [&](const std::string& name) { return std::ranges::count(list, name) == 0; });
  return common.empty() ? "" : common.back();
}

/// `tops` are the directories that are being migrated, whose own names say nothing.
CommonDirectory common_directory_of(const Draft& draft, std::span<const std::string> tops) {
  std::vector<Names> subjects;
  std::vector<Names> stages;
  for (const UseSite& each : draft.sites) {
    subjects.emplace_back();
    stages.emplace_back();
    for (const std::string& directory : directories_above(each, tops)) {
      if (!is_layout_word(directory) && !is_stage(directory)) subjects.back().push_back(directory);
      std::ranges::copy_if(words_of(directory), std::back_inserter(stages.back()), is_stage);
    }
  }
  return {last_in_all(subjects), last_in_all(stages)};
}

using Trail = std::vector<std::string>;

/// Gives the way to each value, and to each map and list above one.
std::vector<Trail> trails_of(const Draft& draft) {
  std::vector<Trail> trails;
  for (const PatchOccurrence* occurrence : draft.sites.front()) {
    for (const Value& value : occurrence->values) {
      for (auto end = value.trail.begin(); end != value.trail.end();) trails.emplace_back(value.trail.begin(), ++end);
    }
  }
  return trails;
}

std::string topic_only_in(const Draft& draft, const Draft& other) {
  std::set<std::string> others;
  for (const Trail& trail : trails_of(other)) others.insert(topic_of(telling_keys(trail)));
  for (const Trail& trail : trails_of(draft)) {
    if (std::string topic = topic_of(telling_keys(trail)); !others.contains(topic)) return topic;
  }
  return "";
}

/// Names a field that only one of the two sets, as in `with affinity` or `without affinity`, or gives an empty string.
std::string contrast(const Draft& draft, const Draft& namesake) {
  if (const std::string own = topic_only_in(draft, namesake); !own.empty()) return "with " + own;
  const std::string missing = topic_only_in(namesake, draft);
  return missing.empty() ? "" : "without " + missing;
}

/// Gives the `op` of all the draft's operations. It is empty if they differ, or if the draft has a merge patch.
std::string sole_operation(const Draft& draft) {
  std::set<std::string> operations;
  for (const PatchOccurrence* occurrence : draft.sites.front()) {
    if (occurrence->documents.front().is_map()) return "";
    for (const yaml::Node& operation : occurrence->documents.front().items())
      operations.emplace(operation["op"].text());
  }
  return operations.size() == 1 ? *operations.begin() : "";
}

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::size_t kLongestName = 63;

/// Joins the words in kebab case. A phrase does not repeat what the name has or ends in, so `database-secret` and
/// `secretStore` give `database-secret-store`.
std::string name_from(const std::string& verb, std::initializer_list<std::string> phrases) {
  Words words;
  for (const std::string& phrase : phrases) {
    const Words more = words_of(phrase);
    if (std::search(words.begin(), words.end(), more.begin(), more.end()) != words.end()) continue;
    std::ptrdiff_t overlap = std::min(std::ssize(words), std::ssize(more));
    while (!std::equal(words.end() - overlap, words.end(), more.begin())) --overlap;
    words.insert(words.end(), more.begin() + overlap, more.end());
  }
  return kebab_case(fmt::format("{} {}", verb, fmt::join(words, " ")));
}

Words distinct(const std::vector<Effect>& effects, std::string Effect::*field) {
  Words words;
  for (const Effect& each : effects) {
    if (std::ranges::count(words, each.*field) == 0) words.push_back(each.*field);
  }
  return words;
}

/// Gives what all the effects have in this field, or an empty string if they differ.
std::string shared_by(const std::vector<Effect>& effects, std::string Effect::*field) {
  const Words words = distinct(effects, field);
  return words.size() == 1 ? words.front() : "";
}

/// Gives the words with which all these names start.
std::string common_start(const Words& names) {
  Words start = names.empty() ? Words() : words_of(names.front());
  for (const std::string& name : names) start.erase(std::ranges::mismatch(start, words_of(name)).in1, start.end());
  return fmt::format("{}", fmt::join(start, "-"));
}

/// Gives what people called the file, if most copies agree.
std::string file_name_of(const Draft& draft) {
  std::map<std::string, std::size_t> votes;
  for (const UseSite& site : draft.sites) {
    for (const PatchOccurrence* occurrence : site) {
      Words words = words_of(fs::path(occurrence->entry->node["path"].text()).stem().string());
      std::erase_if(words, [](const std::string& word) { return word == "patch" || word == "patches"; });
      ++votes[fmt::format("{}", fmt::join(words, "-"))];
    }
  }
  const auto& [name, count] = *std::ranges::max_element(votes, {}, [](const auto& each) { return each.second; });
  return 2 * count > draft.sites.size() * draft.size() ? name : "";
}

/// Many resources are the only one of their kind, and are called something like this.
bool says_nothing(const std::string& name) {
  return name == "default" || name == "instance" || name == "cluster" || name == "main";
}

class Namer {
 public:
  Namer(const Draft& draft, const TakenNames& taken, std::span<const std::string> tops)
      : draft_(draft), taken_(taken), common_(common_directory_of(draft, tops)) {
    for (std::size_t member = 0; member < draft.size(); ++member)
      std::ranges::copy(effects_of(draft, member), std::back_inserter(effects_));
    verb_ = shared_by(effects_, &Effect::verb);
    name_ = shared_by(effects_, &Effect::name);
    if (says_nothing(name_)) name_.clear();
  }

  [[nodiscard]] std::string name() const {
    Words names = by_what_it_does();
    std::ranges::copy(by_what_it_is_for(), std::back_inserter(names));
    std::erase_if(names, [](const std::string& name) { return name.size() > kLongestName; });
    // A best name that is taken says more with an addition than a vaguer one does.
    const std::string best = names.front();
    const Words variants = variants_of(best);
    names.insert(names.begin() + 1, variants.begin(), variants.end());
    for (const std::string& name : names) {
      if (name.size() <= kLongestName && !taken_.contains(name)) return name;
    }
    return first_free(best, [&](const std::string& name) { return taken_.contains(name); });
  }

 private:
  [[nodiscard]] std::string start_of(std::string Effect::*field) const {
    return common_start(distinct(effects_, field));
  }

  /// Gives names for what the draft does, the best first, or none if it does too much for a name.
  [[nodiscard]] Words by_what_it_does() const {
    if (verb_ == "delete") {
      const std::string kind = shared_by(effects_, &Effect::kind);
      const std::string what = kind.empty() ? "" : kind + (effects_.size() > 1 ? "s" : "");
      if (what.empty() && start_of(&Effect::name).empty()) return {};
      return {name_from(verb_, {start_of(&Effect::name), what})};
    }
    const Words topics = distinct(effects_, &Effect::topic);
    if (verb_.empty() || topics.size() > 2) return {};
    const std::string what = fmt::format("{}", fmt::join(topics, " and "));
    Words names;
    for (const std::string& subject : {name_, start_of(&Effect::kind), common_.subject}) {
      if (!subject.empty()) names.push_back(name_from(verb_, {subject, what}));
    }
    names.push_back(name_from(verb_, {what}));
    return names;
  }

  /// Gives names for what the draft is for, the best first. The last is always short enough.
  [[nodiscard]] Words by_what_it_is_for() const {
    const std::string verb = verb_ == "delete" ? "trim" : "configure";
    Words names;
    if (const std::string file = file_name_of(draft_); !file.empty())
      names.push_back(file.find('-') != std::string::npos ? file : name_from(verb, {name_, file}));
    for (const std::string& subject : {name_, common_.subject + " " + common_.stage, few_resources(),
                                       start_of(&Effect::name), start_of(&Effect::kind)}) {
      if (!words_of(subject).empty()) names.push_back(name_from(verb, {subject}));
    }
    names.push_back(verb + "-common-resources");
    return names;
  }

  /// Names the patched resources, as far as the users' directory does not. It gives an empty string if there are many.
  [[nodiscard]] std::string few_resources() const {
    constexpr std::size_t kMostNamed = 3;
    Words names = distinct(effects_, &Effect::name);
    if (names.size() < 2 || names.size() > kMostNamed || std::ranges::count(names, "") > 0) return "";
    for (std::string& name : names) {
      if (name.starts_with(common_.subject + "-")) name.erase(0, common_.subject.size() + 1);
    }
    return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, " "), names.back());
  }

  /// Gives names that tell the draft from the fragment that has this name, the best first.
  [[nodiscard]] Words variants_of(const std::string& name) const {
    const auto found = taken_.find(name);
    if (found == taken_.end()) return {};
    Words variants;
    const auto add = [&](std::string_view link, const std::string& words) {
      if (!kebab_case(words).empty() && name.find(kebab_case(words)) == std::string::npos)
        variants.push_back(kebab_case(fmt::format("{} {} {}", name, link, words)));
    };
    if (const Draft* namesake = found->second) {
      // Two combined fragments for one place differ in more than a field.
      if (draft_.parts.empty()) add("", contrast(draft_, *namesake));
      const std::string operation = sole_operation(draft_);
      if (verb_ == "set" && name.starts_with("set-") && !operation.empty() && operation != sole_operation(*namesake))
        variants.push_back(operation + name.substr(verb_.size()));
    }
    add("for", start_of(&Effect::name));
    add("for", common_.stage);
    add("for", common_.subject);
    return variants;
  }

  const Draft& draft_;
  const TakenNames& taken_;
  CommonDirectory common_;
  std::vector<Effect> effects_;
  std::string verb_;  ///< This is empty unless all effects have the same verb.
  std::string name_;  ///< This is the name of the one resource that the draft patches, or empty.
};

}  // namespace

std::string fragment_name(const Draft& draft, const TakenNames& taken, std::span<const std::string> tops) {
  return Namer(draft, taken, tops).name();
}

}  // namespace patchset::commands::migrate
