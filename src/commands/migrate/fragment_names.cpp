#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "names.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/project/job/files.hpp"

namespace patchset::commands::migrate {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t kLongestName = 63;
constexpr std::size_t kLongestListOfFields = 40;

bool is_layout_word(const std::string& name) {
  static const std::set<std::string> kWords = {".",          "apps",     "base",     "bases",     "clusters",
                                               "components", "envs",     "instance", "kustomize", "operator",
                                               "overlay",    "overlays", "patches"};
  return kWords.contains(name);
}

bool is_stage(const std::string& name) {
  static const std::set<std::string> kWords = {"dev", "development", "prod",    "production",
                                               "qa",  "stage",       "staging", "test"};
  return kWords.contains(name);
}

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

/// Gives the words that more than two thirds of the lists have, in the order of the first list that has most of them.
Words agreed_words(const std::vector<Words>& lists) {
  std::map<std::string, std::size_t> votes;
  for (const Words& list : lists) {
    for (const std::string& word : std::set(list.begin(), list.end())) ++votes[word];
  }
  Words best;
  for (Words list : lists) {
    std::erase_if(list, [&](const std::string& word) {
      return is_stage(word) ? votes[word] < lists.size() : 3 * votes[word] <= 2 * lists.size();
    });
    if (list.size() > best.size()) best = std::move(list);
  }
  return best;
}

/// Gives what people called the copies' files. It is empty if they disagree, or only repeat the kind or the name.
std::string name_of_files(const Draft& draft, const std::vector<Effect>& effects) {
  std::vector<Words> stems;
  for (const Use& use : draft.uses) {
    for (const PatchOccurrence* each : use.copy)
      stems.push_back(words_of(std::filesystem::path(each->file).stem().string()));
  }
  Words words = agreed_words(stems);
  std::erase_if(words, [](const std::string& word) { return word == "patch" || word == "patches" || is_index(word); });
  // The words are compared as one, since `configmap` is the kind ConfigMap.
  const auto as_one = [](const std::string& text) { return fmt::format("{}", fmt::join(words_of(text), "")); };
  const std::string name = fmt::format("{}", fmt::join(words, "-"));
  for (const Effect& each : effects) {
    for (const std::string& subject :
         {each.kind, each.name, each.kind + " " + each.name, each.name + " " + each.kind}) {
      if (as_one(name) == as_one(subject)) return "";
    }
  }
  return name == "values" || name == "deploy" || name.size() < 2 || is_stage(name) ? "" : name;
}

/// Many resources are the only one of their kind, and are called something like this.
bool says_nothing(const std::string& name) {
  return name == "default" || name == "instance" || name == "cluster" || name == "main";
}

/// Gives each user's directories. Those that are being migrated say nothing, since all lie in them.
std::vector<Words> directories_of(const Draft& draft, std::span<const std::string> tops) {
  std::vector<Words> directories;
  for (const Use& use : draft.uses) {
    Words& names = directories.emplace_back();
    for (const std::string& top : tops) {
      if (const auto below = job::path_below(top, use.user()->directory->path))
        names.assign(below->begin(), below->end());
    }
  }
  return directories;
}

class Namer {
 public:
  Namer(const Draft& draft, std::span<const std::string> tops)
      : draft_(draft), effects_(effects_of(draft)), verb_(shared_by(effects_, &Effect::verb)) {
    const std::vector<Words> directories = directories_of(draft, tops);
    const auto is_in_all = [&](const std::string& words) {
      return std::ranges::all_of(directories, [&](const Words& names) {
        return fmt::format("-{}-", kebab_case(fmt::format("{}", fmt::join(names, "-"))))
                   .find("-" + kebab_case(words) + "-") != std::string::npos;
      });
    };
    for (const std::string& directory : directories.front()) {
      if (!is_layout_word(directory) && !is_stage(directory) && is_in_all(directory)) application_ = directory;
      for (const std::string& word : words_of(directory)) {
        if (is_stage(word) && is_in_all(word)) stage_ = word;
      }
    }
    for (const Words& names : directories) places_ += kebab_case(fmt::format("{}", fmt::join(names, "-"))) + "-";
  }

  /// Tells whether some overlays of this draft's stage have the same deed done by the other.
  [[nodiscard]] bool shares_stage_with(const Namer& other) const {
    return &other != this && !stage_.empty() && other.effects_ == effects_ && other.has_user_in(stage_);
  }
  void forget_stage() { stage_.clear(); }

  /// Gives the names that would do, the best first.
  [[nodiscard]] Words names(const std::set<std::string>& existing) const {
    Words names = {name_of_files(draft_, effects_)};
    const std::string kinds = few(&Effect::kind);
    // A fragment for certain resources must not sound as if it were for any.
    std::string resources = common_start(distinct(effects_, &Effect::name));
    if (says_nothing(resources)) resources.clear();
    const std::string subject = name_from("", {application_, resources});
    if (!names.front().empty()) names.push_back(name_from("", {subject, names.front()}));
    const std::ptrdiff_t from_files = std::ssize(names);
    const std::string topics = few(&Effect::topic);
    if (verb_ == "delete") {
      names.push_back(kinds.empty() ? "" : name_from(verb_, {subject, kinds}));
      names.push_back(subject.empty() ? "" : name_from(verb_, {subject, "resources"}));
    } else if (!verb_.empty() && !topics.empty()) {
      if (const std::string details = few(&Effect::detail); !details.empty())
        names.push_back(name_from(verb_, {resources.empty() ? "" : subject, details}));
      names.push_back(name_from(verb_, {subject.empty() ? kinds : subject, topics}));
      names.push_back(name_from(verb_, {subject, kinds, topics}));
      const auto is_too_long = [](const std::string& name) { return name.size() > kLongestListOfFields; };
      names.erase(std::remove_if(names.begin() + from_files, names.end(), is_too_long), names.end());
    }
    if (std::ssize(names) == from_files && (!subject.empty() || !kinds.empty())) {
      names.push_back(name_from("configure", {subject.empty() ? kinds : subject}));
      names.push_back(name_from("configure", {subject, kinds}));
    }
    // Values that only one stage has used must not look fit for all.
    for (std::string& name : std::span(names).subspan(from_files)) {
      if (!name.empty() && !stage_.empty() && verb_ != "delete") name = name_from("", {name, "for " + stage_});
    }
    // If a fragment is already called after the same deed, other words for that deed would not tell the two apart.
    const auto exists = [&](const std::string& name) { return existing.contains(name); };
    if (std::any_of(names.begin() + from_files, names.end(), exists)) names.resize(from_files);
    std::erase_if(names, [](const std::string& name) { return name.empty() || name.size() > kLongestName; });
    return names;
  }

  /// Gives the additions that tell this draft from all the others, the best first.
  [[nodiscard]] Words contrasts(std::span<const Namer* const> others) const {
    const auto is_own = [&](auto has) {
      return std::ranges::none_of(others, [&](const Namer* other) { return other != this && has(*other); });
    };
    Words additions;
    for (const std::string& place : {stage_, kebab_case(application_)}) {
      if (!place.empty() && is_own([&](const Namer& other) { return other.has_user_in(place); }))
        additions.push_back("for " + place);
    }
    for (const Effect& each : effects_) {
      if (is_own(
              [&](const Namer& other) { return std::ranges::count(other.effects_, each.topic, &Effect::topic) > 0; }))
        additions.push_back("with " + each.topic);
    }
    return additions;
  }

 private:
  [[nodiscard]] bool has_user_in(const std::string& place) const {
    return places_.find("-" + place + "-") != std::string::npos;
  }

  /// Joins what the effects have in a field, if that is one thing or two. A kind of several resources is in the plural.
  [[nodiscard]] std::string few(std::string Effect::*field) const {
    Words words = distinct(effects_, field);
    if (words.size() > 2 || std::ranges::count(words, "") > 0) return "";
    for (std::string& word : words) {
      if (verb_ == "delete" && std::ranges::count(effects_, word, &Effect::kind) > 1) word = plural_of(word);
    }
    return fmt::format("{}", fmt::join(words, " and "));
  }

  const Draft& draft_;
  std::vector<Effect> effects_;
  std::string verb_;          ///< This is empty unless all effects have the same verb.
  std::string application_;   ///< This is the innermost directory that all users lie in, such as `shop`.
  std::string stage_;         ///< This is `production` also for `eu-production` and `production-west`.
  std::string places_ = "-";  ///< This has the words of all users' directories, each between hyphens.
};

}  // namespace

std::set<std::string> stages_of(const Draft& draft, std::span<const std::string> tops) {
  std::set<std::string> stages;
  for (const Words& names : directories_of(draft, tops)) {
    const Words words = words_of(fmt::to_string(fmt::join(names, " ")));
    if (const auto outermost = std::ranges::find_if(words, is_stage); outermost != words.end())
      stages.insert(*outermost);
  }
  return stages;
}

void name_drafts(std::span<Draft> drafts, std::set<std::string> taken, std::span<const std::string> tops) {
  std::vector<Draft*> by_use;
  for (Draft& draft : drafts) {
    if (draft.known == nullptr) by_use.push_back(&draft);
  }
  std::ranges::stable_sort(by_use, std::greater(), [](const Draft* each) { return each->uses.size(); });
  const std::set<std::string> existing = taken;
  std::list<Namer> namers;
  std::map<std::string, std::vector<const Namer*>> wanted_by;
  for (const Draft* draft : by_use) namers.emplace_back(*draft, tops);
  auto namer = namers.begin();
  for (Draft* draft : by_use) {
    const auto is_twin = [&](const Namer& other) { return namer->shares_stage_with(other); };
    draft->shares_stage = draft->shares_stage || std::ranges::any_of(namers, is_twin);
    if (draft->shares_stage) namer->forget_stage();
    for (const std::string& name : namer->names(existing)) wanted_by[name].push_back(&*namer);
    ++namer;
  }
  // A name that fits several drafts says too little, so only the most used gets it, and only if it has no other.
  namer = namers.begin();
  for (Draft* draft : by_use) {
    const Words plain = namer->names(existing);
    Words names;
    std::ranges::copy_if(plain, std::back_inserter(names), [&](const std::string& name) {
      return std::ranges::all_of(wanted_by[name], [&](const Namer* each) { return each == &*namer; });
    });
    for (const std::string& name : plain) {
      for (const std::string& addition : namer->contrasts(wanted_by[name]))
        names.push_back(name_from("", {name, addition}));
    }
    const auto is_first_choice = [&](const std::string& name) { return wanted_by[name].front() == &*namer; };
    std::ranges::copy_if(plain, std::back_inserter(names), is_first_choice);
    const auto free = std::ranges::find_if(
        names, [&](const std::string& name) { return name.size() <= kLongestName && !taken.contains(name); });
    draft->name = free != names.end() ? *free : "";
    taken.insert(draft->name);
    ++namer;
  }
}

}  // namespace patchset::commands::migrate
