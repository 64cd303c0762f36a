#include "patchset/core/yaml/deferred.hpp"

#include <array>
#include <string>
#include <vector>

#include "catch.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/layout.hpp"
#include "patchset/core/yaml/packed_tree.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::yaml {
namespace {

/// Holds one text twice: as it is parsed, and with its root deferred.
struct BothForms {
  explicit BothForms(const std::string& text)
      : source(arena.add_source("input", text)),
        store(arena.add_deferred_store(source)),
        parsed(parse(source, arena).documents[0].root),
        deferred(defer(parse(source, arena).documents[0].root, store, arena)) {}

  Arena arena;
  const SourceText& source;
  DeferredStore& store;
  Node parsed;
  Node deferred;
};

std::string many_maps(std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += "key-" + std::to_string(i) + ": {list: [1, \"a\\tb\", {}]}\n";
  return text;
}

}  // namespace

TEST_CASE("a glance leaves a deferred tree compact, and what was built in it stays valid") {
  BothForms text(many_maps(3));
  Node edited;
  {
    const Glance glance;
    CHECK(equal(text.deferred, text.parsed));
    CHECK(text.deferred.entries().data() == text.deferred.entries().data());
    edited = set(text.arena, text.deferred, "key-1", make_string(text.arena, "new"));
  }
  CHECK(text.store.arena.size() == 0);
  CHECK(canonical_json(edited) == R"({"key-0":{"list":[1,"a\tb",{}]},"key-1":"new","key-2":{"list":[1,"a\tb",{}]}})");
  CHECK(shared(edited["key-2"], text.deferred["key-2"]));
  CHECK(text.store.arena.size() > 0);
}

TEST_CASE("what a glance has no room for goes to the store") {
  const BothForms text(many_maps(GENERATE(40, 400)));
  const Glance glance;
  CHECK(equal(text.deferred, text.parsed));
  CHECK(text.store.arena.size() > 0);
}

TEST_CASE("a deferred collection tells whether it ends in a block scalar") {
  const BothForms with_one("a:\n  b:\n  - c: |\n      text\n");
  CHECK(last_leaf(with_one.deferred).text() == "text\n");
  const BothForms without("a: |\n  text\nb:\n  c: d\n");
  CHECK(last_leaf(without.deferred).is_deferred());
  CHECK(without.store.arena.size() == 0);
}

TEST_CASE("trees share what a patch has written alike, and each can still be edited alone") {
  Arena arena;
  const Node resource = parse("input", "spec: {a: 1}", arena).documents[0].root;
  const Node patch = parse("patch", "outer: {inner: {b: 2}}", arena).documents[0].root;
  const Node value = patch["outer"]["inner"]["b"];
  const Node key = make_string(arena, "c");
  std::array<PackedTree, 5> trees;
  std::vector<Node> roots;
  {
    Arena scratch;
    CommonParts common(scratch, arena);
    for (PackedTree& tree : trees) {
      const Node inner = set(scratch, patch["outer"]["inner"], key, value);
      const Node root = set(scratch, resource, "spec", set(scratch, patch["outer"], "inner", inner));
      roots.push_back(tree.adopt(tree.pack(root, scratch, &common)));
    }
  }
  CHECK(shared(roots[3]["spec"], roots[4]["spec"]));
  {
    Arena scratch;
    roots[3] = trees[3].adopt(set(scratch, roots[3], "spec", set(scratch, roots[3]["spec"], key, value)), scratch);
  }
  CHECK(canonical_json(roots[3]) == R"({"spec":{"c":2,"inner":{"b":2,"c":2}}})");
  for (const std::size_t other : {0, 1, 2, 4})
    CHECK(canonical_json(roots[other]) == R"({"spec":{"inner":{"b":2,"c":2}}})");
}

}  // namespace patchset::yaml
