#include "grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "fragment_text.hpp"
#include "names.hpp"
#include "patch_order.hpp"

namespace patchset::commands::migrate {
namespace {

/// A new fragment that saves fewer lines is not worth the second place that a reader has to look in.
constexpr std::ptrdiff_t kFewestLinesSaved = 10;
constexpr std::size_t kFewestSettings = 2;

using Copies = std::vector<Copy>;
using Lifted = std::set<const PatchOccurrence*>;

std::ptrdiff_t gain_of(const Draft& draft, const Use& use) {
  std::ptrdiff_t gain = -count_lines(use_text(draft, use));
  for (const PatchOccurrence* each : use.copy) gain += each->lines;
  return gain;
}

std::ptrdiff_t cost_of(const Draft& draft) { return draft.known != nullptr ? 0 : count_lines(fragment_text(draft)); }

/// Keeps the order in which the copies come.
template <typename Key>
std::vector<Copies> grouped(const Copies& copies, Key key) {
  std::vector<Copies> groups;
  std::map<std::string, std::size_t> positions;
  for (const Copy& copy : copies) {
    std::string text;
    for (const PatchOccurrence* each : copy) text += std::invoke(key, *each);
    const auto [found, is_new] = positions.emplace(std::move(text), groups.size());
    if (is_new) groups.emplace_back();
    groups[found->second].push_back(copy);
  }
  return groups;
}

/// Names the resource that is patched, as far as the target tells.
std::string subject_of(const PatchOccurrence& occurrence) {
  const Target& target = occurrence.target;
  return field_of(target, "kind") + "/" + field_of(target, "name");
}

/// Tries one fragment for all the copies, and for each part of them that is more alike. Gives the one that saves most.
std::optional<Draft> best_draft_among(const Copies& copies, yaml::Arena& arena) {
  std::set<Copies> tried;
  std::vector<Copies> sets = grouped(copies, subject_of);
  sets.insert(sets.begin(), copies);
  for (const auto key : {&PatchOccurrence::shape, &PatchOccurrence::content}) {
    for (const Copies& each : std::vector(sets)) {
      for (Copies& part : grouped(each, key)) {
        if (part.size() > 1 && part.size() < each.size()) sets.push_back(std::move(part));
      }
    }
  }
  std::optional<Draft> best;
  for (const Copies& each : sets) {
    std::optional<Draft> draft = tried.insert(each).second ? draft_of(each, arena) : std::nullopt;
    if (!draft || draft->settings < kFewestSettings) continue;
    draft->saves = -cost_of(*draft);
    for (const Use& use : draft->uses) draft->saves += gain_of(*draft, use);
    if (draft->saves >= kFewestLinesSaved && (!best || draft->saves > best->saves)) best = std::move(draft);
  }
  return best;
}

/// Tells whether a reader would take the second entry for a continuation of the first.
bool continues(const PatchOccurrence& first, const PatchOccurrence& second) {
  const auto topics_of = [](const PatchOccurrence& each) {
    std::set<std::string> topics;
    for (const Effect& effect : effects_of({.members = {{.patches = each.documents}}})) topics.insert(effect.topic);
    return topics;
  };
  const bool is_of_same_resource = !first.target.empty() && subject_of(first) == subject_of(second);
  return second.entry->lead.empty() && (is_of_same_resource || topics_of(first) == topics_of(second));
}

/// Gives the runs of related entries that stand together, and say the same, wherever one of them is.
Copies runs_among(const Copies& singles) {
  std::map<const PatchOccurrence*, const Copies*> group_of;
  const std::vector<Copies> groups = grouped(singles, &PatchOccurrence::content);
  for (const Copies& group : groups) {
    for (const Copy& copy : group) group_of[copy.front()] = &group;
  }
  std::map<std::pair<const Copies*, const Copies*>, std::size_t> joints;
  const auto joint_before = [&](std::size_t i) {
    return std::pair(group_of[singles[i - 1].front()], group_of[singles[i].front()]);
  };
  const auto is_joined = [&](std::size_t i) {
    const PatchOccurrence* before = singles[i - 1].front();
    const PatchOccurrence* own = singles[i].front();
    return before->list_file == own->list_file && before + 1 == own && continues(*before, *own);
  };
  for (std::size_t i = 1; i < singles.size(); ++i) joints[joint_before(i)] += is_joined(i) ? 1 : 0;

  // A user that has the entries apart, or only one of them, does not keep most others from their run.
  Copies runs;
  for (std::size_t i = 0; i < singles.size(); ++i) {
    const auto [before, own] = i > 0 ? joint_before(i) : std::pair<const Copies*, const Copies*>();
    const bool is_usual = i > 0 && is_joined(i) && 2 * joints[{before, own}] > std::max(before->size(), own->size());
    if (!is_usual) runs.emplace_back();
    runs.back().push_back(singles[i].front());
  }
  std::erase_if(runs, [](const Copy& run) { return run.size() == 1; });
  return runs;
}

/// Takes away the uses that `must_go` accepts, and gives the drafts that lost some.
template <typename MustGo>
std::vector<Draft*> drop_uses(std::vector<Draft>& drafts, MustGo must_go) {
  std::vector<Draft*> changed;
  for (Draft& draft : drafts) {
    if (std::erase_if(draft.uses, must_go) > 0) changed.push_back(&draft);
  }
  return changed;
}

/// A use runs ahead of all that stays in a kustomization. In a PatchSet it takes the place of its copy.
Lifted find_obstacles(const Lifted& lifted, std::span<const Occurrences> lists, Obstacles& obstacles) {
  Lifted held;
  for (const Occurrences& list : lists) {
    for (const PatchOccurrence& entry : list) {
      if (!lifted.contains(&entry) || !entry.list_file->is_kustomization()) continue;
      const PatchOccurrence* obstacle = std::find_if(list.data(), &entry, [&](const PatchOccurrence& earlier) {
        return !lifted.contains(&earlier) && !commute(earlier, entry);
      });
      if (obstacle == &entry) continue;
      obstacles[&entry] = obstacle;
      held.insert(&entry);
    }
  }
  return held;
}

bool has_entry_among(const Use& use, const Lifted& entries) {
  return std::ranges::any_of(use.copy, [&](const PatchOccurrence* each) { return entries.contains(each); });
}

class Proposer {
 public:
  Proposer(std::span<const Occurrences> lists, const ProposalContext& context, Obstacles& obstacles, yaml::Arena& arena)
      : lists_(lists), context_(context), obstacles_(obstacles), arena_(arena) {}

  /// What did not pay for a user's PatchSet may be worth lifting once another fragment has, so this goes in rounds.
  std::vector<Draft> run() && {
    drafts_ = find_uses(lists_, context_.known, arena_);
    std::vector<Draft> best;
    do {
      add_drafts(&PatchOccurrence::outline, open_entries());
      add_drafts(&PatchOccurrence::content, runs_among(open_entries()));
      while (drop_unwanted() || drop_what_does_not_pay() || drop_what_is_held_back() || drop_nameless()) continue;
      if (lifted_by(drafts_).size() <= lifted_by(best).size()) break;
      best = drafts_;
    } while (true);
    std::ranges::stable_sort(best, std::greater(), &Draft::saves);
    return best;
  }

 private:
  [[nodiscard]] Copies open_entries() const {
    const Lifted lifted = lifted_by(drafts_);
    Copies copies;
    for (const Occurrences& list : lists_) {
      for (const PatchOccurrence& entry : list) {
        if (entry.is_shareable && !lifted.contains(&entry)) copies.push_back({&entry});
      }
    }
    return copies;
  }

  void add_drafts(std::string PatchOccurrence::*key, const Copies& all) {
    for (Copies& copies : grouped(all, key)) {
      while (std::optional<Draft> draft = best_draft_among(copies, arena_)) {
        const Lifted lifted = lifted_by({&*draft, 1});
        std::erase_if(copies, [&](const Copy& copy) { return lifted.contains(copy.front()); });
        drafts_.push_back(std::move(*draft));
      }
    }
  }

  /// Fewer copies may need fewer parameters, so each draft that loses a use is made anew.
  template <typename MustGo>
  bool drop(MustGo must_go) {
    const std::vector<Draft*> changed = drop_uses(drafts_, must_go);
    for (Draft* draft : changed) {
      Copies copies;
      for (const Use& use : draft->uses) copies.push_back(use.copy);
      if (draft->known == nullptr) *draft = draft_of(copies, arena_).value_or(Draft());
    }
    std::erase_if(drafts_, [](const Draft& draft) { return draft.uses.empty(); });
    return !changed.empty();
  }

  bool drop_unwanted() { return std::erase_if(drafts_, context_.is_unwanted) > 0; }

  bool drop_what_does_not_pay() {
    const std::map<const PatchListFile*, std::ptrdiff_t> gains = count_savings(drafts_, context_);
    if (drop([&](const Use& use) { return gains.at(use.user()) <= 0; })) return true;
    if (drafts_.empty()) return false;

    const auto margin = [](const Draft& draft) {
      return draft.saves - (draft.known != nullptr ? 1 : kFewestLinesSaved);
    };
    const auto worst = std::ranges::min_element(drafts_, {}, margin);
    if (margin(*worst) >= 0) return false;
    drafts_.erase(worst);
    return true;
  }

  bool drop_what_is_held_back() {
    const Lifted held = find_obstacles(lifted_by(drafts_), lists_, obstacles_);
    return drop([&](const Use& use) { return has_entry_among(use, held); });
  }

  /// Two fragments that no word tells apart would only confuse.
  bool drop_nameless() {
    context_.name(drafts_);
    return std::erase_if(drafts_, [](const Draft& draft) { return draft.name.empty(); }) > 0;
  }

  std::span<const Occurrences> lists_;
  const ProposalContext& context_;
  Obstacles& obstacles_;
  yaml::Arena& arena_;
  std::vector<Draft> drafts_;
};

}  // namespace

std::set<const PatchOccurrence*> lifted_by(std::span<const Draft> drafts) {
  Lifted lifted;
  for (const Draft& draft : drafts) {
    for (const Use& use : draft.uses) lifted.insert(use.copy.begin(), use.copy.end());
  }
  return lifted;
}

std::map<const PatchListFile*, std::ptrdiff_t> count_savings(std::span<Draft> drafts, const ProposalContext& context) {
  // The use that gains most pays for its user's PatchSet, and the best new fragment for the Library.
  std::map<const PatchListFile*, std::pair<std::ptrdiff_t, Draft*>> payers;
  std::map<const PatchListFile*, std::ptrdiff_t> gains;
  for (Draft& draft : drafts) {
    draft.saves = -cost_of(draft);
    for (const Use& use : draft.uses) {
      const std::ptrdiff_t gain = gain_of(draft, use);
      draft.saves += gain;
      gains[use.user()] += gain;
      auto& payer = payers[use.user()];
      if (payer.second == nullptr || gain > payer.first) payer = {gain, &draft};
    }
  }
  for (const auto& [user, payer] : payers) {
    payer.second->saves -= context.lines_to_link(*user);
    gains[user] -= context.lines_to_link(*user);
  }
  const auto rank = [](const Draft& draft) { return std::pair(draft.known == nullptr, draft.saves); };
  const auto best = std::ranges::max_element(drafts, {}, rank);
  if (best != drafts.end() && best->known == nullptr) best->saves -= context.lines_of_library;
  return gains;
}

std::vector<Draft> propose(std::span<const Occurrences> lists, const ProposalContext& context, Obstacles& obstacles,
                           yaml::Arena& arena) {
  return Proposer(lists, context, obstacles, arena).run();
}

void drop_impossible_uses(std::vector<Draft>& drafts, std::span<const Occurrences> lists, Obstacles& obstacles) {
  Lifted held = lifted_by(drafts);
  std::erase_if(held, [](const PatchOccurrence* each) { return each->is_shareable; });
  do {
    drop_uses(drafts, [&](const Use& use) { return has_entry_among(use, held); });
    held = find_obstacles(lifted_by(drafts), lists, obstacles);
  } while (!held.empty());
  std::erase_if(drafts, [](const Draft& draft) { return draft.uses.empty(); });
}

}  // namespace patchset::commands::migrate
