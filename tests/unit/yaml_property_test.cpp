#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "catch.hpp"
#include "patchset/source/local.hpp"
#include "random_yaml.hpp"

namespace patchset::yaml {
namespace {

void gather_entries(const YAML::Node& map, std::map<std::string, YAML::Node>& entries) {
  const auto merges = [](const YAML::Node& key) { return key.Scalar() == "<<" && key.Tag() == "?"; };
  for (const auto& entry : map) {
    if (!merges(entry.first)) entries.emplace(entry.first.Scalar(), entry.second);
  }
  for (const auto& entry : map) {
    if (merges(entry.first) && entry.second.IsMap()) gather_entries(entry.second, entries);
  }
}

bool agrees(const YAML::Node& theirs, const Node& ours) {
  if (ours.is_null()) return theirs.IsNull();
  if (ours.is_scalar()) return theirs.IsScalar() && theirs.Scalar() == ours.text();
  if (ours.is_list()) {
    return theirs.IsSequence() &&
           std::equal(theirs.begin(), theirs.end(), ours.items().begin(), ours.items().end(), agrees);
  }
  if (!theirs.IsMap()) return false;
  std::map<std::string, YAML::Node> entries;
  gather_entries(theirs, entries);
  return entries.size() == ours.size && std::ranges::all_of(entries, [&](const auto& entry) {
           return ours.find(entry.first) != nullptr && agrees(entry.second, ours[entry.first]);
         });
}

bool yaml_cpp_agrees(const std::string& text, const std::vector<Node>& roots) {
  try {
    return std::ranges::equal(YAML::LoadAll(text), roots, agrees);
  } catch (const YAML::Exception&) {
    return false;
  }
}

/// Edits the text, checks the output, and says whether yaml-cpp gave a second opinion.
bool check_edits(const std::string& text, std::mt19937& random, std::size_t edits) {
  Arena arena;
  const Stream stream = parse(arena.add_source("input", text), arena);
  const Trial unedited = try_edits(stream, arena, random, {});
  REQUIRE(unedited.fault.empty());

  const Trial trial = try_edits(stream, arena, random, {.edits = edits});
  INFO(trial.fault << "\noutput:\n" << trial.output.substr(0, 4000));
  CHECK(trial.fault.empty());
  if (!trial.fault.empty() || trial.output.empty() || !yaml_cpp_agrees(text, unedited.roots)) return false;
  CHECK(yaml_cpp_agrees(trial.output, trial.roots));
  return true;
}

std::size_t rounds(std::size_t usual) {
  const char* asked = std::getenv("PATCHSET_ROUNDS");
  return asked != nullptr ? std::stoul(asked) : usual;
}

}  // namespace

TEST_CASE("random edits to random documents read back and leave other lines alone") {
  std::size_t seconded = 0;
  const std::size_t seeds = rounds(3000);
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    const std::string text = random_document(random);
    INFO("seed " << seed << ", input:\n" << text);
    seconded += check_edits(text, random, 1 + seed % 3) ? 1 : 0;
  }
  CHECK(seconded > seeds * 8 / 10);
}

TEST_CASE("random edits to the files in $PATCHSET_CORPUS", "[.corpus]") {
  const char* directory = std::getenv("PATCHSET_CORPUS");
  REQUIRE(directory != nullptr);
  for (const source::File& file : source::read_local({.restricted = false}, directory, {})) {
    const std::size_t seeds = file.bytes.size() > 50'000 ? 3 : rounds(60);
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
      std::mt19937 random(seed);
      INFO(file.origin << ", seed " << seed << ", input:\n" << file.bytes.substr(0, 2000));
      check_edits(file.bytes, random, 1 + seed % 3);
    }
  }
}

}  // namespace patchset::yaml
