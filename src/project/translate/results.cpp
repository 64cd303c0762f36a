#include "results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "patchset/core/patch/image.hpp"
#include "patchset/core/path/path.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "patchset/core/yaml/pairing.hpp"
#include "refusal.hpp"
#include "writing.hpp"

namespace patchset::translate {
namespace {

using yaml::Node;

bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) { return std::isalpha(c) != 0; });
}

/// A replacement must be able to spell the way to the image, and to match its name.
bool can_keep_tag(const ImageChange& change) {
  constexpr std::string_view kMarks = "._/:-${}";
  const auto is_usual = [&](unsigned char c) {
    return std::isalnum(c) != 0 || kMarks.find(static_cast<char>(c)) != std::string_view::npos;
  };
  return change.after.is_string() && std::ranges::all_of(patch::image_name(change.before.text()), is_usual) &&
         std::ranges::all_of(change.trail, [](const yaml::Step& step) { return step.in_list || is_word(step.key); }) &&
         (change.before.text() == change.after.text() || !splice_for(change).delimiter.empty());
}

class ResultWriter {
 public:
  ResultWriter(const Node& after, bool tests_names) : resource_(after), tests_names_(tests_names) {}

  void write_map(const Node& before, const Node& after, const Touched& touched, bool is_known) {
    const auto write_field = [&](std::string_view key) {
      trail_.push_back({.key = key});
      write(before[key], after[key], touched.field(key), is_known);
      trail_.pop_back();
    };
    for (const auto& [key, value] : after.entries()) write_field(key.text());
    for (const auto& [key, value] : before.entries()) {
      if (!after[key.text()].exists()) write_field(key.text());
    }
    for (const auto& [key, field] : touched.fields) {
      if (!before[key].exists() && !after[key].exists()) write_field(key);
    }
  }

  [[nodiscard]] Results take() && { return std::move(results_); }

 private:
  /// With `is_known`, a guard has all of `before`, so what stays the same need not be written.
  void write(const Node& before, const Node& after, const Touched& touched, bool is_known) {
    is_known = is_known || touched.is_read;
    // For a JSON patch, a resource always has annotations, and kustomize keeps its own among them.
    if (trail_.size() == 2 && trail_[0].key == "metadata" && trail_[1].key == "annotations")
      return write_map(before, after, touched, is_known);
    const bool is_same = before.exists() == after.exists() && yaml::equal(before, after);
    if (is_known && is_same) return;
    if (touched.is_renamed && !touched.is_written && !is_known) {
      if (const ImageChange change{trail_, before, after}; can_keep_tag(change))
        return results_.images.push_back(change);
    }
    const bool is_blind = touched.is_written && !is_known;
    if (!is_blind && before.is_map() && after.is_map()) return write_map(before, after, touched, is_known);
    if (!is_blind && before.is_list() && after.is_list()) return write_list(before, after, touched, is_known);
    if (is_same && !is_blind) return;

    const std::string pointer = path::to_pointer(trail_);
    if (after.exists()) return put(trail_.back().in_list ? "replace" : "add", pointer, after);
    // A key that was not read may or may not be there.
    const bool is_there = before.is_set() && (is_known || touched.is_probed || !touched.is_written);
    add((is_there ? "" : operation("add", pointer, "null")) + operation("remove", pointer));
  }

  void write_list(const Node& before, const Node& after, const Touched& touched, bool is_known) {
    std::vector<std::size_t> from = yaml::pair_items(before, after);
    for (std::size_t i = 0; i < from.size() && !is_known; ++i) {
      if (from[i] != yaml::kUnpaired && !yaml::same_span(before.items()[from[i]], after.items()[i]))
        from[i] = yaml::kUnpaired;
    }
    std::vector<std::size_t> now = remove_elements(before, yaml::paired_places(from, before.size));
    const std::string pointer = path::to_pointer(trail_);
    const bool has_known_length = is_known || touched.is_listed;
    for (std::size_t i = 0; i < from.size(); ++i) {
      const Node& element = after.items()[i];
      const auto place = now.begin() + static_cast<std::ptrdiff_t>(i);
      trail_.push_back(yaml::named_step(i, element));
      if (from[i] == yaml::kUnpaired) {
        const bool goes_last = has_known_length ? i == now.size() : touched.element(element).end == Touched::End::Last;
        put("add", goes_last ? pointer + "/-" : path::to_pointer(trail_), element);
        now.insert(place, yaml::kUnpaired);
      } else {
        if (const auto found = std::find(place, now.end(), from[i]); found != place) {
          add(transfer("move", fmt::format("{}/{}", pointer, found - now.begin()), path::to_pointer(trail_)));
          std::rotate(place, found, found + 1);
        }
        const Node& old = before.items()[from[i]];
        const std::size_t start = results_.operations.size();
        write(old, element, touched.has_element(old) ? touched.element_with_keys(old) : Touched(), is_known);
        if (results_.operations.size() > start) results_.operations.insert(start, test_of_name(old));
      }
      trail_.pop_back();
    }
  }

  /// Gives the old positions of the elements that stay.
  std::vector<std::size_t> remove_elements(const Node& list, const std::vector<bool>& stays) {
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < stays.size(); ++i) {
      if (stays[i]) {
        kept.push_back(i);
        continue;
      }
      trail_.push_back(yaml::named_step(kept.size(), list.items()[i]));
      add(test_of_name(list.items()[i]) + operation("remove", path::to_pointer(trail_)));
      trail_.pop_back();
    }
    return kept;
  }

  [[nodiscard]] std::string test_of_name(const Node& element) const {
    if (!tests_names_ || !element["name"].is_string()) return "";
    return operation("test", path::to_pointer(trail_) + "/name", flow(element["name"]));
  }

  void put(std::string_view name, std::string_view pointer, const Node& value) {
    refuse_secret(value, trail_, resource_);
    add(operation_with(name, pointer, value));
  }

  /// A pointer has indexes, so a comment says which element the operations below it are in.
  void add(const std::string& operations) {
    const auto is_named = [](const yaml::Step& step) { return step.in_list && !step.keys.empty(); };
    const auto named = std::find_if(trail_.rbegin(), trail_.rend(), is_named);
    const std::span<const yaml::Step> element(trail_.begin(), named.base());
    std::string heading = yaml::to_string(element.empty() && !heading_.empty() ? trail_ : element);
    if (heading != heading_) results_.operations += comment(heading);
    heading_ = element.empty() ? "" : std::move(heading);
    results_.operations += operations;
  }

  const Node& resource_;
  bool tests_names_;
  yaml::Trail trail_;
  std::string heading_;
  Results results_;
};

}  // namespace

ImageSplice splice_for(const ImageChange& change) {
  const std::string_view image = change.before.text();
  const std::string_view old_name = patch::image_name(image);
  const std::string_view new_name = patch::image_name(change.after.text());
  if (image.substr(old_name.size()) != change.after.text().substr(new_name.size())) return {};
  if (new_name.ends_with(fmt::format("/{}", old_name)))
    return {"/", -1, std::string(new_name.substr(0, new_name.size() - old_name.size() - 1))};
  for (std::size_t slash = old_name.find('/'); slash != std::string_view::npos; slash = old_name.find('/', slash + 1)) {
    const std::string_view rest = old_name.substr(slash);
    if (new_name.size() > rest.size() && new_name.ends_with(rest) && old_name.find(rest) == slash)
      return {std::string(rest), 0, std::string(new_name.substr(0, new_name.size() - rest.size()))};
  }
  return image.find(':') == old_name.size() ? ImageSplice{":", 0, std::string(new_name)} : ImageSplice();
}

Results results_of(const Node& before, const Node& after, const Touched& touched, bool tests_names) {
  ResultWriter writer(after, tests_names);
  writer.write_map(before, after, touched, false);
  return std::move(writer).take();
}

}  // namespace patchset::translate
