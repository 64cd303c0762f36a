// Writes a stream back with its edits, leaving every other byte as it was.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/core/yaml/layout.hpp"
#include "patchset/core/yaml/parse.hpp"

namespace patchset::yaml {

/// Holds a document that the stream did not have.
struct AddedDocument {
  std::size_t after = 0;  ///< It follows the document at this position. In a stream without any, this is 0.
  Node root{};
};

/// Holds UTF-8 text, in pieces that point into the source wherever it is unchanged.
class Rendered {
 public:
  /// `roots` has the new root of each document; Absent removes the document. With `final_break` the text ends in a
  /// line break even if the source did not. A document with intricate syntax is read again after splicing, and throws
  /// Error rather than differ from its tree. `added` is in the order of the stream.
  Rendered(const Stream& stream, std::span<const Node> roots, bool final_break = false,
           std::span<const AddedDocument> added = {});
  Rendered(const Rendered&) = delete;
  Rendered(Rendered&&) = default;

  /// Gives what stands in the place of each document, with any that are added after it. One more piece may follow.
  [[nodiscard]] const std::vector<std::string_view>& pieces() const { return pieces_; }
  [[nodiscard]] std::string str() const;

 private:
  void add_documents(const Stream& stream, std::span<const AddedDocument> added);

  std::vector<std::string> spliced_;
  std::vector<std::string> extended_;
  std::vector<std::string_view> pieces_;
};

/// Writes a map that has entries as the lines of a document in block style, without a marker.
[[nodiscard]] std::string document_text(const Node& root, const Layout& layout = {});

}  // namespace patchset::yaml
