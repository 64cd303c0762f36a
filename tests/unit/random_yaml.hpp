// Seeded documents in many styles, and seeded edits that note which lines they may touch.
#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "patchset/core/yaml/parse.hpp"

namespace patchset::yaml {

/// One document: block and flow, flush and indented lists, anchors, `<<`, block scalars, comments everywhere.
std::string random_document(std::mt19937& random);

class RandomEditor {
 public:
  RandomEditor(const SourceText& source, Arena& arena, std::mt19937& random);

  /// Lets later edits take their new keys and values from `node`, as a JSON patch's `copy` does.
  void borrow_from(const Node& node);

  /// `root` with one child somewhere added, removed, replaced or moved.
  Node edit(const Node& root);

  /// The source's lines, with their line breaks cut off, that no edit so far had a right to change.
  [[nodiscard]] std::vector<std::string_view> untouched_lines() const;
  [[nodiscard]] bool moved_any() const { return moved_; }

 private:
  Node edit_within(const Node& node, const Node& key, bool in_source);
  Node edit_children(const Node& node, const Node& key, bool in_source);
  Node new_key(const Node& map);
  Node new_value();
  void touch(std::size_t from, std::size_t to);
  void touch_child(const Node& parent, const MapEntry& child);
  void touch_aliases();
  std::size_t pick(std::size_t count) { return random_() % count; }

  const SourceText& source_;
  Arena& arena_;
  std::mt19937& random_;
  std::vector<bool> touched_;  ///< By byte.
  bool moved_ = false;
  std::vector<Node> borrowed_;
};

std::vector<std::string_view> split_lines(std::string_view text);

/// Whether the stream has one of the forms that docs/internals/rendering.md says may be refused.
bool is_exotic(const Stream& stream);

/// Renders `roots` into `output`, and says what is wrong with that text as data; empty when nothing is.
std::string render_fault(const Stream& stream, const std::vector<Node>& roots, bool final_break, std::string& output);

struct ReaderTrial {
  std::size_t plain_documents = 0;  ///< How many the plain reader took.
  std::string fault{};              ///< Empty when libyaml gives the same trees and spans for them.
};

ReaderTrial compare_readers(const SourceText& source);

/// How many seeds to try: $PATCHSET_ROUNDS, else `usual`.
std::size_t rounds(std::size_t usual);

struct TrialSettings {
  std::size_t edits = 0;
  bool wild = false;  ///< Also borrows keys and values and removes documents, and does not compare single lines.
};

struct Trial {
  std::vector<Node> roots{};
  std::string output{};
  std::string fault{};  ///< Empty when the output reads back as `roots`, and all else was left alone.
};

Trial try_edits(const Stream& stream, Arena& arena, std::mt19937& random, const TrialSettings& settings);

}  // namespace patchset::yaml
