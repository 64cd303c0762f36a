#include "guarded.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "guards.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/image.hpp"
#include "patchset/core/path/path.hpp"
#include "patchset/core/path/pod.hpp"
#include "refusal.hpp"
#include "results.hpp"

namespace patchset::translate {
namespace {

using yaml::Node;

/// A resource that has passed its guards has this annotation. The value names the fields that lie in its holder.
constexpr std::string_view kCheckedMark = "patchset.dev/checked";

/// Tells whether kustomize, on its way to the containers of a pod at `path`, would meet anything but maps.
bool leads_to_something(Node node, std::string_view path) {
  for (std::size_t start = 1; start <= path.size() && node.is_map();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    node = node[path.substr(start, end - start)];
    start = end + 1;
  }
  return node.is_set();
}

/// The search for new workloads cannot skip a resource by name, so a known one hides these top-level fields from it.
std::set<std::string_view> fields_with_pods(const Node& resource) {
  std::set<std::string_view> fields;
  for (const std::string_view pod : path::kUsualPodPaths) {
    if (leads_to_something(resource, fmt::format("{}/spec/containers", pod)))
      fields.insert(pod.substr(1, pod.find('/', 1) - 1));
  }
  return fields;
}

/// The guards pass over a resource with one of their marks, so none may have such an annotation of its own.
void refuse_own_marks(const Node& resource) {
  for (const std::string_view mark : {kCheckedMark, kCreatedMark}) {
    if (!krm::annotations(resource)[mark].exists()) continue;
    throw refusal(fmt::format("this resource has the annotation {}, which only generated files may use", mark),
                  "remove it from the resource");
  }
}

class GuardedWriter {
 public:
  GuardedWriter(const Watched& watched, std::string_view name, Transformers& out)
      : watched_(watched), name_(name), holder_(pointer_to("", kHolder)), out_(out) {}

  void write(const Outcome& outcome) {
    refuse_own_marks(outcome.before);
    refuse_whole_metadata(outcome.before, outcome.after, outcome.touched);
    const Node& after = outcome.after.exists() ? outcome.after : outcome.before;
    if (outcome.after.exists()) refuse_large_integer(after);
    const Results results =
        outcome.after.exists() ? results_of(outcome.before, after, outcome.touched, false) : Results();
    Guards guards = guards_of(outcome.before, outcome.touched, results.images);
    const std::set<std::string_view> hidden =
        watched_.has_workloads ? fields_with_pods(after) : std::set<std::string_view>();
    const std::string resource = outcome.address.replacement_fields(*outcome.resource);
    // A replacement finds a resource in any version and by any name that it has had, where the patch may miss it.
    if (outcome.must_exist && guards.must_be_set.empty()) {
      guards.operations += operation("add", pointer_to(holder_, "found"), "true");
      guards.must_be_set.push_back(fmt::format("{}.found", kHolder));
    }
    add_checks(outcome, resource, guards);
    std::string changes = results.operations;
    for (const ImageChange& image : results.images) changes += rename(image, resource, hidden, guards);

    std::string text = comment("Guards") + operation("add", holder_, "{}") + guards.operations;
    if (!changes.empty()) text += "\n" + comment("Changes") + changes;
    text += "\n" + comment("Marks for the guards below, which are taken away again");
    out_.caption(outcome.resource->id.kind, outcome.resource->id.name);
    out_.add_patch(name_for(outcome), outcome.address.target.text(), text + mark_as_checked(hidden));
  }

  void write_awaited_workloads() {
    std::set<std::string_view> kinds;
    for (const Node& resource : watched_.awaited) {
      const std::set<std::string_view> hidden = fields_with_pods(resource);
      const std::string_view kind = resource["kind"].text();
      if (!watched_.has_workloads || hidden.empty() || !kinds.insert(kind).second) continue;
      out_.remark("A later entry creates this, so it is not for this part.");
      out_.add_patch(fmt::format("{}-skip-created-{}", name_, kind),
                     Target{.kind = literal_pattern(kind), .annotations = std::string(kCreatedMark)}.text(),
                     operation("add", holder_, "{}") + mark_as_checked(hidden));
    }
  }

  void write_search_for_new() {
    if (watched_.targets.empty() && !watched_.has_workloads) return;
    out_.remark("Guard: the build fails on a new resource that this part may reach.");
    std::string paths;
    for (const Target& target : watched_.targets) {
      out_.add_patch(fmt::format("{}-find-new", name_),
                     target.with_annotation(fmt::format("!{},!{}", kCheckedMark, kCreatedMark)).text(),
                     operation("add", "/a new resource", "here"));
      paths = fmt::format("- path: a new resource/{}\n", kHolder);
    }
    for (const std::string_view pod :
         std::span(path::kUsualPodPaths).first(watched_.has_workloads ? path::kUsualPodPaths.size() : 0)) {
      for (const char* field : {"image", "name"})
        paths += fmt::format("- path: {}/spec/containers/{}/a new workload {}\n", pod.substr(1), field, kHolder);
    }
    // kustomize names the resource when a path goes on below a scalar, and passes over those that lack the path.
    out_.add("AnnotationsTransformer", fmt::format("{}-refuse-new", name_),
             "annotations: {never: written}\nfieldSpecs:\n" + paths);
  }

  void write_clean_up() {
    if (!checks_.empty() || !renames_.empty()) {
      out_.remark(renames_.empty()
                      ? "These are the guards that a JSON patch cannot express."
                      : "These are the guards that a JSON patch cannot express, and then the images' new names.");
      out_.add("ReplacementTransformer", fmt::format("{}-check", name_), "replacements:\n" + checks_ + renames_);
    }
    for (const std::set<std::string_view>& hidden : kinds_of_hiding_) {
      std::string text;
      for (const std::string_view field : hidden)
        text += transfer("move", pointer_to(holder_, field), pointer_to("", field));
      out_.remark("This takes away what the guards have added.");
      out_.add_patch(
          fmt::format("{}-tidy", name_),
          Target{.annotations = fmt::format("{}={}", kCheckedMark, mark_for(hidden))}.text(),
          text + operation("remove", holder_) + operation("remove", pointer_to("/metadata/annotations", kCheckedMark)));
    }
  }

  [[nodiscard]] std::string name_for(const Outcome& outcome) const {
    return fmt::format("{}-{}-{}", name_, outcome.resource->id.kind, outcome.address.name.name);
  }

 private:
  static std::string mark_for(const std::set<std::string_view>& hidden) {
    return hidden.empty() ? "in-place" : fmt::format("{}", fmt::join(hidden, "-"));
  }

  /// Gives the operations that move the hidden fields into the holder, and say so in the mark.
  std::string mark_as_checked(const std::set<std::string_view>& hidden) {
    kinds_of_hiding_.insert(hidden);
    std::string text;
    for (const std::string_view field : hidden)
      text += transfer("move", pointer_to("", field), pointer_to(holder_, field));
    return text + operation("add", pointer_to("/metadata/annotations", kCheckedMark), flow(mark_for(hidden)));
  }

  static std::string target(std::string_view resource, std::string_view field, std::string_view options) {
    return fmt::format("  - select: {{{}, annotationSelector: {}}}\n    fieldPaths: [{}]\n{}", resource, kCheckedMark,
                       flow(field), options);
  }

  void add_checks(const Outcome& outcome, std::string_view resource, const Guards& guards) {
    const bool has_holder_checks = !guards.must_be_set.empty() || !guards.must_match.empty();
    if (outcome.must_exist || has_holder_checks) {
      checks_ += demanding_source(resource, false) + (guards.must_match.empty() ? "  targets: []\n" : "  targets:\n");
    }
    for (const std::string& field : guards.must_match) checks_ += target(resource, field, "");
    for (const std::string& field : guards.must_be_set)
      checks_ += fmt::format("- {{source: {{{}, fieldPath: {}}}, targets: []}}\n", resource, flow(field));
  }

  /// Gives the operations that put the new part of the name where a replacement can take it from.
  std::string rename(const ImageChange& image, std::string_view resource, const std::set<std::string_view>& hidden,
                     Guards& guards) {
    if (image.before.text() == image.after.text()) return "";
    const ImageSplice splice = splice_for(image);
    const std::string key = guards.new_key(image.trail, "new");
    std::string field = hidden.contains(image.trail.front().key) ? std::string(kHolder) : "";
    for (const yaml::Step& step : image.trail)
      field += (field.empty() ? "" : ".") + (step.in_list ? std::to_string(step.index) : std::string(step.key));
    renames_ += fmt::format(
        "- source: {{{}, fieldPath: {}.{}}}\n  targets:\n{}", resource, kHolder, key,
        target(resource, field,
               fmt::format("    options: {{delimiter: {}, index: {}}}\n", flow(splice.delimiter), splice.index)));
    return comment(fmt::format("{}: {} becomes {}, by a replacement below that keeps its tag",
                               yaml::to_string(image.trail), patch::image_name(image.before.text()),
                               patch::image_name(image.after.text()))) +
           operation("add", pointer_to(holder_, key), flow(splice.text));
  }

  const Watched& watched_;
  std::string_view name_;
  std::string holder_;
  Transformers& out_;
  std::string checks_;
  std::string renames_;
  std::set<std::set<std::string_view>> kinds_of_hiding_;
};

}  // namespace

void Watched::add(const Target& target) {
  if (std::ranges::find(targets, target) == targets.end()) targets.push_back(target);
}

std::vector<std::size_t> Watched::select(std::span<const krm::Resource> resources) const {
  std::set<std::size_t> positions;
  for (const Target& target : targets) {
    for (const std::size_t position : target.select(resources)) positions.insert(position);
  }
  for (std::size_t position = 0; has_workloads && position < resources.size(); ++position) {
    if (!fields_with_pods(resources[position].root).empty()) positions.insert(position);
  }
  return {positions.begin(), positions.end()};
}

void write_guarded(std::span<const Outcome> outcomes, const Watched& watched, std::string_view name,
                   Transformers& out) {
  GuardedWriter writer(watched, name, out);
  for (const Outcome& outcome : outcomes) outcome.attempt([&] { writer.write(outcome); });
  writer.write_awaited_workloads();
  writer.write_search_for_new();
  writer.write_clean_up();
  for (const Outcome& outcome : outcomes) {
    if (outcome.after.exists()) continue;
    out.add_patch(writer.name_for(outcome) + "-delete", outcome.address.target.text(),
                  deletion_text(outcome.resource->id.kind));
  }
}

}  // namespace patchset::translate
