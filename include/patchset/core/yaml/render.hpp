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

  /// Gives the whole text, in order.
  [[nodiscard]] std::vector<std::string_view> pieces() const;
  [[nodiscard]] std::string str() const;
  /// Gives what stands in the place of a document, with any that are added after it.
  [[nodiscard]] std::string document(std::size_t position) const;

 private:
  /// An edited document is held as what it still starts with, a stretch of its own, and what it still ends with.
  struct Spliced {
    std::size_t position = 0;
    std::string_view head{};
    std::string own{};
    std::string_view tail{};

    /// Moves to `head` and `tail` most of what `own` has in common with `old` at either end.
    void share_ends_with(std::string_view old);
  };

  void add_documents(const Stream& stream, std::span<const AddedDocument> added);

  std::vector<Spliced> spliced_;
  std::vector<std::string> extended_;
  std::vector<std::string_view> pieces_;  ///< Each document has one, without any head and tail. One more may follow.
};

/// Writes a map that has entries as the lines of a document in block style, without a marker.
[[nodiscard]] std::string document_text(const Node& root, const Layout& layout = {});

}  // namespace patchset::yaml
