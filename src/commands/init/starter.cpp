#include "starter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "patchset/base/diag/redact.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/config/fragment.hpp"
#include "patchset/core/config/patch_set.hpp"
#include "patchset/core/source/refs.hpp"
#include "patchset/project/fleet/versions.hpp"
#include "patchset/project/library/fragments.hpp"
#include "patchset/project/library/load.hpp"
#include "patchset/project/rewrite/prover.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::init {
namespace {

namespace fs = std::filesystem;
using rewrite::scalar_text;

constexpr const char* kExamplePatch = R"(# - target: {kind: Deployment}
#   patch:
#     spec:
#       replicas: 3
)";

constexpr const char* kExampleFragment = R"(description: Sets the number of replicas.
parameters:
  replicas: {description: How many., type: integer, minimum: 1, default: 3}
patches:
- target: {kind: Deployment}
  patch:
    spec:
      replicas: {$param: replicas}
)";

constexpr const char* kExampleInput = R"(apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    patchset.dev/use: scale
spec:
  replicas: 1
)";

constexpr const char* kExampleResult = R"(apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
)";

std::string document_head(std::string_view schema, std::string_view kind, std::string_view name) {
  return fmt::format(
      "# yaml-language-server: $schema={}\napiVersion: patchset.dev/v1\nkind: {}\nmetadata:\n  name: {}\n", schema,
      kind, scalar_text(name));
}

std::string lines_for_library(const PinnedLibrary& library) {
  const source::Revision& revision = library.revision;
  const std::string name = scalar_text(revision.name);
  return fmt::format(R"(repositories:
- name: {0}
  url: {1}
  ref: {2}
  pin:
    ref: {2}
    commit: {3}
fragments:
- repository: {0}
)",
                     name, scalar_text(revision.url), scalar_text(revision.ref), scalar_text(revision.pin)) +
         (library.has_schemas ? fmt::format("schemas:\n- repository: {}\n", name) : "");
}

/// Takes the library's name, and whether it lists schemas, from its library.yaml.
void read_index(PinnedLibrary& library, source::Sources& sources, Diagnostics& notes) {
  const std::unique_ptr<source::FileTree> tree = sources.open(library.revision, notes);
  if (!tree->contains(config::kLibraryFile)) {
    throw Error(
        Code::SourceNotFound, {},
        fmt::format("{} has no {} at {}", describe(library.revision), config::kLibraryFile, library.revision.ref),
        "choose another version with --ref, or make it a library with `patchset init --library`");
  }
  source::File file = std::move(tree->read(config::kLibraryFile).front());
  yaml::Arena arena;
  const yaml::Stream stream = yaml::parse(file.origin, std::move(file.bytes), arena);
  library.has_schemas = !config::decode_library(stream.documents, file.origin, "schemas").empty();
  const std::string name = kebab_case(yaml::roots_of(stream).at(0)["metadata"]["name"].text());
  library.revision.name = name.empty() ? "library" : name;
}

/// Loads the fragments as the new PatchSet will, and gives the first that works without arguments.
std::string fragment_for_example(const PinnedLibrary& library, source::Sources& sources) {
  Diagnostics faults;
  const config::ConfigFile file = config::parse_config_file(kPatchSetFile, patch_set_text("new", kSchemaFile, library),
                                                            config::Author::User, faults);
  const auto plan = library::load_fragments_of(file.patch_set, {.root = "."}, sources);
  faults.append(plan->diagnostics);
  if (faults.failed()) throw Error(faults.first_error());
  const auto has_default = [](const library::ParameterDescription& each) { return each.default_value.has_value(); };
  for (const library::FragmentDescription& each : library::describe_fragments(plan->fragments)) {
    if (each.deprecated.empty() && each.creates.empty() && std::ranges::all_of(each.parameters, has_default))
      return each.name;
  }
  return "";
}

}  // namespace

PinnedLibrary pin_library(const std::string& url, const std::string& ref, const fs::path& directory,
                          source::Sources& sources, Diagnostics& notes) {
  PinnedLibrary library{.revision = {.url = url, .ref = ref, .base = fs::current_path()}};
  source::Revision& revision = library.revision;
  const source::Endpoint endpoint = source::check_revision(revision).endpoint;
  if (redact_urls(url) != url) {
    throw Error(Code::InvalidUrl, {}, "the --url holds credentials, and would be written into the PatchSet",
                "leave them to git's credential helper");
  }
  if (ref.empty()) revision.ref = fleet::newest_versions("", sources.refs(revision, notes)).of_all;
  if (revision.ref.empty()) revision.ref = "HEAD";
  revision.pin = sources.resolve(revision, notes);
  read_index(library, sources, notes);
  library.fragment = fragment_for_example(library, sources);
  if (endpoint.scheme.empty() && endpoint.host.empty() && fs::path(url).is_relative()) {
    const fs::path way = fs::weakly_canonical(fs::absolute(url)).lexically_relative(directory);
    revision.url = way.string().starts_with('.') ? way : "." / way;
  }
  return library;
}

std::string patch_set_text(const std::string& name, const std::string& schema,
                           const std::optional<PinnedLibrary>& library) {
  const bool uses_fragment = library && !library->fragment.empty();
  return document_head(schema, "PatchSet", name) + (library ? lines_for_library(*library) : "") +
         "# To try the example, delete the [] and the \"# \" of each line below it.\npatches: []\n" +
         (uses_fragment ? fmt::format("# - use: {}\n", scalar_text(library->fragment)) : kExamplePatch);
}

std::vector<std::pair<std::string, std::string>> library_texts(const std::string& name) {
  return {
      {std::string(config::kLibraryFile),
       document_head(kSchemaFile, "Library", name) + "fragments:\n- path: fragments/\n"},
      {"fragments/scale.yaml", document_head(std::string("../") + kSchemaFile, "Fragment", "scale") + kExampleFragment},
      {"tests/scale/input.yaml", kExampleInput},
      {"tests/scale/expected.yaml", kExampleResult},
  };
}

}  // namespace patchset::commands::init
