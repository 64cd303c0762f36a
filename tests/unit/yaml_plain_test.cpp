#include <array>
#include <atomic>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "catch.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/render.hpp"
#include "random_yaml.hpp"

namespace patchset::yaml {
namespace {

constexpr std::string_view kPlainManifest = R"(# head
kind: Pod # why
spec:
  containers:
  - name: app
    args: ["--port=80", 'it''s', a b, {k: [1.5, ~], "q": -x}, []]
    image: example.com:80/app#1
    env:
      - name: é
        value:
      -
        value: "a\n\"b\""
      - - 0x1F
        - yes
      -

  script: |
    one

      # two
  on: some words
    - carried on
  below:
    text
--- # next
- a: |-
   x
- 8080 : true
  <<: {b: 1}
)";

/// The manifest with a few tokens put in, and a few characters taken out.
std::string mangled_manifest(std::mt19937& random) {
  constexpr auto kTokens = std::to_array<std::string_view>(
      {" ",   "  ", "\n", "\n  ", "\n    ",  "\n\n",  ":",  ": ", ":\n", "-",        "- ",  "#", " #",
       "'",   "\"", "\\", "[",    "]",       "{",     "}",  ",",  "|",   "|-",       "+",   ">", "?",
       "&a ", "*a", "!",  "%",    "\n---\n", "\n...", "\t", "\r", "x",   "\xC2\x85", "\xC3"});
  std::string text(kPlainManifest);
  for (std::size_t changes = 1 + random() % 3; changes > 0; --changes) {
    const std::size_t place = random() % text.size();
    const std::size_t removed = random() % 2 == 0 ? 0 : random() % 6;
    text.replace(place, removed, random() % 4 == 0 ? "" : kTokens[random() % kTokens.size()]);
  }
  return random() % 4 == 0 ? text.substr(0, random() % text.size()) : text;
}

std::string large_list(std::size_t items) {
  std::string text = "items:\n";
  for (std::size_t i = 0; i < items; ++i) {
    text += "- spec:\n    padding: [a, b, c, d, e, f, " + std::string(2000, 'x') + "]\n";
    text += "    number: " + std::to_string(i) + "\n";
  }
  return text;
}

}  // namespace

TEST_CASE("plain YAML is read without libyaml, and as libyaml reads it") {
  const ReaderTrial trial = compare_readers(SourceText("input", std::string(kPlainManifest)));
  CHECK(trial.plain_documents == 2);
  CHECK(trial.fault.empty());
}

TEST_CASE("whatever the plain reader accepts of mangled text, libyaml reads alike") {
  const std::size_t seeds = rounds(4000);
  std::size_t accepted = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    const SourceText source("input", seed % 8 == 0 ? random_document(random) : mangled_manifest(random));
    const ReaderTrial trial = compare_readers(source);
    INFO("seed " << seed << ", input:\n" << source.text() << "\n" << trial.fault);
    REQUIRE(trial.fault.empty());
    accepted += trial.plain_documents > 0 ? 1 : 0;
  }
  CHECK(accepted > seeds / 5);
}

TEST_CASE("the maps of a large text are read when asked for, by any thread") {
  constexpr std::size_t kItems = 1100;
  Arena arena;
  const Stream stream = parse(arena.add_source("input", large_list(kItems)), arena);
  const Node root = stream.documents[0].root;
  const std::span<const Node> items = root["items"].items();
  REQUIRE(items[7]["spec"].is_deferred());

  std::vector<Node> edited(items.begin(), items.end());
  edited[7] = set(arena, items[7], "spec", set(arena, items[7]["spec"], "number", make_string(arena, "seven")));
  const std::array roots = {set(arena, root, "items", with_items(arena, root["items"], edited))};
  std::string expected(stream.source->text());
  expected.replace(expected.find("number: 7\n"), 9, "number: seven");
  CHECK((Rendered(stream, roots).str() == expected));

  std::atomic<std::size_t> right = 0;
  const auto count_right = [&](std::size_t /*thread*/) {
    for (std::size_t i = 0; i < kItems; ++i) right += items[i]["spec"]["number"].text() == std::to_string(i) ? 1 : 0;
  };
  os::in_parallel(3, count_right, 3);
  CHECK(right == 3 * kItems);
}

}  // namespace patchset::yaml
