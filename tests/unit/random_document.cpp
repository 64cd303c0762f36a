#include <array>

#include "random_yaml.hpp"

namespace patchset::yaml {
namespace {

class DocumentMaker {
 public:
  explicit DocumentMaker(std::mt19937& random)
      : random_(random),
        step_(one_in(2) ? 2 : 1 + pick(4)),
        list_step_(one_in(2) ? 0 : step_),
        dash_(one_in(5) ? 4 : 2) {}

  std::string make() {
    if (one_in(4)) out_ += one_in(2) ? "---\n" : "# header\n\n";
    if (one_in(10)) {
      out_ += flow(0, 0, true) + "\n";
    } else {
      block(!one_in(6), 0, 0, false);
    }
    if (one_in(6)) out_.pop_back();
    std::string saved = one_in(8) ? std::string(kBom) : "";
    const bool crlf = one_in(4);
    for (const char c : out_) saved += c == '\n' && crlf ? std::string("\r\n") : std::string(1, c);
    return saved;
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t count) { return pick(count) == 0; }
  std::string unique(const char* stem) { return stem + std::to_string(++serial_); }
  std::string remark() { return one_in(3) ? unique(one_in(3) ? "   # né 日本 " : " # c") : ""; }
  static std::string pad(std::size_t indent) { return std::string(indent, ' '); }

  std::string scalar() {
    constexpr std::array kScalars = {"1",         "true", "~",  "1.50",   "'it''s'", R"("a\tb # c")",
                                     "two words", "ü",    "''", "!!str 5"};
    return one_in(2) ? unique("v") : kScalars[pick(kScalars.size())];
  }

  std::string flow(std::size_t indent, int depth, bool map) {
    const bool lines = one_in(3);
    const std::size_t count = pick(4);
    std::string text = map ? "{" : "[";
    for (std::size_t i = 0; i < count; ++i) {
      if (lines) text += remark() + "\n" + (one_in(5) ? pad(indent + 2) + unique("# h") + "\n" : "") + pad(indent + 2);
      if (!lines && i > 0) text += " ";
      if (map) text += unique("k") + ": ";
      text += depth < 2 && one_in(4) ? flow(indent + 2, depth + 1, one_in(2)) : scalar();
      if (i + 1 < count || one_in(6)) text += ",";
    }
    if (lines && one_in(2)) text += remark() + "\n" + pad(indent + 1);
    return text + (map ? "}" : "]");
  }

  void block_scalar(std::size_t indent) {
    constexpr std::array kHeaders = {" |", " |-", " |+", " >", " >-"};
    out_ += kHeaders[pick(kHeaders.size())] + remark() + "\n" + pad(indent) + unique("text") + "\n";
    if (one_in(2)) out_ += "\n" + pad(indent + pick(2)) + unique("# not a comment") + "\n";
    if (one_in(3)) out_ += "\n";
  }

  void value(std::size_t indent, int depth, bool is_item) {
    if (!anchors_.empty() && one_in(8)) {
      out_ += " *" + anchors_[pick(anchors_.size())] + remark() + "\n";
      return;
    }
    const std::string anchor = one_in(8) ? unique("a") : "";
    if (!anchor.empty()) out_ += " &" + anchor;
    const std::size_t kind = pick(depth < 3 ? 12 : 7);
    if (kind < 3) {
      out_ += " " + scalar() + remark() + "\n";
    } else if (kind == 3) {
      out_ += (one_in(2) ? "" : " first\n" + pad(indent + 2) + "second") + remark() + "\n";
    } else if (kind == 4) {
      block_scalar(indent + 2);
    } else if (kind < 7) {
      out_ += " " + flow(indent, 0, kind == 5) + remark() + "\n";
    } else {
      const bool map = kind < 10;
      const bool compact = is_item && anchor.empty() && !one_in(5);
      out_ += compact ? pad(dash_ - 1) : remark() + "\n";
      block(map, indent + (is_item ? dash_ : map ? step_ : list_step_), depth + 1, compact);
      if (map && !anchor.empty()) map_anchors_.push_back(anchor);
    }
    if (!anchor.empty()) anchors_.push_back(anchor);
  }

  void block(bool map, std::size_t indent, int depth, bool compact) {
    for (std::size_t i = 0, count = 1 + pick(4); i < count; ++i) {
      if (i > 0 || !compact) {
        if (one_in(8)) out_ += one_in(2) ? "\n" : pad(indent) + unique("# loose") + "\n\n";
        if (one_in(4)) out_ += pad(indent) + unique("# head") + "\n";
        out_ += pad(indent);
      }
      if (map && i == 0 && !map_anchors_.empty() && one_in(3)) {
        out_ += "<<: *" + map_anchors_[pick(map_anchors_.size())] + remark() + "\n";
        continue;
      }
      out_ += !map ? "-" : one_in(8) ? unique("\"k ") + "\":" : unique("k") + ":";
      value(indent, depth, !map);
      if (one_in(10)) out_ += pad(indent + 1) + unique("# foot") + "\n";
    }
  }

  std::mt19937& random_;
  std::size_t step_;
  std::size_t list_step_;
  std::size_t dash_;
  std::string out_;
  int serial_ = 0;
  std::vector<std::string> anchors_;
  std::vector<std::string> map_anchors_;
};

}  // namespace

std::string random_document(std::mt19937& random) { return DocumentMaker(random).make(); }

}  // namespace patchset::yaml
