// Prints a PatchSet with all its files inside it.
#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <utility>
#include <variant>
#include <vector>

#include "patchset/commands/common/command.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/engine/plan/fetcher.hpp"
#include "patchset/engine/plan/plan.hpp"
#include "patchset/project/library/load.hpp"

namespace patchset::commands {
namespace {

using yaml::Node;

constexpr Node kNewList{.kind = yaml::Kind::List, .style = yaml::Style::Block};

/// The files that were named by URL come from a repository of this name, which has no leave to create.
constexpr std::string_view kUrlStub = "(named by URL)";

bool may_reach_kind(const patch::Operation& operation) {
  const std::vector<path::Token>& tokens = operation.path.tokens;
  return tokens.empty() || tokens.front().text() == "kind" || tokens.front().text() == "apiVersion";
}

/// Whether it creates a resource, or might turn one into another kind.
bool may_bring_resource(const engine::Patch& each) {
  const auto* operations = std::get_if<patch::Operations>(&each.body.form);
  return each.creates || each.options.allow_kind_change.value_or(false) ||
         (operations != nullptr && std::ranges::any_of(*operations, may_reach_kind));
}

bool may_bring_resources(const engine::Plan& plan) {
  for (const auto& [name, fragment] : plan.fragments.all()) {
    for (const engine::Fragment::Part& part : fragment.parts) {
      if (const auto* each = std::get_if<engine::Patch>(&part); each != nullptr && may_bring_resource(*each))
        return true;
    }
  }
  return std::ranges::any_of(plan.entries, [](const engine::PlannedEntry& planned) {
    return std::ranges::any_of(planned.patches, may_bring_resource);
  });
}

/// Whether the bundle must still tell which of its files came from elsewhere, since those need leave to create.
bool may_need_leave(config::PatchSet patch_set, const engine::LoadSettings& settings, source::Sources& sources) {
  if (std::ranges::none_of(patch_set.all_entries(), &config::Entry::is_foreign)) return false;
  const auto has_leave = [](const config::Repository& each) { return !each.may_create.allow.empty(); };
  if (std::ranges::any_of(patch_set.repositories, has_leave) ||
      std::ranges::any_of(patch_set.fragments, library::needs_input))
    return true;
  patch_set.schemas.clear();
  std::erase_if(patch_set.patches, [](const config::Entry& each) { return !each.is_foreign(); });
  return may_bring_resources(
      *engine::load_plan(std::move(patch_set), std::make_shared<krm::Input>(), settings, sources));
}

class Bundler {
 public:
  Bundler(const config::PatchSet& patch_set, engine::LoadSettings settings, source::Sources& sources,
          Diagnostics& diagnostics)
      : patch_set_(patch_set),
        settings_(std::move(settings)),
        diagnostics_(diagnostics),
        fetcher_(patch_set, settings_, sources, diagnostics),
        keeps_origins_(may_need_leave(patch_set, settings_, sources)) {}

  /// Gives the PatchSet with its files inside it. It lives as long as this object.
  Node bundle() {
    fetcher_.prefetch();
    Node root = patch_set_.written;
    for (const auto& [field, entries] : {std::pair("schemas", &patch_set_.schemas),
                                         {"fragments", &patch_set_.fragments},
                                         {"patches", &patch_set_.patches}}) {
      std::vector<Node> items;
      for (const config::Entry& entry : *entries)
        diagnostics_.attempt([&] { items.push_back(with_bounds(with_files(entry), entry)); });
      if (!items.empty()) root = yaml::set(arena_, root, field, yaml::with_items(arena_, root[field], items));
    }
    std::vector<Node> stubs;
    for (const std::size_t position : kept_for_bounds_) {
      const Node& written = patch_set_.repositories[position].written;
      Node& stub = stubs.emplace_back();
      for (const char* field : {"name", "allow", "allowCreate"}) stub = yaml::set(arena_, stub, field, written[field]);
    }
    if (has_url_stub_) stubs.push_back(yaml::set(arena_, {}, "name", yaml::make_string(arena_, kUrlStub)));
    return yaml::set(arena_, root, "repositories", stubs.empty() ? Node() : yaml::with_items(arena_, kNewList, stubs));
  }

 private:
  /// A local file goes by its path from the root, so that the bundle is the same wherever it is made.
  [[nodiscard]] std::string origin_of(const source::File& file, const config::Entry& entry) const {
    namespace fs = std::filesystem;
    const config::Repository* repository = patch_set_.repository_of(entry);
    if (repository != nullptr && !repository->directory.empty() && fetcher_.override_of(*repository) == nullptr) {
      const fs::path top = job::real_path(fs::path(settings_.root) / repository->directory);
      return repository->directory / fs::path(file.path).lexically_relative(top);
    }
    const auto* local = std::get_if<config::LocalPath>(&entry.source);
    if (local == nullptr || fs::path(local->path).is_absolute()) return file.origin;
    return fs::path(file.origin).lexically_proximate(settings_.root);
  }

  Node with_files(const config::Entry& entry) {
    if (!engine::is_fetched(entry.source)) return entry.written;
    std::vector<Node> files;
    for (source::File& file : fetcher_.fetch(entry).files) {
      const SourceText& text = arena_.add_source(file.origin, std::move(file.bytes));
      // A file that is not YAML is refused now, rather than wherever the bundle runs.
      static_cast<void>(yaml::parse(text, arena_));
      const Node named = yaml::set(arena_, {}, "origin", yaml::make_string(arena_, origin_of(file, entry)));
      files.push_back(yaml::set(arena_, named, "text", yaml::make_string(arena_, text.text())));
    }
    // An entry in braces is opened up, so that its files can be read as `|` blocks.
    const Node opened = entry.written.style == yaml::Style::Flow
                            ? yaml::with_entries(arena_, yaml::empty_map(), entry.written.entries())
                            : entry.written;
    return yaml::set(arena_, yaml::set(arena_, opened, "path", {}), "files", yaml::with_items(arena_, kNewList, files));
  }

  /// Moves the repository's bounds to the entry. Two `allow` lists must both permit, which no single list can say,
  /// so then the repository stays, with nothing but its lists. It also stays where patches need leave.
  Node with_bounds(Node node, const config::Entry& entry) {
    if (!entry.repository && entry.is_foreign() && keeps_origins_) {
      has_url_stub_ = true;
      return yaml::set(arena_, node, "repository", yaml::make_string(arena_, kUrlStub));
    }
    if (!entry.repository) return node;
    const Node& repository = patch_set_.repositories[*entry.repository].written;
    std::vector<Node> denied;
    for (const Node& list : {node["deny"], repository["deny"]})
      denied.insert(denied.end(), list.items().begin(), list.items().end());
    if (!denied.empty()) node = yaml::set(arena_, node, "deny", yaml::with_items(arena_, kNewList, denied));
    if (keeps_origins_ || (repository["allow"].is_set() && node["allow"].is_set())) {
      kept_for_bounds_.insert(*entry.repository);
      return node;
    }
    if (repository["allow"].is_set()) node = yaml::set(arena_, node, "allow", repository["allow"]);
    return yaml::set(arena_, node, "repository", {});
  }

  const config::PatchSet& patch_set_;
  engine::LoadSettings settings_;
  Diagnostics& diagnostics_;
  yaml::Arena arena_;
  engine::Fetcher fetcher_;
  bool keeps_origins_;
  bool has_url_stub_ = false;
  std::set<std::size_t> kept_for_bounds_;
};

void run_bundle(const Request& request, Response& response) {
  const job::Job& job = request.arguments.job;
  Diagnostics& diagnostics = response.diagnostics;
  response.files_in_use = files_named_by(job);
  const config::ConfigFile file = job::read_config_file(job, diagnostics);
  const config::PatchSet& patch_set = file.patch_set;
  config::check_pins(patch_set, diagnostics);
  if (!job::apply_strict(job, patch_set, diagnostics)) return;
  if (patch_set.written["kind"].text() != "PatchSet") {
    throw Error(Code::Usage, patch_set.written.where(), "only a PatchSet can be bundled",
                "write this ConfigMap's data as an entry of a PatchSet");
  }
  Bundler bundler(patch_set, job::load_settings(job), request.sources, diagnostics);
  std::vector<Node> roots(file.stream.documents.size());
  roots[file.document] = bundler.bundle();
  if (!job::apply_strict(job, patch_set, diagnostics)) return;
  const std::string text = yaml::Rendered(file.stream, roots, true).str();
  response.output = text.substr(text.starts_with(kBom) ? kBom.size() : 0);
}

}  // namespace

Command bundle_command() {
  return {.name = "bundle",
          .help = "Print a PatchSet that needs no files and no network",
          .operand = Operand::PatchSet,
          .run = run_bundle};
}

}  // namespace patchset::commands
