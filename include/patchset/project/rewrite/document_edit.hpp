// Edits the top-level fields of a kustomization, PatchSet or Library, and leaves its other bytes alone.
#pragma once

#include <string>

#include "patchset/core/yaml/parse.hpp"

namespace patchset::rewrite {

/// These are the lines of one field of a block map, with the comments that belong to it.
struct FieldLines {
  std::size_t begin = 0;
  std::size_t key = 0;  ///< This is where the line of the key starts.
  std::size_t end = 0;

  /// The comments at the top of a file are not the first field's. Items that are commented out go with their list.
  [[nodiscard]] static FieldLines of(const yaml::Node& map, std::string_view field);
};

enum class ListEnd { Front, Back };

/// Works on the first document of a text. Its methods throw Error.
class DocumentEdit {
 public:
  /// `name` is what messages call it.
  DocumentEdit(std::string name, std::string text);

  [[nodiscard]] const yaml::Node& root() const { return root_; }
  [[nodiscard]] std::string text() const { return std::string(stream_.source->text()); }

  /// Adds an item, given as YAML, to a list. A list that is new goes before the field `ahead_of`, or else last.
  void add(std::string_view field, const std::string& item, std::string_view ahead_of = {},
           ListEnd end = ListEnd::Back);
  /// Puts these lines in the place of a field of a block map, and of its comments.
  void replace(std::string_view field, const std::string& lines);
  /// Frees the other fields from the anchors in these, so that these can be removed.
  void write_out_aliases_to(std::span<const std::string_view> fields);
  void remove(std::string_view field);
  void set_root(const yaml::Node& root);

  [[nodiscard]] yaml::Arena& arena() { return arena_; }

 private:
  void read(std::string text);

  std::string name_;
  yaml::Arena arena_;
  yaml::Stream stream_;
  yaml::Node root_;
};

}  // namespace patchset::rewrite
