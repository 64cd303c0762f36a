#include "patchset/core/yaml/parse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/core/yaml/key_index.hpp"
#include "patchset/core/yaml/layout.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/readers.hpp"
#include "syntax_error.hpp"

namespace patchset::yaml {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t next_marker(std::string_view text, std::size_t from) {
  std::size_t found = text.find("\n---", from);
  while (found != kNowhere && !Lines(text).is_marker(found + 1)) found = text.find("\n---", found + 1);
  return found == kNowhere ? kNowhere : found + 1;
}

/// Finds where to cut the text into pieces that parse alone, from 0 to its size. A `---` line ends a document wherever
/// it stands, so cutting there changes nothing but lets the cores share the work.
std::vector<std::size_t> find_cuts(std::string_view text) {
  const Lines lines(text);
  std::vector<std::size_t> cuts = {0};
  // Files that were joined bring their BOMs along, which libyaml would read as part of a key.
  for (std::size_t bom = text.find(kBom, 1); bom != kNowhere; bom = text.find(kBom, bom + 1)) {
    if (!is_break(text[bom - 1])) continue;
    if (lines.is_marker(bom + kBom.size()) || lines.is_marker(lines.line_start(lines.before_break(bom)))) {
      cuts.push_back(bom);
    }
  }
  // A directive belongs to the document after it, and only the parser can tell one from text.
  const bool has_directives = [&] {
    for (std::size_t i = text.find('%'); i != kNowhere; i = text.find('%', i + 1)) {
      if (lines.opens_line(i) && (text.substr(i).starts_with("%YAML") || text.substr(i).starts_with("%TAG")))
        return true;
    }
    return false;
  }();
  const std::size_t stride = std::max<std::size_t>(std::size_t{32} << 10U, text.size() / 32);
  for (std::size_t cut = next_marker(text, stride); cut != kNowhere && !has_directives;) {
    cuts.push_back(cut);
    cut = next_marker(text, cut + stride);
  }
  cuts.push_back(text.size());
  std::sort(cuts.begin(), cuts.end());
  return cuts;
}

std::vector<Document> read_piece(const SourceText& source, std::size_t begin, std::size_t end, Arena& arena,
                                 DeferredStore* store) {
  if (auto documents = read_json(source, begin, end, arena)) return std::move(*documents);
  arena = Arena();
  auto [documents, unread] = read_plain(source, begin, end, arena, store);
  if (unread == end) return std::move(documents);
  if (documents.empty()) arena = Arena();
  const std::vector<Document> rest = read_yaml(source, unread, end, arena);
  documents.insert(documents.end(), rest.begin(), rest.end());
  return std::move(documents);
}

}  // namespace

Stream parse(const SourceText& source, Arena& arena) {
  reject_foreign_format(source);
  reject_comment_on_first_marker(source);
  const std::vector<std::size_t> cuts = find_cuts(source.text());
  std::vector<Arena> arenas(cuts.size() - 1);
  std::vector<std::vector<Document>> pieces(arenas.size());
  // A tree takes three or four times the memory of its text, and most of a large one is never looked at.
  constexpr std::size_t kLargeText = std::size_t{2} << 20U;
  DeferredStore* const store = source.text().size() >= kLargeText ? &arena.add_deferred_store(source) : nullptr;
  os::in_parallel(pieces.size(),
                  [&](std::size_t i) { pieces[i] = read_piece(source, cuts[i], cuts[i + 1], arenas[i], store); });

  Stream stream{&source, {}};
  std::vector<Document>& documents = stream.documents;
  std::size_t count = 0;
  for (const std::vector<Document>& piece : pieces) count += piece.size();
  documents.reserve(count);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i].empty()) continue;
    pieces[i].front().begin = static_cast<std::uint32_t>(documents.empty() ? 0 : cuts[i]);
    documents.insert(documents.end(), pieces[i].begin(), pieces[i].end());
    arena.charge_expansion(arenas[i].expanded(), pieces[i].back().root);
    arena.absorb(std::move(arenas[i]));
  }
  for (std::size_t i = 0; i < documents.size(); ++i) {
    documents[i].end =
        i + 1 < documents.size() ? documents[i + 1].begin : static_cast<std::uint32_t>(source.text().size());
  }
  return stream;
}

Stream parse_manifests(const SourceText& source, Arena& arena) {
  Stream stream = parse(source, arena);
  if (stream.documents.empty() || is_break(source.text().back())) return stream;
  Document& last = stream.documents.back();
  if (is_block_scalar(last_leaf(last.root)))
    last.root = read_yaml(source, last.begin, last.end, arena, true).back().root;
  return stream;
}

void reject_duplicate_keys(const Node& node) {
  for (const Node& item : node.items()) reject_duplicate_keys(item);
  const std::span<const MapEntry> entries = as_written(node);
  const KeyIndex index(entries);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Node& key = entries[i].key;
    if (!key.is_scalar()) {
      throw Error(Code::Syntax, key.where(), fmt::format("a key must be text, but this one is {}", describe(key.kind)),
                  "quote it");
    }
    if (const std::size_t first = index.find_spelling(key);
        first != i && key.has(kMerges) == entries[first].key.has(kMerges)) {
      if (key.has(kMerges)) {
        throw Error(Code::DuplicateKey, key.where(), "the key << is written twice in one map",
                    "write <<: [*first, *second]");
      }
      throw Error(Code::DuplicateKey, key.where(), fmt::format("the key {} is written twice in one map", key.text()),
                  fmt::format("the first is at {}; join the two, or put --- between two documents",
                              to_string(entries[first].key.where())));
    }
    if (entries[i].value.is_collection()) reject_duplicate_keys(entries[i].value);
  }
}

}  // namespace patchset::yaml
