// Plans and results as values: what they own, and that they can be used side by side.
#include <fmt/format.h>

#include <thread>

#include "catch.hpp"
#include "patchset/core/config/patch_set.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/engine/plan/roles.hpp"
#include "patchset/engine/run/run.hpp"

namespace patchset::engine {
namespace {

std::shared_ptr<const krm::Input> piped(std::string text) {
  auto input = std::make_shared<krm::Input>();
  input->add("<stdin>", std::move(text), "");
  return input;
}

std::shared_ptr<const Plan> plan_of(const std::string& name, const std::string& fields, source::Sources& sources) {
  Diagnostics diagnostics;
  const std::string head = fmt::format("apiVersion: patchset.dev/v1\nkind: PatchSet\nmetadata: {{name: {}}}\n", name);
  config::ConfigFile file = config::parse_config_file("set.yaml", head + fields, config::Author::User, diagnostics);
  if (diagnostics.failed()) throw Error(diagnostics.all().front());
  return load_plan(std::move(file.patch_set), std::make_shared<krm::Input>(), {}, sources);
}

std::string printed(const Result& result) {
  yaml::Arena scratch;
  const krm::InputFile& file = result.input->files().front();
  return result.documents_of(file, scratch).rendered(file).str();
}

std::string pods(std::size_t count, std::string_view labels = "") {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    text += fmt::format("---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: p{}\n{}", i, labels);
    text += "spec:\n  containers:\n  - {name: app, image: app}\n";
  }
  return text;
}

std::string label_entry(std::string_view key) {
  return fmt::format("- {{at: /metadata, patch: 'labels: {{{}: x}}'}}\n", key);
}

TEST_CASE("two PatchSets load and run at once, on one input", "[threads]") {
  source::Sources sources({});
  const std::shared_ptr<const krm::Input> input = piped(pods(500));
  const std::string misses = "- {target: {name: absent}, patch: '[{op: remove, path: /spec}]'}\n";
  std::array<Result, 2> results;
  std::array<std::string, 2> outputs;
  const auto run = [&](std::size_t slot, const std::string& name) {
    results[slot] = apply_plan(plan_of(name, "patches:\n" + label_entry(name) + misses, sources), input, {});
    outputs[slot] = printed(results[slot]);
  };
  {
    const std::jthread first(run, 0, "one");
    const std::jthread second(run, 1, "two");
  }
  for (const auto& [slot, name] : {std::pair(0, "one"), {1, "two"}}) {
    CHECK(outputs[slot] == pods(500, fmt::format("  labels:\n    {}: x\n", name)));
    REQUIRE(results[slot].diagnostics.all().size() == 1);
    CHECK(results[slot].diagnostics.all()[0].code == Code::NoMatch);
    CHECK(results[slot].diagnostics.all()[0].patch_set == name);
  }
}

TEST_CASE("one plan is applied to two inputs at once", "[threads]") {
  source::Sources sources({});
  const auto plan = plan_of("set", "patches: [{at: $containers/*, patch: 'tty: maybe'}]\n", sources);
  std::array<Result, 2> results;
  {
    const std::jthread first([&] { results[0] = apply_plan(plan, piped(pods(30)), {}); });
    const std::jthread second([&] { results[1] = apply_plan(plan, piped(pods(40)), {}); });
  }
  CHECK(results[0].diagnostics.all().size() == 30);
  CHECK(results[1].diagnostics.all().size() == 40);
  CHECK(plan->diagnostics.all().empty());
}

TEST_CASE("a result outlives all that it was made from") {
  const Result result = [] {
    source::Sources sources({});
    const std::string entry =
        "- {target: {}, options: {lists: {/spec/containers: [image]}}, patch: '{kind: Pod, "
        "metadata: {name: any}, spec: {containers: [{image: app, tty: true}]}}'}\n";
    return apply_plan(plan_of("set", "patches:\n" + entry, sources), piped(pods(1)), {.keeps_reports = true});
  }();
  REQUIRE(result.reports.at(0).changes.size() == 1);
  CHECK(yaml::to_string(result.reports.at(0).changes[0].path) == "spec.containers[image=app].tty");
  CHECK(result.reports.at(0).changes[0].cause.where().file == "patches[0]");
}

TEST_CASE("freeing old versions as the run goes changes nothing") {
  source::Sources sources({});
  std::string entries = "patches:\n";
  for (int i = 0; i < 150; ++i) {
    entries += label_entry(fmt::format("k{}", i));
    if (i % 40 == 7)
      entries += fmt::format("- {{name: m{0}, mode: ApplyAlways, at: /metadata, patch: 'labels: {{m{0}: x}}'}}\n", i);
    if (i > 100) entries += fmt::format("- {{at: $containers/*, patch: 'env: [{{name: V{}, value: x}}]'}}\n", i);
  }
  const auto plan = plan_of("set", entries, sources);
  const Result freed = apply_plan(plan, piped(pods(3)), {});
  const Result kept = apply_plan(plan, piped(pods(3)), {.keeps_reports = true});
  CHECK(freed.resources[2].root["metadata"]["labels"].size == 154);
  CHECK(printed(freed) == printed(kept));
  CHECK(freed.reports.empty());
}

TEST_CASE("a plan with an error changes nothing") {
  source::Sources sources({});
  const auto plan = plan_of("set", "patches:\n" + label_entry("a") + "- {use: absent}\n", sources);
  const Result result = apply_plan(plan, piped(pods(1)), {});
  CHECK(result.diagnostics.all().at(0).code == Code::UnknownFragment);
  CHECK(printed(result) == pods(1));
}

TEST_CASE("the index finds files by name, directory and glob") {
  krm::Input input;
  for (const std::string name : {"a.yaml", "dir/b.yaml", "dir/c.json", "dir/deep/d.yaml", "dir2/e.yaml"})
    input.add(name, pods(1), "/absent/" + name);
  const FileIndex index(input);
  const auto selected = [&](std::string_view path) {
    std::string names;
    for (const FileIndex::File* file : index.select(index.name_of("absent/dir2", path)))
      names += file->base_name() + " ";
    return names;
  };
  CHECK(selected("../a.yaml") == "a.yaml ");
  CHECK(selected("../dir/") == "b.yaml c.json ");
  CHECK(selected("../dir*/*.yaml") == "b.yaml e.yaml ");
  CHECK(selected("/absent/dir/deep") == "d.yaml ");
  CHECK(selected("../di").empty());
}

TEST_CASE("each document gets one role") {
  using krm::Role;
  krm::Input input;
  const auto add = [&](const std::string& name, std::string text) {
    input.add(name, std::move(text), "/absent/" + name);
  };
  add("kustomization.yaml", "{resources: [pod.yaml], patches: [{path: patch.yaml}], crds: [crd.yaml]}");
  for (const char* name : {"pod.yaml", "patch.yaml", "crd.yaml"}) add(name, pods(1));
  add("values.yaml", "replicas: 1");
  add("plugin.yaml", "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: labels}}");
  CHECK(assign_roles(input, FileIndex(input), Plan()) == std::vector{Role::Config, Role::Resource, Role::PatchFile,
                                                                     Role::Material, Role::Unnamed,
                                                                     Role::FunctionConfig});
}

}  // namespace
}  // namespace patchset::engine
