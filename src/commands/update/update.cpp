#include "update.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "patchset/base/text/suggest.hpp"
#include "patchset/core/source/revision.hpp"
#include "patchset/core/source/url.hpp"

namespace patchset::commands::update {
namespace {

using source::RepositoryId;
using source::Revision;

/// This chooses the repositories that an update is for.
class RepositoryChoice {
 public:
  /// Throws Error for a word that fits no repository, and for a new ref that could be meant for several.
  RepositoryChoice(const fleet::Checkouts& checkouts, const UpdateRequest& request);

  /// A name also stands for the same repository where it has another name or none. Only a PatchSet that has the name
  /// itself keeps its other names for that repository apart.
  [[nodiscard]] bool includes(const source::Revision& repository, const fleet::Consumer& consumer) const;

 private:
  [[nodiscard]] bool is_named(const source::Revision& repository) const;

  const UpdateRequest& request_;
  std::set<source::RepositoryId> declared_;  ///< These are the chosen ones among those under `repositories`.
};

std::vector<Revision> repositories_of_all(const fleet::Checkouts& checkouts) {
  std::vector<Revision> all;
  for (const fleet::Consumer& consumer : checkouts.consumers) {
    if (!consumer.diagnostics.failed())
      std::ranges::move(engine::repositories_of(consumer.patch_set, consumer.settings.root), std::back_inserter(all));
  }
  return all;
}

/// A URL as it is written in a PatchSet counts too, since a relative path means something else where the user is.
bool answers_to(const Revision& repository, std::string_view word) {
  return source::names_repository(word, repository) || (!word.empty() && repository.url == word);
}

void check_is_known(const std::string& word, const std::vector<Revision>& all, const fleet::Checkouts& checkouts) {
  if (std::ranges::any_of(all, [&](const Revision& each) { return answers_to(each, word); })) return;
  // A faulty PatchSet may have the repository, and its own error says more.
  if (std::ranges::any_of(checkouts.consumers, [](const fleet::Consumer& each) { return each.diagnostics.failed(); }))
    return;
  std::set<std::string_view> names;
  for (const Revision& each : all) {
    if (!each.name.empty()) names.insert(each.name);
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  throw Error(Code::Usage, {.file = checkouts.consumers.size() == 1 ? checkouts.consumers.front().path : ""},
              fmt::format("there is no repository named {}", word), suggest(word, candidates, "the repositories are"));
}

/// Teams may have their own name for a repository, or their own mirror of it. Where both differ it is another one.
void check_is_one_repository(const std::vector<Revision>& chosen) {
  std::set<std::string> names;
  std::set<RepositoryId> ids;
  for (const Revision& each : chosen) {
    const RepositoryId id = RepositoryId::of(each);
    if (id.empty()) continue;
    const bool is_new = ids.insert(id).second;
    if (!each.name.empty()) names.insert(each.name);
    if (each.name.empty() && is_new) names.insert(source::parse_endpoint(each.url).shown_url());
  }
  if (names.size() < 2 || ids.size() < 2) return;
  throw Error(Code::Usage, {},
              fmt::format("--to could be meant for any of the repositories {}", fmt::join(names, ", ")),
              fmt::format("name those that it is for, as in `--to REF --repository {}`", *names.begin()));
}

RepositoryChoice::RepositoryChoice(const fleet::Checkouts& checkouts, const UpdateRequest& request)
    : request_(request) {
  if (!request.to.empty() && request.latest)
    throw Error(Code::Usage, {}, "--to does not go with --latest", "give one of the two");
  if (!request.to.empty()) source::check_ref(request.to);
  std::vector<Revision> all = repositories_of_all(checkouts);
  for (const std::string& word : request.repositories) check_is_known(word, all, checkouts);
  for (const Revision& each : all) {
    if (!each.name.empty() && !each.url.empty() && (request.repositories.empty() || is_named(each)))
      declared_.insert(RepositoryId::of(each));
  }
  if (request.to.empty() || !request.repositories.empty()) return;
  if (!declared_.empty()) std::erase_if(all, [](const Revision& each) { return each.name.empty(); });
  check_is_one_repository(all);
}

bool RepositoryChoice::is_named(const Revision& repository) const {
  return std::ranges::any_of(request_.repositories,
                             [&](const std::string& word) { return answers_to(repository, word); });
}

bool RepositoryChoice::includes(const Revision& repository, const fleet::Consumer& consumer) const {
  const bool is_declared = !repository.name.empty();
  if (request_.repositories.empty() && (is_declared || request_.to.empty() || declared_.empty())) return true;
  if (is_named(repository)) return true;
  const RepositoryId id = RepositoryId::of(repository);
  const auto is_meant_instead = [&](const Revision& each) { return is_named(each) && RepositoryId::of(each) == id; };
  return declared_.contains(id) &&
         (!is_declared ||
          std::ranges::none_of(engine::repositories_of(consumer.patch_set, consumer.settings.root), is_meant_instead));
}

/// Takes one PatchSet through the steps of an update. Between steps, all that the next one needs is fetched together.
class Mover {
 public:
  Mover(Update& update, const UpdateRequest& request, fleet::LookupCache& lookups)
      : update_(update), consumer_(*update.consumer), request_(request), lookups_(lookups) {}

  void choose_repositories(const RepositoryChoice& choice) {
    const std::vector<config::Repository>& repositories = consumer_.patch_set.repositories;
    for (std::size_t position = 0; position < repositories.size(); ++position) {
      const config::Repository& each = repositories[position];
      const source::Revision written = engine::revision_of(each, consumer_.settings.root);
      if (!choice.includes(written, consumer_)) continue;
      if (!each.directory.empty() && !request_.repositories.empty()) {
        update_.diagnostics.info(Code::NoEffect, each.written.where(),
                                 fmt::format("the repository {} is a directory, and needs no pin", each.name));
      }
      if (!each.url.empty()) add_move({.repository = position, .name = written.name, .written = written});
    }
  }

  void choose_git_urls(const RepositoryChoice& choice) {
    for (const config::Entry* entry : consumer_.patch_set.all_entries()) {
      const auto* url = std::get_if<config::GitUrl>(&entry->source);
      const auto is_for_it = [&](const Move& move) { return !move.repository && has_git_url(*entry, move.written); };
      if (url == nullptr || std::ranges::any_of(update_.moves, is_for_it)) continue;
      const source::Revision written = engine::revision_of(*url, consumer_.settings.root);
      const Location where = config::source_field(entry->written).where();
      if (!choice.includes(written, consumer_)) {
        if (request_.repositories.empty()) {
          update_.diagnostics.info(Code::NoEffect, where, "this git URL is of another repository, and is not moved",
                                   "to move it, give `--to REF`, and its URL to --repository");
        }
      } else if (consumer_.file == nullptr || (request_.to.empty() && !request_.latest)) {
        update_.diagnostics.info(Code::NoEffect, where, "a git URL in `path` has no pin, and stays as it is",
                                 "declare it under `repositories` of a PatchSet");
      } else {
        add_move({.name = source::parse_endpoint(url->url).shown_url(), .written = written});
      }
    }
  }

  void list_wanted_tags(std::vector<source::Revision>& to_list) const {
    for (const Move& move : update_.moves) {
      if (needs_tags(move)) to_list.push_back(revision(move, move.ref));
    }
  }

  void choose_refs(std::vector<source::Revision>& to_fetch) {
    keep_moves_that_pass([&](Move& move) {
      if (needs_tags(move)) look_at_tags(move);
      to_fetch.push_back(revision(move, move.ref));
      if (has_past(move)) to_fetch.push_back(move.written);
    });
  }

  void pin(Comparer& comparer) {
    keep_moves_that_pass([&](Move& move) {
      engine::Fetcher fetcher(consumer_.patch_set, consumer_.settings, lookups_.sources(), update_.diagnostics);
      move.commit = fetcher.resolve(revision(move, move.ref), place_of(move));
      if (move.repository) {
        compare_repository(move, *move.repository, comparer);
      } else {
        compare_git_urls(move, comparer);
      }
    });
  }

 private:
  void add_move(Move move) {
    move.old_ref = move.written.ref.empty() ? "HEAD" : move.written.ref;
    move.ref = request_.to.empty() ? move.old_ref : request_.to;
    move.old_commit = move.repository ? move.written.pin : source::as_commit_id(move.old_ref).value_or("");
    update_.moves.push_back(std::move(move));
  }

  void compare_repository(Move& move, std::size_t position, Comparer& comparer) {
    const config::Repository& repository = consumer_.patch_set.repositories[position];
    move.is_current = move.commit == move.old_commit && move.ref == move.old_ref &&
                      (repository.pinned_ref == repository.ref || repository.pinned_ref == move.ref);
    if (move.is_current) return;
    const source::Revision after = revision(move, move.ref, move.commit);
    move.comparison = comparer.compare(consumer_, position, past_of(move), after);
    warn_of_deprecations(move, repinned(consumer_, position, after));
  }

  void compare_git_urls(Move& move, Comparer& comparer) {
    move.is_current = move.ref == move.old_ref || move.commit == move.old_commit;
    if (!move.is_current)
      move.comparison = comparer.compare_urls(consumer_, move.written, past_of(move), revision(move, move.commit));
  }

  template <typename Step>
  void keep_moves_that_pass(const Step& step) {
    std::vector<Move> passed;
    for (Move& move : update_.moves) {
      if (update_.diagnostics.attempt([&] { step(move); })) passed.push_back(std::move(move));
    }
    update_.moves = std::move(passed);
  }

  [[nodiscard]] yaml::Node place_of(const Move& move) const {
    if (move.repository) return consumer_.patch_set.repositories[*move.repository].written;
    for (const config::Entry* entry : consumer_.patch_set.all_entries()) {
      if (has_git_url(*entry, move.written)) return config::source_field(entry->written);
    }
    return {};
  }

  [[nodiscard]] static source::Revision revision(const Move& move, const std::string& ref,
                                                 const std::string& pin = {}) {
    return {move.written.name, move.written.url, ref, pin, move.written.base};
  }

  [[nodiscard]] bool needs_tags(const Move& move) const {
    return (request_.latest || request_.looks_for_newer) &&
           (fleet::is_version(move.ref) || source::as_commit_id(move.ref));
  }

  [[nodiscard]] static bool has_past(const Move& move) { return !move.old_commit.empty() || move.ref != move.old_ref; }

  void look_at_tags(Move& move) {
    const auto look = [&](Diagnostics& notes) {
      move.newest = lookups_.newest(revision(move, move.ref), place_of(move), notes);
    };
    if (!request_.latest || source::as_commit_id(move.ref)) {
      // The tags are only to be mentioned. If the server cannot be reached, resolving the ref will say so.
      Diagnostics unheard;
      unheard.attempt([&] { look(unheard); });
      return;
    }
    look(update_.diagnostics);
    if (move.newest && !move.newest->own.empty()) move.ref = move.newest->of_same_major;
  }

  /// Gives the commit that the PatchSet had, if that can be fetched. It goes by no ref, which the pin may not fit.
  source::Revision past_of(Move& move) const {
    if (!has_past(move)) return {};
    Diagnostics unheard;
    const bool is_there = unheard.attempt([&] {
      const source::Revision old = move.old_commit.empty() ? move.written : revision(move, "", move.old_commit);
      move.past_commit = lookups_.sources().resolve(old, unheard);
    });
    move.past = is_there ? Move::Past::Compared : Move::Past::CannotFetch;
    return revision(move, move.past_commit, move.past_commit);
  }

  /// A fragment may also be used through the PatchSet's own fragments, and those of its other repositories.
  void warn_of_deprecations(const Move& move, const config::PatchSet& moved) {
    const library::Names& deprecated = move.comparison->fragments.deprecated;
    if (deprecated.empty()) return;
    const auto plan = lookups_.fragments_of(moved, consumer_.settings);
    const library::Names asked = lookups_.asked_for(consumer_, *plan, update_.diagnostics).names;
    for (const std::string& name : library::with_all_they_use(asked, plan->fragments)) {
      if (!deprecated.contains(name)) continue;
      update_.diagnostics.add(
          {.severity = Severity::Warning,
           .code = Code::Deprecated,
           .where = {.file = consumer_.path},
           .message = fmt::format("it uses the fragment {}, which {} {} deprecates: {}", name, move.name, move.ref,
                                  move.comparison->after->fragments.find(name)->deprecated),
           .advisory = true});
    }
  }

  Update& update_;
  const fleet::Consumer& consumer_;
  const UpdateRequest& request_;
  fleet::LookupCache& lookups_;
};

}  // namespace

bool Update::changes_file() const { return !is_left && !std::ranges::all_of(moves, &Move::is_current); }

engine::Override override_for(const Move& move, const std::string& commit) {
  if (move.repository) return {.name = move.name, .ref = commit};
  return {.name = move.written.url, .ref = commit, .replaced_ref = move.written.ref};
}

std::vector<engine::Override> Update::new_versions() const {
  std::vector<engine::Override> versions;
  for (const Move& move : moves) {
    if (!move.is_current) versions.push_back(override_for(move, move.commit));
  }
  return versions;
}

std::vector<Update> plan_updates(const fleet::Checkouts& checkouts, const UpdateRequest& request,
                                 source::Sources& sources, const os::Progress& progress) {
  const RepositoryChoice choice(checkouts, request);
  std::vector<Update> updates;
  for (const fleet::Consumer& each : checkouts.consumers)
    updates.push_back({.consumer = &each, .diagnostics = each.diagnostics});
  fleet::LookupCache lookups(checkouts, sources);

  std::vector<source::Revision> to_list;
  for (Update& update : updates) {
    if (update.diagnostics.failed()) continue;
    Mover mover(update, request, lookups);
    mover.choose_repositories(choice);
    mover.choose_git_urls(choice);
    mover.list_wanted_tags(to_list);
  }
  sources.prefetch_refs(to_list);

  std::vector<source::Revision> to_fetch;
  for (Update& update : updates) Mover(update, request, lookups).choose_refs(to_fetch);
  fleet::prefetch_revisions(std::move(to_fetch), sources);

  Comparer comparer(lookups);
  os::work_through(updates.size(), "updating PatchSets", progress,
                   [&](std::size_t position) { Mover(updates[position], request, lookups).pin(comparer); });
  return updates;
}

}  // namespace patchset::commands::update
