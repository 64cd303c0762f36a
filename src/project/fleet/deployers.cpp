#include "patchset/project/fleet/deployers.hpp"

#include <fnmatch.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>

#include "patchset/base/os/files.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/source/revision.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "patchset/project/fleet/consumers.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/job/git.hpp"
#include "patchset/project/kustomize/store.hpp"

namespace patchset::fleet {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

bool may_hold_deployers(std::string_view text) {
  static const RE2 kVersion(R"(apiVersion["']?\s*:\s*["']?(?:argoproj|(?:kustomize|source)\.\w+\.fluxcd)\.io/)",
                            RE2::Latin1);
  const auto has = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  return (has("argoproj.io/") || has("fluxcd.io/")) && RE2::PartialMatch({text.data(), text.size()}, kVersion);
}

/// Gives the path in the source from which an ArtifactGenerator's `copy` brings a path of its artifact.
std::optional<fs::path> copied_from(const Node& copy, std::string_view path) {
  static const RE2 kPlace(R"(@[^/]+/*(.*?)/*(?:\*\*)?)", RE2::Latin1);
  std::string from;
  std::string to;
  const std::string written(copy["from"].text());
  if (!RE2::FullMatch(written, kPlace, &from) || !RE2::FullMatch(std::string(copy["to"].text()), kPlace, &to))
    return std::nullopt;
  const fs::path place = fs::path("/") / to / (written.ends_with("**") ? "" : fs::path(from).filename());
  const std::optional<fs::path> below = job::path_below(place, (fs::path("/") / path).lexically_normal());
  return below ? std::optional(from / *below) : std::nullopt;
}

class DeployerReader {
 public:
  DeployerReader(std::string top, std::vector<Node> documents)
      : top_(std::move(top)), documents_(std::move(documents)) {
    for (const Node& each : documents_) {
      const krm::Identity id = krm::Identity::of(each);
      if (id.kind == "GitRepository") flux_urls_.emplace(id.name, each["spec"]["url"].text());
      if (id.kind != "ArtifactGenerator") continue;
      for (const Node& artifact : each["spec"]["artifacts"].items())
        artifacts_.emplace(artifact["name"].text(), artifact);
    }
  }

  std::vector<Deployer> read() && {
    for (const Node& each : documents_) {
      const krm::Identity id = krm::Identity::of(each);
      if (id.group() == "kustomize.toolkit.fluxcd.io" && id.kind == "Kustomization") read_flux(each);
      if (id.group() != "argoproj.io") continue;
      if (id.kind == "Application") read_application(each["spec"], {});
      if (id.kind == "ApplicationSet") read_application(each["spec"]["template"]["spec"], each["spec"]["generators"]);
    }
    return std::move(found_);
  }

 private:
  /// Gives the real path of a directory of the checkout, or an empty string.
  [[nodiscard]] std::string directory_at(const fs::path& path) const {
    std::error_code missing;
    const fs::path real = fs::canonical(top_ / path.relative_path(), missing);
    return !missing && fs::is_directory(real, missing) && job::path_below(top_, real) ? real.string() : "";
  }

  /// Every repository has a top, so only for that directory must the URL tell whose it is.
  [[nodiscard]] bool is_other_repository(std::string_view url) {
    if (!remotes_) {
      remotes_.emplace();
      Diagnostics().attempt([&] {
        if (os::checkout_around(top_) != top_) return;
        for (const std::string& each :
             job::CheckoutGit(top_, "list its remotes").ask({"config", "-z", "--get-regexp", R"(^remote\..*\.url$)"}))
          remotes_->insert(source::RepositoryId::name_in(each));
      });
    }
    return !url.empty() && !remotes_->empty() && !remotes_->contains(source::RepositoryId::name_in(url));
  }

  /// `additions` has the fields that the deployer adds to the kustomization.
  void add(Deployer deployer, const Node& additions) {
    const fs::path directory = deployer.directory;
    for (const char* field : {"patches", "patchesStrategicMerge", "patchesJson6902", "components", "replicas"})
      deployer.patches_build = deployer.patches_build || !additions[field].items().empty();
    for (const Node& component : additions["components"].items()) {
      std::string real = directory_at(directory.lexically_relative(top_) / component.text());
      if (!directory.empty() && !real.empty()) deployer.components.push_back(std::move(real));
    }
    const bool is_chart =
        deployer.tool == Deployer::Tool::ArgoCd && job::identify(directory / "Chart.yaml").has_value();
    deployer.is_plain = !directory.empty() && !is_chart && kustomize::kustomization_file_in(directory).empty();
    found_.push_back(std::move(deployer));
  }

  void read_flux(const Node& kustomization) {
    const Node source = kustomization["spec"]["sourceRef"];
    const Node path = kustomization["spec"]["path"];
    std::set<std::string> directories;
    if (source["kind"].text() == "ExternalArtifact") {
      for (auto [each, end] = artifacts_.equal_range(source["name"].text()); each != end; ++each) {
        for (const Node& copy : each->second["copy"].items()) {
          if (const auto from = copied_from(copy, path.text())) directories.insert(directory_at(*from));
        }
      }
      directories.erase("");
    } else if (source.exists() || path.exists()) {
      const std::string directory = directory_at(path.text());
      const auto url = flux_urls_.find(source["name"].text());
      const bool is_git = !source["kind"].exists() || source["kind"].text() == "GitRepository";
      if (directory != top_ || (is_git && (url == flux_urls_.end() || !is_other_repository(url->second))))
        directories.insert(directory);
    }
    if (directories.empty()) directories.emplace();
    for (const std::string& directory : directories) {
      add({Deployer::Tool::Flux, place_of(path.exists() ? path : kustomization), directory, false, true},
          kustomization["spec"]);
    }
  }

  /// Gives the directories that the git generators among these find.
  void add_generated(const Node& generators, std::set<std::string>& paths) {
    for (const Node& generator : generators.items()) {
      for (const char* nested : {"matrix", "merge"}) add_generated(generator[nested]["generators"], paths);
      const Node rules = generator["git"]["directories"];
      if (rules.items().empty()) continue;
      for (const std::string& directory : all_directories()) {
        const auto has_rule = [&](bool excludes) {
          return std::ranges::any_of(rules.items(), [&](const Node& rule) {
            return (rule["exclude"].text() == "true") == excludes &&
                   fnmatch(std::string(rule["path"].text()).c_str(), directory.c_str(), FNM_PATHNAME) == 0;
          });
        };
        if (has_rule(false) && !has_rule(true)) paths.insert(directory);
      }
    }
  }

  const std::vector<std::string>& all_directories() {
    const auto visit = [&](const os::DirectoryEntry& entry) {
      if (!entry.is_directory() || entry.path.filename().string().starts_with('.')) return false;
      directories_.push_back(entry.path.lexically_relative(top_));
      return true;
    };
    if (directories_.empty()) os::walk(top_, visit, [](const fs::path&, const std::error_code&) {});
    return directories_;
  }

  void read_application(const Node& spec, const Node& generators) {
    static const RE2 kGeneratedPath(R"(\{\{\s*(?:path|\.path\.path)\s*\}\}(.*))", RE2::Latin1);
    std::vector<Node> sources(spec["sources"].items().begin(), spec["sources"].items().end());
    sources.push_back(spec["source"]);
    for (const Node& source : sources) {
      if (!source["path"].is_set() || source["chart"].is_set()) continue;
      std::set<std::string> starts;
      std::string rest(source["path"].text());
      if (RE2::FullMatch(std::string(rest), kGeneratedPath, &rest)) {
        add_generated(generators, starts);
      } else {
        starts.emplace();
      }
      for (const std::string& start : starts) {
        const std::string directory = directory_at(start + rest);
        if (directory.empty() || (directory == top_ && is_other_repository(source["repoURL"].text()))) continue;
        add({Deployer::Tool::ArgoCd, place_of(source["path"]), directory, false,
             source["directory"]["recurse"].text() == "true"},
            source["kustomize"]);
      }
    }
  }

  /// The place must outlive the parsed file, and quote nothing.
  static Location place_of(const Node& node) {
    const Location full = node.where();
    return {.file = full.file, .line = full.line};
  }

  std::string top_;
  std::vector<Node> documents_;
  std::map<std::string_view, std::string_view> flux_urls_;
  std::multimap<std::string_view, Node> artifacts_;
  std::optional<std::set<std::string>> remotes_;
  std::vector<std::string> directories_;
  std::vector<Deployer> found_;
};

}  // namespace

bool Deployer::takes(const std::string& file) const {
  if (!is_plain || !job::path_below(directory, file)) return false;
  // Flux builds a directory below that has a kustomization, and looks no further into it.
  for (fs::path above = fs::path(file).parent_path(); above != directory; above = above.parent_path()) {
    if (!recurses || file == directory) return false;
    if (tool == Tool::Flux && !kustomize::kustomization_file_in(above).empty()) return false;
  }
  return true;
}

const Deployer* deployer_that_takes(std::span<const Deployer> deployers, const std::string& file) {
  const auto found = std::ranges::find_if(deployers, [&](const Deployer& each) { return each.takes(file); });
  return found != deployers.end() ? &*found : nullptr;
}

std::vector<Deployer> find_deployers(const std::string& top, std::span<const std::string> files) {
  struct Parsed {
    yaml::Arena arena{};
    std::vector<Node> documents{};
  };
  std::vector<Parsed> parsed(files.size());
  os::in_parallel(files.size(), [&](std::size_t i) {
    Diagnostics().attempt([&] {
      std::string text = read_regular_file(files[i]);
      if (!may_hold_deployers(text)) return;
      const yaml::Stream stream = yaml::parse(kustomize::display_path(files[i]), std::move(text), parsed[i].arena);
      parsed[i].documents = krm::unpacked(stream.documents);
    });
  });
  std::vector<Node> documents;
  for (const Parsed& each : parsed) documents.insert(documents.end(), each.documents.begin(), each.documents.end());
  return DeployerReader(top, std::move(documents)).read();
}

}  // namespace patchset::fleet
