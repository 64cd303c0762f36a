#include "move.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "entry_removal.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/schema/catalog.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/core/source/revision.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/layout.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "patchset/project/kustomize/graph.hpp"
#include "patchset/project/rewrite/document_edit.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::migrate {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

/// kustomize skips an exec function unless it is enabled. This resource is then still there, and fails the check.
constexpr std::string_view kGuard =
    R"(# The PatchSet deletes this, so it is in a build only if kustomize skipped the PatchSet.
apiVersion: v1
kind: ConfigMap
metadata:
  name: patchset-guard
)";

constexpr std::string_view kGuardCheck = R"(# Fails the build if kustomize skipped the PatchSet.
apiVersion: builtin
kind: PatchTransformer
metadata:
  name: patchset-guard
target: {kind: ConfigMap, name: patchset-guard}
patch: |
  - {op: test, path: "/patchset did not run: build with --enable-alpha-plugins --enable-exec", value: 0}
)";

constexpr const char* kGuardEntry = R"(- patch: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: patchset-guard}, $patch: delete}
)";

std::string function_annotation(const Settings& settings) {
  if (settings.route == Route::Plugin || settings.route == Route::Compiled) return "";
  const std::string container =
      fmt::format("container:\n  image: {}\n{}  mounts:\n  - {{type: bind, src: ., dst: /source}}\n", kImage,
                  settings.url.empty() ? "" : "  network: true\n");
  return "  annotations:\n    config.kubernetes.io/function: |\n" +
         indented(settings.route == Route::Exec ? "exec: {path: patchset}" : container, 6);
}

std::string place_of_library(const std::string& root, const LibraryLink& library, const Settings& settings) {
  if (settings.url.empty())
    return "directory: " + scalar_text(fs::path(library.directory).lexically_relative(root).string());
  return "url: " + scalar_text(settings.url) + (settings.ref.empty() ? "" : "\nref: " + scalar_text(settings.ref));
}

/// Changes a repository's ref and drops its pin, which was for the old ref.
void move_to_ref(DocumentEdit& patch_set, std::size_t position, const std::string& ref) {
  yaml::Arena& arena = patch_set.arena();
  const Node list = patch_set.root()["repositories"];
  std::vector<Node> repositories(list.items().begin(), list.items().end());
  Node& repository = repositories[position];
  if (ref.empty() || repository["ref"].text() == ref) return;
  repository = yaml::set(arena, yaml::set(arena, repository, "ref", yaml::make_string(arena, ref)), "pin", {});
  patch_set.set_root(yaml::set(arena, patch_set.root(), "repositories", yaml::with_items(arena, list, repositories)));
}

/// Declares the library unless the PatchSet does, and gives the name that it has there.
std::string declare_repository(DocumentEdit& patch_set, const std::string& root, const LibraryLink& library,
                               const Settings& settings) {
  const std::span<const Node> declared = patch_set.root()["repositories"].items();
  for (std::size_t i = 0; i < declared.size(); ++i) {
    if (!leads_to_library(declared[i], root, library, settings)) continue;
    move_to_ref(patch_set, i, settings.ref);
    return std::string(declared[i]["name"].text());
  }
  std::string name = first_free(library.name, [&](const std::string& each) {
    return std::ranges::any_of(declared, [&](const Node& other) { return other["name"].text() == each; });
  });
  patch_set.add("repositories",
                fmt::format("name: {}\n{}", scalar_text(name), place_of_library(root, library, settings)),
                patch_set.root()["fragments"].exists() ? "fragments" : "patches");
  return name;
}

/// Lets a PatchSet whose paths start at `root` load the library, unless it does.
void link_library(DocumentEdit& patch_set, const std::string& root, const LibraryLink& library,
                  const Settings& settings) {
  const std::string name = declare_repository(patch_set, root, library, settings);
  const auto loads_it = [&](const Node& entry) {
    return entry["repository"].text() == name && !entry["path"].exists();
  };
  if (std::ranges::none_of(patch_set.root()["fragments"].items(), loads_it))
    patch_set.add("fragments", "repository: " + scalar_text(name), "patches");
}

using kustomize::display_path;

constexpr const char* kRunsInPlace = "# Keep this last under `components`: there it runs where `patches` would.";
constexpr const char* kRunsAhead = "# Keep this last under `components`: there it runs just before `patches`.";
constexpr const char* kComponentHead = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n";

/// Says what the last Component of a kustomization is, unless the list is in brackets.
std::string with_note_on_order(std::string text) {
  yaml::Arena arena;
  const Node list = krm::folded_field(roots_of(yaml::parse("a kustomization", text, arena)).at(0), "components");
  if (yaml::is_block_collection(list))
    text.insert(list.items().back().end, "  # Shared fragments, which run before the patches of this file.");
  return text;
}

/// Gives a PatchSet that is there already these entries.
void rewrite_patch_set(const PatchListFile& list_file, const EntryList& list, Move& move, const Settings& settings) {
  const SourceText& old = *list_file.file->stream.source;
  DocumentEdit patch_set(old.name(), std::string(old.text()));
  EntryList fitted = list_file.lists.early;
  if (&list_file == move.list_file) fitted.entries.clear();
  fitted.entries.insert(fitted.entries.end(), list.entries.begin(), list.entries.end());
  fitted.heading += list.heading;
  patch_set.replace("patches", fitted.text());
  link_library(patch_set, list_file.directory->path, *move.library, settings);
  move.early_file = list_file.file->path;
  move.files[move.early_file] = old.encode(patch_set.text());
  if (settings.route == Route::Compiled || list_file.directory->compiled_files.contains(move.early_file))
    move.to_compile.insert(move.early_file);
}

/// Writes the new PatchSets of a kustomization, and has it run them.
class Mover {
 public:
  Mover(Move& move, const MigrationContext& context)
      : move_(move), list_file_(*move.list_file), context_(context), directory_(list_file_.directory->path) {}

  void draw_up() {
    const SourceText& old = *list_file_.file->stream.source;
    const Remainder rest = move_.library != nullptr ? without_replaced_entries(move_)
                                                    : Remainder{std::string(old.text()), list_file_.fields};
    DocumentEdit kustomization(old.name(), rest.text);
    const std::vector<std::string_view>& fields = list_file_.fields;
    const bool takes_place_of_patches = move_.library == nullptr && std::ranges::count(fields, "patches") > 0;
    const std::string_view place = takes_place_of_patches ? "patches" : fields.front();
    kustomization.write_out_aliases_to(rest.emptied_fields);

    const bool needs_guard = context_.settings.route == Route::Exec;
    EntryList early = move_.lists.early;
    early.heading += rest.comments;
    early.indent = list_file_.lists.early.indent;
    const EntryList& late = move_.lists.late;
    if (list_file_.host != nullptr) {
      rewrite_patch_set(*list_file_.host, early, move_, context_.settings);
    } else if (!early.entries.empty()) {
      const fs::path root = component_directory();
      move_.early_file = add_patch_set(root, "", early, needs_guard);
      DocumentEdit component("the Component",
                             fmt::format("{}\n{}patches:\n{}", move_.library != nullptr ? kRunsAhead : kRunsInPlace,
                                         kComponentHead, indented("- none", early.indent)));
      list_transformers(component, move_.early_file, "patches", needs_guard);
      component.remove("patches");
      add_file(root / "kustomization.yaml", component.text());
      kustomization.add(krm::folded_key(kustomization.root(), "components"), root.filename(), place);
    }
    if (!late.entries.empty()) {
      // A build that skips one function skips both, so one guard is enough.
      const bool has_guard = needs_guard && early.entries.empty();
      move_.late_file = add_patch_set(directory_, "-json", late, has_guard);
      list_transformers(kustomization, move_.late_file, place, has_guard);
    }
    for (const std::string_view field : rest.emptied_fields) kustomization.remove(field);
    const bool is_new_user = move_.library != nullptr && list_file_.host == nullptr;
    move_.files[list_file_.file->path] =
        old.encode(is_new_user ? with_note_on_order(kustomization.text()) : kustomization.text());
  }

 private:
  /// Chooses the Component's directory. Patch files may lie there already, unless something reads all its files.
  [[nodiscard]] fs::path component_directory() const {
    const auto is_taken = [&](const std::string& name) {
      const fs::path path = directory_ / name;
      std::error_code missing;
      return os::is_on_disk(path) &&
             (!fs::is_directory(fs::symlink_status(path, missing)) || !kustomize::kustomization_file_in(path).empty() ||
              !context_.references.other_reader(path / "patchset.yaml").empty());
    };
    return directory_ / first_free(is_taken("patches") ? "patchset" : "patches", is_taken);
  }

  /// The name is that of the directory, unless another of its transformers has it.
  [[nodiscard]] std::string patch_set_name(const std::string& suffix) const {
    const kustomize::Tree tree = kustomize::read_tree(directory_, context_.store);
    const std::string name = kebab_case(directory_.filename().string());
    return first_free((name.empty() ? "patches" : name) + suffix, [&](const std::string& each) {
      return std::ranges::any_of(tree.plugins, [&](const kustomize::Plugin& plugin) {
        return plugin.lister == &tree.top() && plugin.config["metadata"]["name"].text() == each;
      });
    });
  }

  /// The file gets a free name like `wanted`, the kustomization's line breaks, and its `---` if it has one.
  fs::path add_file(const fs::path& wanted, std::string_view text) {
    const auto is_taken = [&](const std::string& stem) {
      return os::is_on_disk(stem + ".yaml") || os::is_on_disk(kustomize::compiled_path(stem + ".yaml"));
    };
    const std::string path = first_free(wanted.parent_path() / wanted.stem(), is_taken) + ".yaml";
    move_.files[path] = with_line_breaks(list_file_.document_start().append(text),
                                         yaml::Lines(list_file_.file->stream.source->text()).line_break(0));
    return path;
  }

  /// Gives the way from a PatchSet's directory to a file that it must be able to read.
  [[nodiscard]] std::string way_to(const fs::path& file, const fs::path& root, std::string_view what) const {
    const std::string real = job::real_path(file);
    if (!job::path_below(directory_, real)) {
      throw Error(Code::NotMigrated, {},
                  fmt::format("a PatchSet could not read {} {}, which lies outside its kustomization", what,
                              display_path(real)),
                  "put it in a library, as --share does with a repeated patch, and write the PatchSet by hand");
    }
    if (context_.settings.route == Route::Container && !job::path_below(root, real)) {
      throw Error(Code::NotMigrated, {},
                  fmt::format("a container could not see {} {}, since kustomize mounts only {}", what,
                              display_path(real), display_path(root)),
                  "move the file there, or choose another --via");
    }
    return (job::path_below(directory_, file) ? file : fs::path(real)).lexically_relative(root);
  }

  void fit_path(Entry& entry, const fs::path& root) const {
    if (list_file_.file_of(entry).empty()) return;
    const yaml::Node written = entry.node["path"];
    const std::string path = way_to((directory_ / written.text()).lexically_normal(), root, "the patch");
    if (path != written.text()) entry.text.replace(written.begin, written.end - written.begin, scalar_text(path));
  }

  /// Gives the kustomization's entries that the Component is to run, as they are or as uses.
  [[nodiscard]] std::set<const Entry*> early_entries() const {
    if (move_.library != nullptr) return move_.replaced();
    std::set<const Entry*> entries;
    for (const Entry& entry : list_file_.lists.early.entries) entries.insert(&entry);
    return entries;
  }

  [[nodiscard]] bool merges_lists() const {
    return std::ranges::any_of(early_entries(), [&](const Entry* entry) {
      const std::vector<yaml::Node> patches = roots_of(list_file_.read_patch(*entry, context_.store, context_.arena));
      return patches.empty() || std::ranges::any_of(patches, merges_a_list);
    });
  }

  /// A remote base may name an `openapi` file, which a PatchSet would not see. A remote file cannot name one.
  void check_remote(const std::string& url) const {
    if (source::is_manifest_name(url.substr(0, url.find('?')))) return;
    for (const Entry* entry : early_entries()) {
      const yaml::Node target = krm::folded_field(entry->node, "target");
      for (const yaml::Node& patch : roots_of(list_file_.read_patch(*entry, context_.store, context_.arena))) {
        const std::string_view kind = patch["kind"].text();
        const bool is_built_in = schema::Catalog().find(patch["apiVersion"].text(), kind) != nullptr &&
                                 (!target.is_set() || krm::folded_field(target, "kind").text() == kind);
        if (is_built_in || !merges_a_list(patch)) continue;
        throw Error(
            Code::NotMigrated, {},
            "it patches a list of a custom kind, which may merge by an `openapi` file of the remote base " + url,
            "write the PatchSet by hand, with the kind's schema under `schemas`");
      }
    }
  }

  /// An `openapi` file holds for a whole build, wherever in it the file is named. One that the PatchSet cannot read is
  /// an error if a patch has a list, even if that list happens to merge alike today.
  [[nodiscard]] std::string way_to_schema(const fs::path& root) const {
    const kustomize::Graph& graph = context_.checkouts.graph();
    std::set<std::string> built;
    for (const kustomize::Directory* user : graph.users_of(directory_)) built.merge(graph.reach_of(user->path));
    std::set<std::string> ways;
    for (const std::string& path : built) {
      const auto found = graph.readable().find(path);
      if (found == graph.readable().end()) continue;
      for (const kustomize::BuildInput& input : kustomize::inputs_of(*found->second)) {
        if (input.role == kustomize::BuildInput::Role::Part && input.is_remote()) check_remote(input.written);
        if (input.role != kustomize::BuildInput::Role::Schema) continue;
        const auto add_way = [&] {
          ways.insert(way_to(input.is_remote() ? input.written : input.path, root, "the `openapi` file"));
        };
        merges_lists() ? add_way() : static_cast<void>(Diagnostics().attempt(add_way));
      }
    }
    if (ways.size() > 1 && merges_lists())
      throw Error(Code::NotMigrated, {}, "its lists merge by several `openapi` files", "give all builds the same one");
    return ways.size() == 1 ? *ways.begin() : "";
  }

  fs::path add_patch_set(const fs::path& root, const std::string& suffix, EntryList list, bool has_guard) {
    for (Entry& entry : list.entries) fit_path(entry, root);
    // The guard is deleted first, so that no patch for all ConfigMaps meets it.
    if (has_guard) list.entries.insert(list.entries.begin(), {.text = kGuardEntry});
    std::string text = fmt::format("apiVersion: patchset.dev/v1\nkind: PatchSet\nmetadata:\n  name: {}\n{}",
                                   scalar_text(patch_set_name(suffix)), function_annotation(context_.settings));
    if (move_.tolerates_typos) text += "strict: false\n";
    // The PatchSet beside the kustomization has only JSON patches, which need no schema.
    if (const std::string schema = root == directory_ ? "" : way_to_schema(root); !schema.empty())
      text += "schemas:\n" + indented("- path: " + scalar_text(schema), list.indent);
    DocumentEdit patch_set("the PatchSet", text + list.text());
    if (move_.library != nullptr) link_library(patch_set, root, *move_.library, context_.settings);
    fs::path path = add_file(root / "patchset.yaml", patch_set.text());
    if (context_.settings.route == Route::Compiled) move_.to_compile.insert(path);
    return path;
  }

  /// The PatchSet goes ahead of the other transformers, which ran after the patches.
  void list_transformers(DocumentEdit& kustomization, const fs::path& patch_set, std::string_view place,
                         bool has_guard) {
    const auto add = [&](const char* field, const fs::path& file, ListEnd end) {
      kustomization.add(krm::folded_key(kustomization.root(), field), file.filename(), place, end);
    };
    if (has_guard) {
      add("resources", add_file(patch_set.parent_path() / "patchset-guard.yaml", kGuard), ListEnd::Back);
      add("transformers", add_file(patch_set.parent_path() / "patchset-guard-check.yaml", kGuardCheck), ListEnd::Front);
    }
    add("transformers", patch_set, ListEnd::Front);
  }

  Move& move_;
  const PatchListFile& list_file_;
  const MigrationContext& context_;
  fs::path directory_;  ///< This is the kustomization's directory.
};

}  // namespace

bool leads_to_library(const Node& repository, const std::string& root, const LibraryLink& library,
                      const Settings& settings) {
  using source::RepositoryId;
  if (!settings.url.empty())
    return RepositoryId::of_url(repository["url"].text(), root).is_same_as(RepositoryId::of_url(settings.url, root));
  return repository["directory"].is_set() && RepositoryId::of_directory(repository["directory"].text(), root)
                                                 .is_same_as(RepositoryId::of_directory(library.directory));
}

std::string MigrationContext::reason_to_keep(const std::string& file, const std::set<std::string>& leavers) const {
  if (std::string reason = protected_files.reason_to_keep(file); !reason.empty()) return reason;
  const std::string reader = references.other_reader(file, leavers);
  if (reader.empty()) return "";
  std::error_code missing;
  return (fs::is_symlink(reader, missing) ? "is shared through the symlink " : "is named by ") + display_path(reader);
}

std::set<const Entry*> Move::replaced() const {
  std::set<const Entry*> entries;
  for (const Entry& use : lists.early.entries) entries.insert(use.replaces.begin(), use.replaces.end());
  return entries;
}

std::set<std::string> Move::released_files() const {
  const std::set<const Entry*> gone = replaced();
  std::set<std::string> released;
  for (const Entry* entry : gone) released.insert(list_file->file_of(*entry));
  for (const Entry& entry : list_file->lists.early.entries) {
    if (!gone.contains(&entry)) released.erase(list_file->file_of(entry));
  }
  for (const Node& entry : list_file->directory->field("patchesJson6902").items())
    released.erase(kustomize::patch_file_of(*list_file->directory, entry));
  released.erase("");
  return released;
}

void draw_up(Move& move, const MigrationContext& context) {
  move.files.clear();
  move.to_compile.clear();
  if (move.list_file->is_kustomization()) return Mover(move, context).draw_up();
  rewrite_patch_set(*move.list_file, move.lists.early, move, context.settings);
}

std::ptrdiff_t lines_to_link(const PatchListFile& list_file, const LibraryLink& library,
                             const MigrationContext& context) {
  Move move{&list_file, list_file.is_kustomization() ? PatchLists() : list_file.lists, &library};
  move.lists.early.entries.push_back(Entry::of("", "- use: any\n", context.arena));
  // A file that cannot be moved is reported once it has a real move.
  if (!Diagnostics().attempt([&] { draw_up(move, context); })) return 0;
  std::ptrdiff_t lines = -1;
  for (const auto& [path, bytes] : move.files) {
    lines += count_lines(SourceText(path, bytes.value_or("")).text());
    if (os::is_on_disk(path)) lines -= count_lines(context.store.file(path).stream.source->text());
  }
  return lines;
}

}  // namespace patchset::commands::migrate
