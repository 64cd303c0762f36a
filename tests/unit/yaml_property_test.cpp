#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "catch.hpp"
#include "patchset/diag/diagnostic.hpp"
#include "patchset/source/local.hpp"
#include "patchset/yaml/render.hpp"
#include "random_yaml.hpp"

namespace patchset::yaml {
namespace {

void gather_entries(const YAML::Node& map, std::map<std::string, YAML::Node>& entries) {
  for (const auto& entry : map) {
    if (entry.first.Scalar() != "<<" || entry.first.Tag() != "?") entries.emplace(entry.first.Scalar(), entry.second);
  }
  for (const auto& entry : map) {
    if (entry.first.Scalar() == "<<" && entry.first.Tag() == "?") gather_entries(entry.second, entries);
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

bool yaml_cpp_agrees(const std::string& text, const Node& ours) {
  try {
    return agrees(YAML::Load(text), ours);
  } catch (const YAML::Exception&) {
    return false;
  }
}

/// A line that was not kept, or nothing. Lines are compared without their breaks, which are checked apart.
std::string first_lost_line(const RandomEditor& editor, std::string_view output, bool beside_block_scalars) {
  std::vector<std::string_view> lines = split_lines(output);
  auto next = lines.begin();
  for (const std::string_view line : editor.untouched_lines()) {
    const auto found = std::find(editor.moved_any() ? lines.begin() : next, lines.end(), line);
    if (found != lines.end()) {
      next = found + 1;
      continue;
    }
    // A comment that would join a block scalar moves left, and an unterminated one gains a `-` when text follows it.
    const std::size_t first = line.find_first_not_of(' ');
    const bool moved_left = first != std::string_view::npos && line[first] == '#' &&
                            output.find(line.substr(first)) != std::string_view::npos;
    if (!(beside_block_scalars && moved_left)) return "[" + std::string(line) + "]";
  }
  return "";
}

/// Makes `edits` edits, checks the output, and says whether yaml-cpp could be asked for a second opinion.
bool check_edits(const std::string& text, std::mt19937& random, std::size_t edits) {
  Arena arena;
  const SourceText& source = arena.add_source("input", text);
  const Stream stream = parse(source, arena);
  std::vector<Node> roots;
  for (const Document& document : stream.documents) roots.push_back(document.root);
  REQUIRE(Rendered(stream, roots).str() == text);

  RandomEditor editor(source, arena, random);
  for (std::size_t i = 0; i < edits && !roots.empty(); ++i) {
    if (Node& root = roots[random() % roots.size()]; root.is_collection()) root = editor.edit(root);
  }
  const std::string output = Rendered(stream, roots).str();
  INFO("output:\n" << output);
  const Stream again = parse(arena.add_source("output", output), arena);
  REQUIRE(again.documents.size() == roots.size());
  for (std::size_t i = 0; i < roots.size(); ++i) REQUIRE(equal(again.documents[i].root, roots[i]));

  const bool has_block_scalar = output.find_first_of("|>") != std::string::npos;
  const bool may_be_unterminated = has_block_scalar && !text.ends_with('\n');
  const std::string lost = first_lost_line(editor, output, has_block_scalar);
  if (!may_be_unterminated || lost.find_first_of("|>") == std::string::npos) {
    CAPTURE(lost);
    REQUIRE(lost.empty());
  }
  if (text.find("\r\n") != std::string::npos) {
    REQUIRE(std::ranges::count(output, '\r') == std::ranges::count(output, '\n'));
  }
  REQUIRE(output.starts_with(kBom) == text.starts_with(kBom));
  return roots.size() == 1 && yaml_cpp_agrees(text, stream.documents[0].root) && yaml_cpp_agrees(output, roots[0]);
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
  // libyaml has read every output. yaml-cpp 0.7 misreads some valid YAML, such as an empty value with an anchor.
  CHECK(seconded > seeds * 8 / 10);
}

TEST_CASE("random edits to the files in $PATCHSET_CORPUS", "[.corpus]") {
  const char* directory = std::getenv("PATCHSET_CORPUS");
  REQUIRE(directory != nullptr);
  for (const source::File& file : source::read_local({.restricted = false}, directory, {})) {
    const std::size_t seeds = rounds(file.bytes.size() > 50'000 ? 3 : 60);
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
      std::mt19937 random(seed);
      INFO(file.origin << ", seed " << seed << ", input:\n" << file.bytes.substr(0, 2000));
      check_edits(file.bytes, random, 1 + seed % 3);
    }
  }
}

}  // namespace patchset::yaml
