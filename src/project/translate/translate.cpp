#include "patchset/project/translate/translate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "created.hpp"
#include "ejection.hpp"
#include "guarded.hpp"
#include "kustomize_merge.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/path/pod.hpp"
#include "patchset/engine/plan/own_annotations.hpp"
#include "patchset/engine/run/run.hpp"
#include "plain_patch.hpp"
#include "refusal.hpp"

namespace patchset::translate {
namespace {

using engine::Creation;
using engine::Patch;
using engine::Turn;
using path::Access;
using yaml::Node;

constexpr std::string_view kHowToReview = R"(#
# To review this file, read the lines under each "Changes", and the patches that have no guards.
# The guards change nothing. They make kustomize fail once an edit elsewhere calls for another compile.
# A target has the name and namespace that its resource was first written with.

)";

/// Refuses a source that kustomize could not follow, whatever the resources are.
void check_source(const config::Entry& entry, const engine::Plan& plan) {
  if (entry.mode) {
    throw refusal("an entry with a mode goes by its record of earlier runs, which kustomize cannot keep",
                  "remove `mode`: a build starts from its bases each time, so it needs none");
  }
  if (std::holds_alternative<config::ConfigMapKeys>(entry.source)) {
    throw refusal("this entry takes its patches from the build itself, so they could change unnoticed",
                  "name their file with `path`");
  }
  const auto merges_a_list = [](const engine::PlannedEntry& planned) {
    return std::ranges::any_of(planned.patches,
                               [](const Patch& each) { return !each.body.is_json() && has_list(each.body.written); });
  };
  if (std::holds_alternative<config::InputSchemas>(entry.source) &&
      (!plan.patch_set.fragments.empty() || std::ranges::any_of(plan.entries, merges_a_list))) {
    throw refusal("this entry takes schemas from the build itself, so the keys of their lists could change unnoticed",
                  "name the CRD's file with `path`");
  }
}

/// Runs `step`, and gives the refusal that it throws the entry's place.
template <typename Step>
void at_entry(const Node& entry, Step step) {
  try {
    step();
  } catch (const Error& error) {
    Diagnostic fault = error.diagnostic();
    fault.where = entry.where();
    fault.where.excerpt.clear();
    throw Error(std::move(fault));
  }
}

/// A part holds patches in a row that depend on the resources. It has one set of guards, and one result for each.
struct Part {
  std::vector<const Patch*> patches{};
  bool is_opt_ins = false;
};

/// Goes through a run again, patch by patch, with the resources as they were at each moment.
class Translator {
 public:
  Translator(const engine::Result& run, const Settings& settings, std::span<const Node> awaited)
      : run_(run),
        plan_(*run.plan),
        settings_(settings),
        awaited_(awaited),
        out_(prefix_for(plan_.patch_set.name)),
        resources_(resources_at_start(run)),
        created_(std::span(resources_).first(run.input->items().size()), settings) {
    for (const Turn& turn : run.turns) {
      std::span<const Turn>& own = turns_[engine::comes_from_opt_in(*turn.patch) ? nullptr : turn.patch];
      own = {own.empty() ? &turn : own.data(), &turn + 1};
    }
  }

  Translation run() && {
    for (const config::Entry* entry : plan_.patch_set.all_entries())
      at_entry(entry->written, [&] { check_source(*entry, plan_); });
    if (!plan_.patch_set.fragments.empty())
      at_entry(plan_.patch_set.fragments.front().written, [&] { write_opt_ins(); });
    for (const engine::PlannedEntry& planned : plan_.entries)
      at_entry(planned.entry->written, [&] { write_entry(planned); });
    if (out_.text().empty()) out_.add("ReplacementTransformer", "nothing", "replacements: []\n");
    return {(has_guards_ ? std::string(kHowToReview) : "") + out_.text(), created_.text()};
  }

 private:
  static std::vector<krm::Resource> resources_at_start(const engine::Result& run) {
    std::vector<krm::Resource> resources(run.resources.size());
    for (std::size_t position = 0; position < run.input->items().size(); ++position) {
      resources[position] = krm::Resource::of(run.resources[position].original, run.plan->scopes());
      resources[position].role = run.resources[position].role;
    }
    return resources;
  }

  [[nodiscard]] std::string prefix_for(std::string_view name) const {
    std::string prefix = lower_case(name);
    constexpr std::string_view kOurName = "patchset";
    for (std::size_t at = 0; settings_.ejects && (at = prefix.find(kOurName)) != std::string::npos;)
      prefix.replace(at, kOurName.size(), "patches");
    return prefix;
  }

  /// Gives `fragment NAME, from REPOSITORY at REF`.
  [[nodiscard]] std::string describe(const engine::Fragment& fragment) const {
    const config::Repository* repository = plan_.patch_set.repository_of(*fragment.entry);
    std::string name = fmt::format("fragment {}", fragment.name.text());
    if (settings_.ejects) return std::string(fragment.name.text());
    if (repository == nullptr) return name;
    if (repository->url.empty()) return fmt::format("{}, from {}", name, repository->name);
    return fmt::format("{}, from {} at {}", name, repository->name, repository->ref_or_head());
  }

  void begin(std::string origin, std::string_view name) {
    origin_ = std::move(origin);
    name_ = name;
    out_.heading(origin_);
  }

  void write_entry(const engine::PlannedEntry& planned) {
    const config::Entry& entry = *planned.entry;
    if (!planned.uses.empty()) {
      const engine::Fragment& fragment = *planned.uses.front().fragment;
      begin(describe(fragment), fragment.name.text());
    } else {
      begin(settings_.ejects     ? ""
            : entry.name.empty() ? "an entry of the PatchSet's own"
                                 : fmt::format("entry {}", entry.name),
            entry.name);
    }
    const bool is_one_part = changes_own_scope(planned) || std::ranges::any_of(planned.patches, &Patch::creates);
    Part part;
    for (const Patch& patch : planned.patches) {
      if (is_one_part || !is_plain(patch, turns_[&patch], plan_)) {
        part.patches.push_back(&patch);
        continue;
      }
      write_part(std::exchange(part, {}));
      if (must_match(patch) && !names_its_resource(patch, turns_[&patch])) write_demand(patch);
      write_plain(patch, turns_[&patch], resources_, name_, out_);
      for (const Turn& turn : turns_[&patch]) advance(turn);
    }
    write_part(part);
  }

  /// kustomize says nothing of a target that selects nothing, so the first resource must stay one that it selects.
  void write_demand(const Patch& patch) {
    const std::size_t first = turns_[&patch].front().position;
    const krm::Resource& resource = resources_[first];
    const Target target = reach_of(patch).target;
    const Address brief = Address::of(first, resources_, true);
    path::Footprint read;
    note_selection(patch, resource, brief, read);
    if (settings_.ejects || (read.empty() && target == Target{.kind = target.kind, .name = target.name})) {
      return out_.add_demand(fmt::format("{}-{}-{}", name_, target.kind, target.name),
                             brief.replacement_fields(resource), settings_.ejects);
    }
    at_start_ = resources_;
    outcomes_.clear();
    demand(first);
    note_choice(patch, first);
    Outcome& outcome = outcomes_.at(first);
    outcome.after = outcome.before;
    has_guards_ = true;
    write_guarded({&outcome, 1}, {}, name_, out_);
  }

  void write_opt_ins() {
    Part part{.is_opt_ins = true};
    std::set<std::string> fragments;
    for (const engine::UnfoldedUse& unfolded : run_.opt_ins) {
      fragments.insert(describe(*unfolded.uses.front().fragment));
      for (const Patch& patch : unfolded.patches) part.patches.push_back(&patch);
    }
    const std::string asked = fragments.empty() ? "none yet" : fmt::format("{}", fmt::join(fragments, "; "));
    begin(settings_.ejects ? (fragments.empty() ? "" : asked) : fmt::format("opt-ins: {}", asked), "opt-ins");
    write_part(part);
  }

  [[nodiscard]] std::vector<Creation> creations_of(const Part& part) const {
    const std::set<const Patch*> patches(part.patches.begin(), part.patches.end());
    std::vector<Creation> creations = run_.creations;
    std::erase_if(creations, [&](const Creation& each) { return !patches.contains(each.patch); });
    return creations;
  }

  [[nodiscard]] bool must_match(const Patch& patch) { return demands_a_match(patch) && !turns_[&patch].empty(); }

  [[nodiscard]] Watched watched_by(const Part& part, std::span<const Creation> creations) {
    Watched watched{.awaited = {awaited_.begin(), awaited_.end()}};
    if (part.is_opt_ins) watched.add({.annotations = std::string(krm::kUse)});
    for (const Patch* patch : std::span(part.patches).first(part.is_opt_ins ? 0 : part.patches.size())) {
      const bool has_no_other = patch->creates_once() || (patch->names_one_resource() && must_match(*patch));
      if (has_no_other && engine::sees_everything(*patch)) continue;
      Reach reach = reach_of(*patch);
      if (reach.needs_pod) {
        const auto kinds = path::kinds_with_own_pods(patch->options.at.front().pod_templates.get());
        reach.target.kind = fmt::format("{}", fmt::join(kinds, "|"));
        watched.has_workloads = true;
      }
      watched.add(reach.target);
    }
    for (const Creation& creation : run_.creations) {
      if (creation.outcome == Creation::Outcome::Made && resources_[creation.position].deleted())
        watched.awaited.push_back(run_.resources[creation.position].root);
    }
    // A resource that comes to have the name of a created one would stand in its way.
    std::map<std::string_view, std::set<std::string>> names;
    for (const Creation& creation : creations) {
      const krm::Identity id = krm::Identity::of(run_.resources[creation.position].original);
      if (creation.outcome == Creation::Outcome::Made) names[id.kind].insert(literal_pattern(id.name));
    }
    for (const auto& [kind, patterns] : names)
      watched.add({.kind = literal_pattern(kind), .name = fmt::format("{}", fmt::join(patterns, "|"))});
    return watched;
  }

  /// Gives null for a resource that the part itself creates, since all of that follows from what else was read.
  Outcome* outcome_for(std::size_t position) {
    if (at_start_[position].deleted()) return nullptr;
    const auto [found, is_new] = outcomes_.try_emplace(position);
    Outcome& outcome = found->second;
    if (!is_new) return &outcome;
    outcome.resource = &at_start_[position];
    outcome.before = krm::hide_bookkeeping(arena_, outcome.resource->root);
    outcome.attempt([&] { outcome.address = Address::of(position, at_start_, settings_.ejects); });
    return &outcome;
  }

  void note(std::size_t position, const path::Footprint& footprint) {
    Outcome* outcome = outcome_for(position);
    for (std::size_t i = 0; outcome != nullptr && i < footprint.size(); ++i) outcome->touched.add(footprint[i]);
  }

  /// Notes why the patch did or did not apply to a resource that it may reach, as that is now.
  void note_choice(const Patch& patch, std::size_t position) {
    const krm::Resource& resource = resources_[position];
    if (resource.deleted()) return;
    path::Footprint footprint;
    note_selection(patch, resource, outcomes_.at(position).address, footprint);
    const Node visible = krm::hide_bookkeeping(arena_, resource.root);
    for (const path::Path& at : patch.options.at) {
      if (patch.selector.matches(resource)) std::ignore = at.search(visible, {{}, visible}, &footprint);
    }
    note(position, footprint);
  }

  void take(const Turn& turn) {
    note(turn.position, turn.footprint);
    advance(turn);
  }

  void advance(const Turn& turn) {
    resources_[turn.position] = turn.after;
    remove_served_opt_ins(turn.position);
  }

  /// The engine keeps their annotations until the run ends, but here they go as soon as they are served.
  void remove_served_opt_ins(std::size_t position) {
    const auto is_served = [&](const engine::OptIn& each) { return served_.contains({position, each.word}); };
    Node& root = resources_[position].root;
    std::vector<engine::OptIn> words = engine::read_opt_ins(root);
    if (std::erase_if(words, is_served) > 0) root = engine::with_opt_ins(root, words, arena_);
  }

  /// A resource stands in for a creation only while it has that identity, and is the same only with that content.
  void note_existing(const Creation& creation) {
    demand(creation.position);
    path::Footprint footprint;
    for (const char* key : {"name", "namespace"})
      footprint.push_back({Access::Kind::Value, {{.key = "metadata"}, {.key = key}}});
    if (creation.outcome == Creation::Outcome::Same && creation.position < run_.input->items().size()) {
      for (const auto& [key, value] : resources_[creation.position].root.entries()) {
        if (key.text() != "apiVersion" && key.text() != "kind" && key.text() != "metadata")
          path::note_key(&footprint, Access::Kind::Value, {}, key.text());
      }
    }
    note(creation.position, footprint);
  }

  void note_creation(const Creation& creation) {
    if (creation.outcome != Creation::Outcome::Made) note_existing(creation);
    if (creation.target) demand(*creation.target);
    const std::optional<std::size_t> witness = namespace_witness(creation);
    if (!witness) return;
    demand(*witness);
    note(*witness, {{Access::Kind::Value, {{.key = "metadata"}, {.key = "namespace"}}}});
  }

  /// Tells whether the creation takes whatever namespace the build has, for want of any other.
  [[nodiscard]] bool takes_namespace_of_build(const Creation& creation) const {
    const bool has_placed_target = creation.target && (run_.resources[*creation.target].name.ns != krm::kNoNamespace ||
                                                       krm::is_namespace(run_.resources[*creation.target].id));
    return !has_placed_target && run_.resources[creation.position].name.ns != krm::kNoNamespace &&
           !std::get<patch::Merge>(creation.patch->body.form).patch.node["metadata"]["namespace"].is_set();
  }

  /// Gives a resource whose namespace changes whenever the creation's would.
  [[nodiscard]] std::optional<std::size_t> namespace_witness(const Creation& creation) const {
    if (!takes_namespace_of_build(creation)) return creation.target;
    if (!run_.settings.kustomization_namespace.empty()) return std::nullopt;
    const auto is_namespaced = [](const krm::Resource& each) {
      return !each.deleted() && each.name.ns != krm::kNoNamespace;
    };
    const auto found = std::ranges::find_if(at_start_, is_namespaced);
    return found != at_start_.end() ? std::optional<std::size_t>(found - at_start_.begin()) : std::nullopt;
  }

  void demand(std::size_t position) {
    if (Outcome* outcome = outcome_for(position)) outcome->must_exist = true;
  }

  /// The opt-ins of one resource take their turns together, and end with the removal of their annotations.
  void replay_opt_ins(const Part& part) {
    std::vector<std::size_t> asking;
    for (const auto& [position, outcome] : outcomes_) asking.push_back(position);
    const auto note_choices = [&](std::size_t position) {
      const std::vector<engine::OptIn> words = engine::read_opt_ins(at_start_[position].root);
      for (const Patch* patch : part.patches) {
        if (std::ranges::find(words, outermost_fragment(*patch), &engine::OptIn::name) != words.end())
          note_choice(*patch, position);
      }
    };
    std::ranges::for_each(asking, note_choices);
    for (const Turn& turn : turns_[nullptr]) {
      take(turn);
      if (outcomes_.contains(turn.position)) note_choices(turn.position);
    }
    for (const std::size_t position : asking) settle_opt_ins(position);
  }

  static std::string_view outermost_fragment(const Patch& patch) {
    const engine::Use* use = patch.via;
    while (use->outer != nullptr) use = use->outer;
    return use->fragment->name.text();
  }

  void settle_opt_ins(std::size_t position) {
    const auto read = [&](std::string_view key) {
      note(position, {{Access::Kind::Value, {{.key = "metadata"}, {.key = "annotations"}, {.key = key}}}});
    };
    read(krm::kUse);
    for (const engine::OptIn& opt_in : engine::read_opt_ins(at_start_[position].root)) {
      if (!opt_in.is_for(plan_.patch_set.name)) continue;
      read(std::string(engine::kWithPrefix).append(opt_in.name));
      served_.emplace(position, opt_in.word);
    }
    remove_served_opt_ins(position);
  }

  void replay_entry(const Part& part) {
    for (const Patch* patch : part.patches) {
      for (const Turn& turn : turns_[patch]) outcome_for(turn.position);
      if (must_match(*patch)) demand(turns_[patch].front().position);
    }
    for (const Patch* patch : part.patches) {
      for (auto& [position, outcome] : outcomes_) {
        note_choice(*patch, position);
        // Whether a use with a target creates anything may hang on any resource that it selects.
        outcome.must_exist = outcome.must_exist || (patch->creates_once() && !engine::sees_everything(*patch));
      }
      for (const Turn& turn : turns_[patch]) take(turn);
    }
  }

  void write_part(const Part& part) {
    if (part.patches.empty() && !part.is_opt_ins) return;
    const std::vector<Creation> creations = creations_of(part);
    const Watched watched = watched_by(part, creations);
    at_start_ = resources_;
    outcomes_.clear();
    for (const std::size_t position : watched.select(at_start_)) outcome_for(position);
    for (const Creation& creation : creations) {
      if (creation.outcome == Creation::Outcome::Made) {
        resources_[creation.position] = krm::Resource::of(run_.resources[creation.position].original, plan_.scopes());
        resources_[creation.position].is_created = true;
      }
      note_creation(creation);
    }
    part.is_opt_ins ? replay_opt_ins(part) : replay_entry(part);

    std::vector<Outcome> outcomes;
    for (auto& [position, outcome] : outcomes_) {
      outcome.after = krm::hide_bookkeeping(arena_, resources_[position].root);
      outcomes.push_back(std::move(outcome));
    }
    has_guards_ = has_guards_ || (!settings_.ejects && !outcomes.empty());
    settings_.ejects ? write_ejected(outcomes, resources_, plan_.catalog, name_, out_)
                     : write_guarded(outcomes, watched, name_, out_);
    for (const Creation& creation : creations) {
      if (creation.outcome == Creation::Outcome::Made && !resources_[creation.position].deleted())
        created_.add(resources_[creation.position], takes_namespace_of_build(creation), origin_, name_, out_);
    }
  }

  const engine::Result& run_;
  const engine::Plan& plan_;
  Settings settings_;
  std::span<const Node> awaited_;
  Transformers out_;
  std::vector<krm::Resource> resources_;  ///< One that is yet to be created counts as deleted.
  CreatedFile created_;
  std::map<const Patch*, std::span<const Turn>> turns_;        ///< Those of all opt-ins are under null.
  std::set<std::pair<std::size_t, std::string_view>> served_;  ///< These are positions, with the words of opt-ins.
  bool has_guards_ = false;
  yaml::Arena arena_;

  // These describe the entry and the part at hand.
  std::string origin_;
  std::string name_;
  std::vector<krm::Resource> at_start_;
  std::map<std::size_t, Outcome> outcomes_;
};

}  // namespace

Translation translate(const engine::Result& run, const Settings& settings, std::span<const Node> awaited) {
  engine::RunSettings again = run.settings;
  again.keeps_reports = again.keeps_turns = true;
  const engine::Result repeated = engine::apply_plan(run.plan, run.input, again);
  try {
    return Translator(repeated, settings, awaited).run();
  } catch (const Error& error) {
    return {.refusal = error.diagnostic()};
  }
}

}  // namespace patchset::translate
