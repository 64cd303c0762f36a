#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/yaml/readers.hpp"
#include "patchset/core/yaml/render.hpp"
#include "random_yaml.hpp"

namespace patchset::yaml {
namespace {

bool has_text(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool has_collection_as_key(const Node& node) {
  const auto in_entry = [](const MapEntry& entry) {
    return entry.key.is_collection() || has_collection_as_key(entry.value);
  };
  const std::span<const MapEntry> entries = as_written(node);
  return std::any_of(node.items().begin(), node.items().end(), has_collection_as_key) ||
         std::any_of(entries.begin(), entries.end(), in_entry);
}

/// Whether an edit could bring a key to the top that makes the text look like a web page or a Git LFS pointer.
bool may_come_to_look_foreign(std::string_view text) {
  static const RE2 opening("(?i)<[a-z!?]|git-lfs", RE2::Latin1);
  return RE2::PartialMatch(std::string(text), opening);
}

/// A line that was not kept, or nothing. Lines are compared without their breaks, which are checked apart.
std::string first_lost_line(const RandomEditor& editor, std::string_view input, std::string_view output) {
  const bool has_block_scalar = output.find_first_of("|>") != std::string::npos;
  const std::vector<std::string_view> lines = split_lines(output);
  auto next = lines.begin();
  for (const std::string_view line : editor.untouched_lines()) {
    // Blanks on an otherwise empty line would join a block scalar, and a tab there is only allowed in some places.
    const bool only_blanks = !line.empty() && line.find_first_not_of(" \t") == std::string_view::npos;
    if (only_blanks && (has_block_scalar || has_text(line, "\t"))) continue;
    const auto found = std::find(editor.moved_any() ? lines.begin() : next, lines.end(), line);
    if (found != lines.end()) {
      next = found + 1;
      continue;
    }
    // A comment that would join a block scalar moves left, and an unterminated one gains a `-` when text follows it.
    const std::size_t first = line.find_first_not_of(' ');
    const bool moved_left =
        first != std::string_view::npos && line[first] == '#' && has_text(output, line.substr(first));
    const bool gained_sign = !input.ends_with('\n') && line.find_first_of("|>") != std::string_view::npos;
    if (!has_block_scalar || !(moved_left || gained_sign)) return "this line was lost: [" + std::string(line) + "]";
  }
  return "";
}

bool has_only_crlf(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i++).starts_with("\r\n"))) return false;
  }
  return true;
}

std::string fidelity_fault(const Stream& stream, const Trial& trial) {
  const std::string_view input = stream.source->text();
  const std::string_view output = trial.output;
  bool unedited = true;
  for (std::size_t i = 0; i < trial.roots.size(); ++i) {
    const Document& document = stream.documents[i];
    const bool kept = shared(document.root, trial.roots[i]);
    if (kept && trial.roots[0].exists() &&
        !has_text(output, input.substr(document.begin, document.end - document.begin))) {
      return "a document changed without an edit";
    }
    unedited = unedited && kept;
  }
  if (unedited && output != input) return "an unedited stream changed";
  if (has_text(input, "\r\n") && has_only_crlf(input) && !has_only_crlf(output)) return "line ends are mixed";
  if (input.starts_with(kBom) && !output.starts_with(kBom)) return "the BOM was lost";
  if (!has_text(input, kBom) && has_text(output, kBom)) return "a BOM appeared";
  return "";
}

/// All that the tree holds, a node a line.
std::string dump(const Node& node) {
  std::string text =
      fmt::format("{}..{} kind {} style {} flags {} size {} [{}]\n", node.begin, node.end, static_cast<int>(node.kind),
                  static_cast<int>(node.style), node.flags, node.size, node.text());
  for (const Node& item : node.items()) text += dump(item);
  for (const auto& [key, value] : as_written(node)) text += dump(key) + dump(value);
  return text;
}

std::string dump(const std::vector<Document>& documents) {
  std::string text;
  for (const Document& each : documents) text += fmt::format("{} {}\n{}", each.begin, each.marked, dump(each.root));
  return text;
}

}  // namespace

ReaderTrial compare_readers(const SourceText& source) {
  Arena arena;
  const PlainDocuments plain = read_plain(source, 0, source.text().size(), arena, &arena.add_deferred_store(source));
  ReaderTrial trial{.plain_documents = plain.documents.size()};
  try {
    const std::string theirs = dump(read_yaml(source, 0, plain.unread, arena));
    if (const std::string ours = dump(plain.documents); ours != theirs) trial.fault = ours + "but libyaml:\n" + theirs;
  } catch (const Error& error) {
    trial.fault = std::string("libyaml refuses it: ") + error.what();
  }
  return trial;
}

std::size_t rounds(std::size_t usual) {
  const char* asked = std::getenv("PATCHSET_ROUNDS");
  return asked != nullptr ? std::stoul(asked) : usual;
}

bool is_exotic(const Stream& stream) {
  const std::string_view text = stream.source->text();
  static const RE2 lone_dash(R"([\s,?:\[{]-[,\]}])", RE2::Latin1);
  return RE2::PartialMatch(std::string(text), lone_dash) || has_text(text, "\xC2\x85") ||
         has_text(text, "\xE2\x80\xA8") || has_text(text, "\xE2\x80\xA9") ||
         text.find(kBom, 1) != std::string_view::npos ||
         std::any_of(stream.documents.begin(), stream.documents.end(),
                     [](const Document& document) { return has_collection_as_key(document.root); });
}

std::string render_fault(const Stream& stream, const std::vector<Node>& roots, bool final_break, std::string& output) {
  try {
    output = Rendered(stream, roots, final_break).str();
  } catch (const Error& error) {
    const bool is_due = is_exotic(stream) || may_come_to_look_foreign(stream.source->text()) ||
                        has_text(error.what(), "JSON has no way");
    return is_due ? "" : std::string("refused: ") + error.what();
  }
  std::vector<Node> wanted = roots;
  std::erase_if(wanted, [](const Node& root) { return !root.is_set(); });
  try {
    Arena arena;
    std::vector<Document> read = parse(arena.add_source("output", output), arena).documents;
    std::erase_if(read, [](const Document& document) { return !document.root.is_set(); });
    const auto same = [](const Document& document, const Node& root) { return equal(document.root, root); };
    return std::equal(read.begin(), read.end(), wanted.begin(), wanted.end(), same) ? ""
                                                                                    : "the output holds other data";
  } catch (const Error& error) {
    if (has_text(error.what(), "LFS pointer") || has_text(error.what(), "XML page")) return "";
    return std::string("the output does not parse: ") + error.what();
  }
}

Trial try_edits(const Stream& stream, Arena& arena, std::mt19937& random, const TrialSettings& settings) {
  Trial trial;
  RandomEditor editor(*stream.source, arena, random);
  for (const Document& document : stream.documents) {
    trial.roots.push_back(document.root);
    if (settings.wild) editor.borrow_from(document.root);
  }
  for (std::size_t i = 0; i < settings.edits && !trial.roots.empty(); ++i) {
    Node& root = trial.roots[random() % trial.roots.size()];
    if (root.is_collection()) root = settings.wild && random() % 8 == 0 ? Node() : editor.edit(root);
  }
  const bool final_break = settings.wild && settings.edits > 0 && random() % 4 == 0;
  trial.fault = render_fault(stream, trial.roots, final_break, trial.output);
  if (!trial.fault.empty() || trial.output.empty() || final_break) return trial;
  trial.fault = fidelity_fault(stream, trial);
  if (trial.fault.empty() && !settings.wild) trial.fault = first_lost_line(editor, stream.source->text(), trial.output);
  return trial;
}

}  // namespace patchset::yaml
