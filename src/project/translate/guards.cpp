#include "guards.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "kustomize_merge.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/image.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/project/rewrite/text.hpp"
#include "refusal.hpp"
#include "writing.hpp"

namespace patchset::translate {
namespace {

using yaml::Node;

/// Matches the image's name with any tag or digest, in the text that kustomize has for it, which may have quotes.
std::string pattern_for(const ImageChange& image) {
  std::string name;
  for (const char c : patch::image_name(image.before.text()))
    name += literal_pattern({&c, 1}).size() == 1 ? std::string(1, c) : fmt::format("[{}]", c);
  const bool needs_tag = image.before.text() != image.after.text() && splice_for(image).delimiter == ":";
  return fmt::format("^\\W?{}{}\\W?$", name, needs_tag ? ":[^/]*" : "([:@][^/]*)?");
}

/// Tells whether a replacement's path can have this text between brackets.
bool fits_brackets(std::string_view text) {
  const auto is_usual = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == '/';
  };
  return !text.empty() && std::ranges::all_of(text, is_usual);
}

/// Each top-level field is tested in a copy, whose name words the error and which the tests may take apart.
class GuardWriter {
 public:
  GuardWriter(const Node& resource, std::span<const ImageChange> images) : resource_(resource), images_(images) {}

  Guards run(const Touched& top) && {
    const krm::Identity id = krm::Identity::of(resource_);
    for (const auto& [key, touched] : top.fields) {
      const std::string copy = copy_for_tests(id.kind, id.name, key);
      const std::size_t start = guards_.operations.size();
      trail_ = {{.key = key}};
      guard(resource_[key], touched, copy);
      if (guards_.operations.size() == start) continue;
      guards_.operations.insert(start, transfer("copy", pointer_to("", key), copy));
      add(operation("remove", copy));
    }
    return std::move(guards_);
  }

 private:
  void add(const std::string& operations) { guards_.operations += operations; }

  template <typename Visit>
  void enter(const yaml::Step& step, const std::string& pointer, Visit visit) {
    trail_.push_back(step);
    visit(step.in_list ? fmt::format("{}/{}", pointer, step.index) : pointer_to(pointer, step.key));
    trail_.pop_back();
  }

  void guard(const Node& node, const Touched& touched, const std::string& pointer) {
    if (!touched.is_probed) return;
    const bool is_annotations = trail_.size() == 2 && trail_[0].key == "metadata" && trail_[1].key == "annotations";
    if (is_annotations || (trail_.size() == 1 && trail_[0].key == "metadata")) {
      guard_map(node, touched, pointer);
      if (is_annotations && touched.is_asked_for)
        add(operation("remove", pointer_to(pointer, node.entries()[0].key.text())));
    } else if (touched.is_read || !node.is_set()) {
      pin(node, pointer);
    } else if (node.is_scalar()) {
      guard_scalar(node, touched, pointer);
    } else {
      const std::size_t start = guards_.operations.size();
      node.is_map() ? guard_map(node, touched, pointer) : guard_list(node, touched, pointer);
      // Only a map or a list takes this.
      if (guards_.operations.size() == start) add(operation("add", pointer + "/-", "end"));
    }
  }

  void guard_scalar(const Node& node, const Touched& touched, const std::string& pointer) {
    // All images that an earlier entry has written share its span, so this goes by the place.
    const auto is_this = [&](const ImageChange& each) {
      return each.before.text() == node.text() && yaml::to_string(each.trail) == yaml::to_string(trail_);
    };
    const auto image = std::ranges::find_if(images_, is_this);
    const bool needs_value = !touched.fields.empty() || (touched.is_renamed && image == images_.end());
    if (needs_value || node.kind == yaml::Kind::Bool) return pin(node, pointer);
    const std::string key = guards_.new_key(trail_);
    const std::string held = pointer_to(pointer_to("", kHolder), key);
    if (image == images_.end()) {
      add(transfer("copy", pointer, held));
      guards_.must_be_set.push_back(fmt::format("{}.{}", kHolder, key));
    } else {
      refuse_secret(node, trail_, resource_);
      add(operation("add", held, "[]") + transfer("copy", pointer, held + "/-"));
      guards_.must_match.push_back(fmt::format("{}.{}.[={}]", kHolder, key, pattern_for(*image)));
    }
  }

  void guard_map(const Node& map, const Touched& touched, const std::string& pointer) {
    for (const auto& [key, field] : touched.fields) {
      enter({.key = key}, pointer,
            [&, &key = key, &field = field](const std::string& at) { guard(map[key], field, at); });
    }
    if (!touched.is_listed) return;
    for (const auto& [key, value] : map.entries()) add(operation("remove", pointer_to(pointer, key.text())));
    add(operation("test", pointer, "{}"));
  }

  void guard_list(const Node& list, const Touched& touched, const std::string& pointer) {
    const std::span<const Node> items = list.items();
    std::size_t known = 0;
    for (std::size_t i = 0; i < items.size(); ++i) known = touched.has_element(items[i]) ? i + 1 : known;
    std::vector<std::pair<std::string, std::string>> lacking;
    bool is_listed = touched.is_listed;
    for (const auto& [field, text] : touched.sought) {
      const auto has_it = [&, &field = field, &text = text](const Node& item) { return item[field].text() == text; };
      const auto found = std::ranges::find_if(items, has_it);
      if (found != items.end()) known = std::max(known, static_cast<std::size_t>(found - items.begin()) + 1);
      if (found == items.end()) lacking.emplace_back(field, text);
      is_listed = is_listed || (found == items.end() && !(fits_brackets(field) && fits_brackets(text)));
    }
    for (std::size_t i = 0; i < lacking.size() && !is_listed; ++i)
      guard_lack(lacking[i].first, lacking[i].second, pointer);
    if (is_listed) pin_length(items.size(), pointer);
    for (std::size_t i = 0; i < (is_listed ? items.size() : known); ++i) {
      const Touched element = touched.element_with_keys(items[i]);
      enter(yaml::named_step(i, items[i]), pointer, [&](const std::string& at) { guard(items[i], element, at); });
    }
  }

  /// A replacement finds the first element with the text, and only the one that we add at the end has `ours`.
  void guard_lack(const std::string& field, const std::string& text, const std::string& pointer) {
    const std::string key = guards_.new_key(trail_, text);
    const std::string held = pointer_to(pointer_to("", kHolder), key);
    add(transfer("copy", pointer, held) +
        operation("add", held + "/-", fmt::format("{{{}: {}, ours: true}}", flow(field), flow(text))));
    guards_.must_be_set.push_back(fmt::format("{}.{}.[{}={}].ours", kHolder, key, field, text));
  }

  void pin_length(std::size_t length, const std::string& pointer) {
    add(operation("add", pointer + "/-", "end") + operation("test", fmt::format("{}/{}", pointer, length), "end"));
  }

  /// kustomize crashes when it compares two lists and one has a null, so a list is tested element by element.
  void pin(const Node& node, const std::string& pointer) {
    if (node.is_list() && node.size > 0) {
      pin_length(node.size, pointer);
      for (std::size_t i = 0; i < node.size; ++i)
        enter(yaml::named_step(i, node.items()[i]), pointer, [&](const std::string& at) { pin(node.items()[i], at); });
      return;
    }
    yaml::Arena arena;
    Node rest = node;
    for (const yaml::MapEntry& entry : node.entries()) {
      if (!has_list(entry.value)) continue;
      enter({.key = entry.key.text()}, pointer, [&](const std::string& at) {
        pin(entry.value, at);
        add(operation("remove", at));
      });
      rest = yaml::set(arena, rest, entry.key, {});
    }
    refuse_secret(rest, trail_, resource_);
    add(operation("test", pointer, flow(rest)));
  }

  const Node& resource_;
  std::span<const ImageChange> images_;
  yaml::Trail trail_;
  Guards guards_;
};

}  // namespace

std::string Guards::new_key(std::span<const yaml::Step> trail, std::string_view suffix) {
  const auto element = std::ranges::find_if(trail, &yaml::Step::in_list);
  std::vector<std::string_view> words;
  for (auto step = element != trail.end() ? element : trail.begin(); step != trail.end(); ++step)
    words.push_back(step->in_list ? step->element["name"].text() : step->key);
  // A key of digits would be taken for an index.
  const std::string stem = "for-" + kebab_case(fmt::format("{} {}", fmt::join(words, " "), suffix));
  return *held.insert(rewrite::first_free(stem, [&](const std::string& key) { return held.contains(key); })).first;
}

Guards guards_of(const Node& resource, const Touched& touched, std::span<const ImageChange> images) {
  return GuardWriter(resource, images).run(touched);
}

void refuse_whole_metadata(const Node& before, const Node& after, const Touched& touched) {
  const Touched& annotations = touched.field("metadata").field("annotations");
  const auto is_whole = [&](const Touched& each) {
    return each.is_read || each.is_listed || (each.is_written && after.exists());
  };
  const bool asks_for_any =
      (annotations.is_asked_for && krm::annotations(before).entries().empty()) || annotations.fields.contains("*");
  if (!is_whole(touched) && !is_whole(touched.field("metadata")) && !is_whole(annotations) && !asks_for_any) return;
  throw refusal("this entry reads or replaces all of the resource's annotations, among which kustomize keeps its own",
                "have it name the fields and annotations that it needs, one by one");
}

}  // namespace patchset::translate
