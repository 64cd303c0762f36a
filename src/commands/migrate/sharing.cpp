#include "sharing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "code_owners.hpp"
#include "fragment_text.hpp"
#include "names.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "plan_file.hpp"

namespace patchset::commands::migrate {

namespace {

bool replaces_whole_list(const Member& member) {
  const auto does_so = [](const yaml::Node& each) { return each["op"].text() == "replace" && each["value"].is_list(); };
  return std::ranges::any_of(member.patches,
                             [&](const yaml::Node& each) { return std::ranges::any_of(each.items(), does_so); });
}

/// A whole list that two stages each keep, although their base could have it, is promoted by copying it.
bool is_promoted_by_copying(const Draft& draft, std::span<const std::string> tops) {
  return draft.uses.size() == 2 && draft.parameters.empty() &&
         std::ranges::any_of(draft.members, replaces_whole_list) && stages_of(draft, tops).size() == 2;
}

}  // namespace

using kustomize::display_path;

Sharing::Sharing(const std::list<PatchListFile>& list_files, const MigrationContext& context, source::Sources& sources)
    : context_(context),
      library_(context.settings.library, context, sources),
      lists_(read_occurrences(list_files, context.store, context.arena)) {}

template <typename Test>
void Sharing::keep_if(Test test) {
  for (Occurrences& list : lists_) {
    for (PatchOccurrence& each : list) each.is_shareable = each.is_shareable && !test(each);
  }
}

void Sharing::keep(const PatchListFile& list_file) {
  keep_if([&](const PatchOccurrence& each) { return each.list_file == &list_file; });
}

void Sharing::keep(const Entry& entry, const std::string& reason) {
  keep_if([&](const PatchOccurrence& each) { return each.entry == &entry; });
  notes_.info(Code::NotMigrated, entry.written.where(),
              "this patch is not lifted, since a PatchSet would say: " + reason,
              "kustomize passes over this in silence; if it is a mistake, mend the patch and run this again");
}

void Sharing::follow(const kustomize::File& plan_file) {
  drafts_ = follow_plan(plan_file, drafts_, library_.taken_names());
  follows_plan_file_ = true;
}

std::vector<Move> Sharing::plan() {
  const std::set<std::string> taken = library_.taken_names();
  const ProposalContext proposal{
      .known = library_.fragments(),
      .lines_of_library = library_.lines_to_start(),
      .lines_to_link =
          [&](const PatchListFile& user) {
            const auto [found, is_new] = lines_to_link_.try_emplace(&user);
            if (is_new) found->second = lines_to_link(user, library_.link(), context_);
            return found->second;
          },
      .name = [&](std::span<Draft> drafts) { name_drafts(drafts, taken, context_.checkouts.given()); },
      // A library that is released in versions is promoted by its pins.
      .is_unwanted =
          [&](const Draft& draft) {
            return context_.settings.url.empty() && is_promoted_by_copying(draft, context_.checkouts.given());
          }};
  while (true) {
    obstacles_.clear();
    if (!follows_plan_file_) drafts_ = propose(lists_, proposal, obstacles_, context_.arena);
    drop_impossible_uses(drafts_, lists_, obstacles_);
    if (follows_plan_file_) count_savings(drafts_, proposal);
    std::vector<Move> planned = moves();
    if (!keep_files_that_must_stay(planned)) return planned;
  }
}

std::vector<Move> Sharing::moves() {
  std::map<const PatchOccurrence*, std::pair<const Draft*, const Use*>> use_at;
  std::map<const Draft*, std::string> texts;
  for (const Draft& draft : drafts_) {
    if (draft.known == nullptr) texts[&draft] = fragment_text(draft);
    for (const Use& use : draft.uses) use_at[use.copy.front()] = {&draft, &use};
  }
  const std::set<const PatchOccurrence*> lifted = lifted_by(drafts_);
  const auto is_lifted = [&](const PatchOccurrence& each) { return lifted.contains(&each); };
  std::vector<Move> moves;
  for (const Occurrences& list : lists_) {
    if (std::ranges::none_of(list, is_lifted)) continue;
    const PatchListFile& list_file = *list.front().list_file;
    Move& move = moves.emplace_back(Move{&list_file, {}, &library_.link()});
    // A use of several entries is all that their heading is about.
    std::string open_heading;
    for (const PatchOccurrence& each : list) {
      if (!is_lifted(each) && !list_file.is_kustomization()) move.lists.early.entries.push_back(*each.entry);
      if (!is_lifted(each) && each.heading == open_heading) move.headings_that_stay.insert(open_heading);
      const auto found = use_at.find(&each);
      if (found == use_at.end()) continue;
      const auto [draft, use] = found->second;
      if (!each.entry->comment().empty()) open_heading = use->copy.size() == 1 ? each.heading : "";
      const std::string text = use_text(*draft, *use);
      const std::size_t dash = yaml::Lines(text).skip_trivia(0);
      const std::string& lead = each.entry->lead;
      const std::string loose =
          list_file.is_kustomization() ? "" : lead.substr(0, lead.size() - each.entry->comment().size());
      Entry& entry = move.lists.early.entries.emplace_back(
          Entry::of(loose + text.substr(0, dash), text.substr(dash), context_.arena));
      for (const PatchOccurrence* part : use->copy) entry.replaces.push_back(part->entry);
      move.relies_on += texts[draft];
    }
  }
  return moves;
}

/// A patch file that has to stay is not lifted, since its copy in the library would no longer follow it.
bool Sharing::keep_files_that_must_stay(std::span<const Move> moves) {
  std::vector<const Move*> all;
  for (const Move& move : moves) all.push_back(&move);
  std::map<std::string, std::set<std::string>> leavers = leavers_of(all);
  std::set<std::string> files;
  for (const PatchOccurrence* each : lifted_by(drafts_)) files.insert(each->file);
  files.erase("");
  context_.protected_files.look_up(files);
  bool has_kept = false;
  for (const std::string& file : files) {
    const std::string reason = context_.checkouts.covers(file) ? context_.reason_to_keep(file, leavers[file])
                                                               : "lies outside the directories that were given";
    if (reason.empty()) continue;
    has_kept = true;
    keep_if([&](const PatchOccurrence& each) { return each.file == file; });
    notes_.info(Code::NotMigrated, {.file = display_path(file)}, "this patch is not lifted, since its file " + reason);
  }
  return has_kept;
}

LibraryFiles Sharing::library_files() const {
  std::map<std::string, std::string> texts;
  for (const Draft& draft : drafts_) {
    if (draft.known == nullptr) texts[draft.name] = fragment_text(draft);
  }
  const PatchListFile* model = drafts_.empty() ? nullptr : drafts_.front().uses.front().user();
  return {library_.link().directory, library_.files(), library_.with(texts, model)};
}

void Sharing::explain(Diagnostics& diagnostics) const {
  diagnostics.append(notes_);
  const std::set<const PatchOccurrence*> lifted = lifted_by(drafts_);
  for (const Occurrences& list : lists_) {
    for (const PatchOccurrence& each : list) {
      if (!obstacles_.contains(&each) || lifted.contains(&each)) continue;
      diagnostics.info(Code::NotMigrated, each.entry->written.where(),
                       fmt::format("this patch is not lifted, since it would run ahead of the one at line {}, which "
                                   "stays and may touch the same fields",
                                   obstacles_.at(&each)->entry->written.where().line),
                       "if their order does not matter, put that one below this one, and run this again");
    }
  }
  std::map<std::string, std::set<std::string>> fragments_of;
  for (const Draft& draft : drafts_) {
    const std::string fragment = library_.file_of(draft.name);
    for (const PatchOccurrence* each : lifted_by({&draft, 1}))
      fragments_of[each->file.empty() ? each->list_file->file->path : each->file].insert(fragment);
  }
  warn_of_lost_owners(fragments_of, diagnostics);
}

}  // namespace patchset::commands::migrate
