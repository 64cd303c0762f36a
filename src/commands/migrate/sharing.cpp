#include "sharing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "fragment_text.hpp"
#include "grouping.hpp"
#include "move.hpp"
#include "names.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/config/fragment.hpp"
#include "patchset/project/library/load.hpp"
#include "patchset/project/rewrite/document_edit.hpp"
#include "patchset/project/rewrite/text.hpp"
#include "proof.hpp"

namespace patchset::commands::migrate {
namespace {

/// A single patch that has no other user is written out in its combined fragment. So is one that names its resource
/// there but has a target in its own fragment, since an inner use would not notice if the resource were gone.
void decide_what_is_written_out(std::list<Draft>& drafts, std::span<const Sequence> sequences) {
  std::map<const Draft*, std::size_t> uses;
  for (const Sequence& sequence : sequences) {
    for (const Step& step : sequence) ++uses[step.draft];
  }
  for (const Draft& draft : drafts) {
    for (const Draft* part : draft.parts) ++uses[part];
  }
  for (Draft& draft : drafts) {
    std::size_t member = 0;
    for (const Draft* part : draft.parts) {
      const bool would_lose_name = draft.names_its_resource(member) && !part->names_its_resource(0);
      draft.is_written_out.push_back(part->parts.empty() && (uses[part] == 1 || would_lose_name));
      member += part->size();
    }
  }
}

void add_with_used_parts(const Draft* draft, std::set<const Draft*>& needed) {
  if (draft == nullptr || !needed.insert(draft).second) return;
  for (std::size_t i = 0; i < draft->parts.size(); ++i) {
    if (!draft->is_written_out[i]) add_with_used_parts(draft->parts[i], needed);
  }
}

/// Gives the drafts that become fragments, each after its parts, with their names and parameters.
std::vector<const Draft*> complete(std::list<Draft>& drafts, std::span<const Sequence> sequences,
                                   const TargetLibrary& library, std::span<const std::string> tops) {
  decide_what_is_written_out(drafts, sequences);
  std::set<const Draft*> needed;
  for (const Sequence& sequence : sequences) {
    for (const Step& step : sequence) add_with_used_parts(step.draft, needed);
  }
  std::vector<Draft*> by_use;
  for (Draft& draft : drafts) {
    if (needed.contains(&draft)) by_use.push_back(&draft);
  }
  std::vector<const Draft*> in_order(by_use.begin(), by_use.end());

  // The most used get the plainest names.
  std::ranges::stable_sort(by_use, std::greater(), [](const Draft* each) { return each->sites.size(); });
  TakenNames taken;
  for (const std::string& name : library.taken_names()) taken.emplace(name, nullptr);
  for (Draft* draft : by_use) {
    draft->parameters = parameters_of(*draft);
    draft->name = fragment_name(*draft, taken, tops);
    taken.emplace(draft->name, draft);
  }
  return in_order;
}

/// Writes the entries of one list.
class ConsumerWriter {
 public:
  ConsumerWriter(const std::map<const Draft*, FragmentText>& written, const TargetLibrary& library, yaml::Arena& arena)
      : written_(written), library_(library), arena_(arena) {}

  void write(const Sequence& sequence, Move& move) && {
    const bool is_early = sequence.front().occurrences.front()->list == &move.list_file->lists.early;
    EntryList& list = is_early ? move.lists.early : move.lists.late;
    list.entries.clear();
    std::set<const Draft*> used;
    for (const Step& step : sequence) {
      list.entries.push_back(step.stays() ? *step.occurrences.front()->entry : use_for(step));
      if (step.draft != nullptr && used.insert(step.draft).second) move.relies_on += written_.at(step.draft).whole;
    }
    // A blank line that set an entry apart from the one above it has no place at the top.
    std::string& lead = list.entries.front().lead;
    lead.erase(0, lead.find_first_not_of('\n'));
  }

 private:
  Entry use_for(const Step& step) {
    const Draft* draft = step.draft;
    const PatchOccurrence& first = *step.occurrences.front();
    const bool has_target = draft != nullptr ? draft->needs_target(step.occurrences) : step.known_needs_target;
    // kustomize fails when the resource that a merge patch names is gone, and so should the use.
    const bool has_lost_name = first.is_named && (has_target || (draft != nullptr && !draft->names_its_resource(0)));
    const Target target = draft != nullptr ? draft->shortened(first.target) : first.target;
    return Entry::of(
        lead_for(step),
        use_text(draft != nullptr ? draft->name : step.known_fragment, has_target ? &target : nullptr,
                 draft != nullptr ? arguments_for(*draft, step.occurrences) : step.known_arguments, has_lost_name),
        arena_);
  }

  [[nodiscard]] std::set<std::string> comments_of_fragment(const Step& step) const {
    if (step.draft != nullptr) return written_.at(step.draft).comments;
    const std::vector<const engine::Fragment*> known = library_.fragments();
    const yaml::Node document =
        (*std::ranges::find(known, step.known_fragment, [](const auto* each) { return each->name.text(); }))->document;
    const std::vector<std::string_view> comments =
        comments_in(*document.source, {&document, 1}, document.begin, document.end);
    return {comments.begin(), comments.end()};
  }

  /// Gives the comments of the copies that the fragment lacks.
  std::string lead_for(const Step& step) {
    const std::set<std::string> shared = comments_of_fragment(step);
    std::string lead = step.occurrences.front()->entry->lead.starts_with('\n') ? "\n" : "";
    for (const PatchOccurrence* occurrence : step.occurrences) {
      std::set<std::string>& said = said_of_place_[occurrence->place];
      const std::set<std::string> said_before = said;
      for (const std::string& comment : occurrence->comments) {
        const bool is_the_files =
            (occurrence->entry->lead + occurrence->entry->text).find(comment) == std::string::npos;
        if (!shared.contains(comment) && !(is_the_files && said_before.contains(comment))) lead += comment + "\n";
        said.insert(comment);
      }
    }
    return lead;
  }

  const std::map<const Draft*, FragmentText>& written_;
  const TargetLibrary& library_;
  yaml::Arena& arena_;
  std::map<std::string, std::set<std::string>> said_of_place_;  ///< A file that several entries name is quoted once.
};

}  // namespace

namespace fs = std::filesystem;

TargetLibrary::TargetLibrary(const std::string& path, const MigrationContext& context, source::Sources& sources) {
  std::error_code fault;
  const fs::path top = (fs::weakly_canonical(fs::absolute(path), fault) / "").parent_path();
  if (fault || (fs::exists(top, fault) && !fs::is_directory(top, fault)))
    throw Error(Code::Usage, {.file = path}, "this cannot be the library's directory", "name a directory, new or not");
  link_ = {kebab_case(top.filename().string()), top};
  if (fs::exists(top / config::kLibraryFile, fault)) {
    plan_ = library::load_library(path, {}, sources).plan;
    if (plan_->diagnostics.failed()) throw Error(first_error(plan_->diagnostics));
    index_ = &context.store.file(job::real_path(top / config::kLibraryFile));
    link_.name = kebab_case(plan_->patch_set.name);
  }
  if (link_.name.empty()) link_.name = "library";
  choose_directory();
  for (const FoundPatchSet& each : context.references.patch_sets())
    note_fragments_beside(each, context.settings, sources);
}

/// A PatchSet that loads two fragments of one name fails.
void TargetLibrary::note_fragments_beside(const FoundPatchSet& user, const Settings& settings,
                                          source::Sources& sources) {
  if (user.config["fragments"].size < 2) return;
  Diagnostics faults;
  config::PatchSet others;
  faults.attempt([&] { others = config::decode(user.config, faults); });
  const auto is_of_library = [&](const config::Entry& entry) {
    const config::Repository* repository = others.repository_of(entry);
    if (repository != nullptr) return leads_to_library(repository->written, user.root, link_, settings);
    const fs::path path = (fs::path(user.root) / entry.written["path"].text()).lexically_normal();
    return job::path_below(link_.directory, path).has_value();
  };
  if (faults.failed() || std::erase_if(others.fragments, is_of_library) == 0) return;
  others.patches.clear();
  others.schemas.clear();
  const auto plan = engine::load_plan(std::move(others), std::make_shared<krm::Input>(), {.root = user.root}, sources);
  for (const auto& [name, fragment] : plan->fragments.all()) names_of_users_.emplace(name);
}

/// Chooses the one directory that the Library lists, if it is that simple, or else one whose files are all fragments.
void TargetLibrary::choose_directory() {
  std::error_code fault;
  const fs::path top = link_.directory;
  std::set<fs::path> listed;
  if (index_ != nullptr) {
    for (const yaml::Node& path : config::decode_library(index_->stream.documents, index_->path, "fragments")) {
      if (fs::is_directory(top / path.text(), fault))
        listed.insert((fs::path(path.text()) / "").lexically_normal().parent_path());
    }
  }
  const auto is_in_the_way = [&](const std::string& name) {
    return !listed.contains(name) && fs::exists(top / name, fault) && !fs::is_empty(top / name, fault);
  };
  directory_ = listed.size() == 1 ? *listed.begin() : fs::path(first_free("fragments", is_in_the_way));
  is_listed_ = listed.contains(directory_);
}

std::vector<const engine::Fragment*> TargetLibrary::fragments() const {
  std::vector<const engine::Fragment*> all;
  if (plan_ == nullptr) return all;
  for (const auto& [name, fragment] : plan_->fragments.all()) all.push_back(&fragment);
  return all;
}

std::set<std::string> TargetLibrary::taken_names() const {
  std::set<std::string> names = names_of_users_;
  for (const engine::Fragment* each : fragments()) names.emplace(each->name.text());
  std::error_code missing;
  for (const os::DirectoryEntry& each : os::disk().list(link_.directory / directory_, missing))
    names.insert(each.path.stem());
  return names;
}

std::vector<std::string> TargetLibrary::files() const {
  if (plan_ == nullptr) return {};
  std::vector<std::string> paths = {fs::path(link_.directory) / config::kLibraryFile};
  for (const auto& [path, role] : plan_->local_files) paths.push_back(path);
  return paths;
}

Changes TargetLibrary::with(const std::map<std::string, std::string>& fragments) const {
  const fs::path top = link_.directory;
  Changes changes;
  for (const auto& [name, text] : fragments) changes[(top / directory_ / (name + ".yaml")).lexically_normal()] = text;
  if (fragments.empty() || is_listed_) return changes;

  const std::string entry = "path: " + scalar_text((directory_ / "").string());
  if (index_ == nullptr) {
    changes[top / config::kLibraryFile] =
        fmt::format("apiVersion: patchset.dev/v1\nkind: Library\nmetadata:\n  name: {}\nfragments:\n- {}\n",
                    scalar_text(link_.name), entry);
    return changes;
  }
  const SourceText& old = *index_->stream.source;
  DocumentEdit library(old.name(), std::string(old.text()));
  library.add("fragments", entry);
  changes[index_->path] = old.encode(library.text());
  return changes;
}

Sharing plan_sharing(std::span<const std::vector<PatchOccurrence>> lists, const TargetLibrary& library,
                     std::span<const std::string> tops, yaml::Arena& arena) {
  std::vector<Sequence> sequences;
  for (const std::vector<PatchOccurrence>& occurrences : lists) {
    Sequence& sequence = sequences.emplace_back();
    for (const PatchOccurrence& occurrence : occurrences) sequence.push_back({{&occurrence}});
  }
  std::list<Draft> drafts;
  reuse_fragments(sequences, library.fragments());
  draft_repeated_patches(sequences, drafts);
  combine_fragments(sequences, drafts);

  Sharing sharing;
  std::map<const Draft*, FragmentText> written;
  std::map<std::string, std::string> texts;
  for (const Draft* draft : complete(drafts, sequences, library, tops)) {
    texts[draft->name] = written.emplace(draft, fragment_text(*draft, written)).first->second.own;
    sharing.fragments.push_back({draft->name, draft->sites.size() * draft->size(), draft->count_users()});
  }
  std::ranges::sort(sharing.fragments, {}, &NewFragment::name);
  sharing.library = library.with(texts);
  for (const Sequence& sequence : sequences) {
    if (std::ranges::all_of(sequence, &Step::stays)) continue;
    const PatchListFile* list_file = sequence.front().occurrences.front()->list_file;
    if (sharing.moves.empty() || sharing.moves.back().list_file != list_file)
      sharing.moves.push_back({list_file, list_file->lists, &library.link()});
    ConsumerWriter(written, library, arena).write(sequence, sharing.moves.back());
    for (const Step& step : sequence) {
      for (const PatchOccurrence* occurrence : step.occurrences) {
        if (!step.stays() && !occurrence->file.empty()) sharing.lifted_files.insert(occurrence->file);
      }
    }
  }
  return sharing;
}

}  // namespace patchset::commands::migrate
