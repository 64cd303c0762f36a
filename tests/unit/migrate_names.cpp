#include <list>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "../../src/commands/migrate/names.hpp"
#include "catch.hpp"

namespace patchset::commands::migrate {
namespace {

using Names = std::vector<std::string>;

/// Holds drafts for the Deployment `web`, whose users exist only in memory.
class WebDrafts {
 public:
  /// `file` is what each user calls its patch file.
  const Draft& add(const std::string& patch, const Names& directories = {"a", "b"}, const std::string& file = "") {
    Draft& draft = drafts_.emplace_back();
    draft.members.push_back({.target = Target{{"kind", "Deployment"}, {"name", "web"}},
                             .patches = yaml::roots_of(yaml::parse("a patch", patch, arena_))});
    for (const std::string& directory : directories) {
      User& user = users_.emplace_back();
      user.directory.path = "/nowhere/" + directory;
      user.list_file.directory = &user.directory;
      user.occurrence.list_file = &user.list_file;
      user.occurrence.file = file;
      draft.uses.emplace_back().copy.push_back(&user.occurrence);
    }
    return draft;
  }

  void drop_last() { drafts_.pop_back(); }

  Names names(std::set<std::string> taken = {}) {
    name_drafts(drafts_, std::move(taken), Names{"/nowhere"});
    Names all;
    all.reserve(drafts_.size());
    for (const Draft& draft : drafts_) all.push_back(draft.name);
    return all;
  }

 private:
  struct User {
    kustomize::Directory directory;
    PatchListFile list_file;
    PatchOccurrence occurrence;
  };

  yaml::Arena arena_;
  std::list<User> users_;
  std::vector<Draft> drafts_;
};

TEST_CASE("a fragment is named and described by what it does") {
  const auto [patch, name, description] = GENERATE(table<std::string, std::string, std::string>({
      {"spec: {replicas: 3}", "set-web-replicas", "Sets replicas in the Deployment web."},
      {"- {op: remove, path: /spec/strategy}", "remove-web-strategy", "Removes strategy in the Deployment web."},
      {"$patch: delete", "delete-web-deployment", "Deletes the Deployment web."},
      {"spec: {replicas: 3, paused: true, minReadySeconds: 1}", "configure-web",
       "Sets replicas, paused and minReadySeconds in the Deployment web."},
  }));
  WebDrafts drafts;
  CHECK(describe(drafts.add(patch)) == description);
  CHECK(drafts.names() == Names{name});
}

TEST_CASE("a fragment keeps the name that people gave its files, unless that only says what is patched") {
  const auto [file, name] = GENERATE(table<std::string, std::string>({
      {"high-availability-patch.yaml", "high-availability"},
      {"web-deployment.yaml", "set-web-replicas"},
  }));
  WebDrafts drafts;
  drafts.add("spec: {replicas: 3}", {"a", "b"}, file);
  CHECK(drafts.names() == Names{name});
}

TEST_CASE("fragments that do the same are told apart by the stages of their users") {
  WebDrafts drafts;
  drafts.add("spec: {replicas: 3}", {"overlays/eu-production", "overlays/production-west"});
  drafts.add("spec: {replicas: 1}", {"overlays/eu-staging", "overlays/staging-west"});
  CHECK(drafts.names() == Names{"set-web-replicas-for-production", "set-web-replicas-for-staging"});
}

TEST_CASE("a fragment is not named after a stage that its twin serves too") {
  WebDrafts drafts;
  drafts.add("metadata: {annotations: {example.com/wave: a, example.com/force: b}}", {"prod/a", "prod/b"});
  const Draft& twin =
      drafts.add("metadata: {annotations: {example.com/wave: a, hook: b}}", {"prod/production-c", "dev"});
  CHECK(drafts.names() == Names{"set-web-annotations", ""});
  CHECK(stages_of(twin, Names{"/nowhere"}) == std::set<std::string>{"dev", "prod"});
  drafts.drop_last();
  CHECK(drafts.names() == Names{"set-web-annotations"});
}

TEST_CASE("a fragment gets no name if the library has one for the same deed") {
  WebDrafts drafts;
  drafts.add("spec: {replicas: 3}");
  CHECK(drafts.names({"set-web-replicas"}) == Names{""});
}

TEST_CASE("a parameter is named by as many keys as tell its place from the others") {
  const auto [places, names] = GENERATE(table<std::vector<KeyTrail>, Names>({
      {std::vector<KeyTrail>{KeyTrail{"spec", "replicas"}}, Names{"replicas"}},
      {std::vector<KeyTrail>{KeyTrail{"env", "LOG_LEVEL", "value"}}, Names{"logLevel"}},
      {std::vector<KeyTrail>{KeyTrail{"metadata", "labels", "example.com/owner"}}, Names{"owner"}},
      {std::vector<KeyTrail>{KeyTrail{"resources", "limits", "cpu"}}, Names{"limitsCpu"}},
      {std::vector<KeyTrail>{KeyTrail{"app", "image"}, KeyTrail{"proxy", "image"}}, Names{"appImage", "proxyImage"}},
  }));
  CHECK(parameter_names(places) == names);
}

}  // namespace
}  // namespace patchset::commands::migrate
