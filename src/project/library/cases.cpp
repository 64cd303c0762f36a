#include "patchset/project/library/cases.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "patchset/base/os/files.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/base/os/process.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/engine/plan/own_annotations.hpp"

namespace patchset::library {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

constexpr const char* kInputFile = "input.yaml";
constexpr const char* kExpectedFile = "expected.yaml";
constexpr const char* kErrorFile = "error.txt";

std::vector<std::string> case_names(const fs::path& tests) {
  std::error_code fault;
  if (!fs::exists(tests, fault)) return {};
  std::vector<std::string> names;
  for (fs::directory_iterator each(tests, fault), end; !fault && each != end; each.increment(fault)) {
    std::string name = each->path().filename();
    if (std::error_code gone; each->is_directory(gone) && !name.starts_with('.')) names.push_back(std::move(name));
  }
  if (fault) throw Error(Code::CannotRead, {.file = tests}, "cannot list it: " + os::describe_errno(fault.value()));
  std::ranges::sort(names);
  return names;
}

/// Gives the text without a BOM and carriage returns, which a checkout may have added.
std::string with_plain_lines(std::string_view text) {
  std::string plain(text.substr(text.starts_with(kBom) ? kBom.size() : 0));
  static const RE2 line_end("\r\n?", RE2::Latin1);
  RE2::GlobalReplace(&plain, line_end, "\n");
  return plain;
}

/// A line for each error. Places and hints, which move with every edit, are left out of what `--update` writes.
std::string errors_as_text(const Diagnostics& diagnostics, bool in_full) {
  std::string text;
  for (const Diagnostic& each : diagnostics.all()) {
    if (each.severity != Severity::Error) continue;
    if (in_full) text += to_string(each.where) + ": error: ";
    text += fmt::format("{}{}\n", each.resource.kind.empty() ? "" : to_string(each.resource) + ": ", each.message);
    if (in_full && !each.hint.empty()) text += fmt::format("hint: {}\n", each.hint);
  }
  return text;
}

bool has_every_line(std::string_view text, std::string_view wanted) {
  const std::vector<std::string_view> lines = os::output_lines(wanted);
  return !lines.empty() && std::ranges::all_of(lines, [&](std::string_view line) {
    return text.find(line.substr(std::min(line.find_first_not_of(" \t"), line.size()))) != std::string_view::npos;
  });
}

class CaseRun {
 public:
  CaseRun(const Library& library, CaseSettings settings, Case& outcome)
      : library_(library), settings_(settings), case_(outcome), files_(source::open_directory({library.directory})) {}

  void run() {
    const SourceText* input = read(kInputFile);
    const SourceText* expected = read(kExpectedFile);
    const SourceText* error = read(kErrorFile);
    if (input == nullptr) return fail(fmt::format("it has no {}", kInputFile));
    if (expected != nullptr && error != nullptr)
      return fail(fmt::format("it has both {} and {}", kExpectedFile, kErrorFile));

    apply_to(*input);
    const bool failed = result_.diagnostics.failed();
    if (!failed || expected != nullptr) case_.messages = result_.diagnostics;
    if (failed && expected != nullptr) return fail(fmt::format("it fails, and should give {}", kExpectedFile));
    if (!failed && error != nullptr)
      return fail(fmt::format("it succeeds, and should fail as {} says; if it is right, delete that file", kErrorFile));
    if (failed && error == nullptr && fails_only_by_strict_) {
      case_.messages = result_.diagnostics;
      return fail("it warns, and --strict makes that an error");
    }
    if (failed) return compare_error(error);
    const auto is_typo = [](const Diagnostic& each) { return each.is_likely_typo && !each.advisory; };
    if (std::ranges::any_of(result_.diagnostics.all(), is_typo))
      return fail("it warns of a likely typo, which fails a build under the plugin or Helm");
    if (case_.fragments.empty())
      return fail(fmt::format("nothing in {} has the annotation patchset.dev/use", kInputFile));
    compare_result(expected);
  }

 private:
  [[nodiscard]] fs::path inside(const char* file) const { return fs::path("tests") / case_.name / file; }
  [[nodiscard]] std::string path_of(const char* file) const {
    return library_.directory == "." ? inside(file) : library_.directory / inside(file);
  }

  /// Null if there is no such file.
  const SourceText* read(const char* file) {
    if (!os::is_on_disk(path_of(file))) return nullptr;
    return &case_.memory->add_source(path_of(file), std::move(files_->read(inside(file).string()).front().bytes));
  }

  void fail(std::string reason) { case_.failure = std::move(reason); }

  void apply_to(const SourceText& text) {
    const auto input = std::make_shared<krm::Input>();
    input->add(text.name(), std::string(text.text()), job::real_path(text.name()));
    for (const Node& item : input->items()) {
      for (const engine::OptIn& each : engine::read_opt_ins(item)) {
        if (each.is_for(library_.plan->patch_set.name)) case_.fragments.emplace(each.name);
      }
    }
    result_ = engine::apply_plan(library_.plan, input, {});
    // What is wrong with the library itself is said once, and not for each test.
    Diagnostics own;
    for (const Diagnostic& each : std::span(result_.diagnostics.all()).subspan(library_.plan->diagnostics.all().size()))
      own.add(each);
    fails_only_by_strict_ = !own.failed();
    if (settings_.strict) own.promote_warnings();
    result_.diagnostics = std::move(own);
  }

  void compare_error(const SourceText* error) {
    const std::string wanted = error != nullptr ? with_plain_lines(error->text()) : "";
    if (has_every_line(errors_as_text(result_.diagnostics, true), wanted)) return;
    std::string actual = errors_as_text(result_.diagnostics, false);
    // An error that is recorded unseen may be a slip in the fragment, which the test would then demand.
    if (settings_.updates || error == nullptr) case_.messages = result_.diagnostics;
    if (settings_.updates) return write(kErrorFile, error, std::move(actual));
    if (error == nullptr) return fail(fmt::format("it fails, and has no {}; --update writes one", kErrorFile));
    fail(fmt::format("it does not fail as {} says", kErrorFile));
    case_.mismatch = {error->name(), {wanted}, {std::move(actual)}};
  }

  void compare_result(const SourceText* expected) {
    yaml::Arena arena;
    const krm::InputFile& file = result_.input->files().front();
    std::string text =
        result_.input->documents_with(result_.resources, file, result_.unplaced, arena).rendered(file).str();
    const auto parsed = [&](const std::string& name, std::string_view content) {
      return yaml::parse(arena.add_source(name, with_plain_lines(content)), arena);
    };
    const yaml::Stream actual = parsed(path_of(kInputFile), text);
    yaml::Stream wanted;
    Diagnostics unreadable;
    if (expected != nullptr && unreadable.attempt([&] { wanted = parsed(expected->name(), expected->text()); }) &&
        std::ranges::equal(yaml::roots_of(wanted), yaml::roots_of(actual), yaml::interchangeable))
      return;
    if (settings_.updates) return write(kExpectedFile, expected, std::move(text));
    if (unreadable.failed()) throw Error(unreadable.all().front());
    if (expected == nullptr) return fail(fmt::format("it has no {}; --update writes one", kExpectedFile));

    std::vector<secret::Versions> resources;
    for (const krm::Resource& each : result_.resources) resources.push_back({each.original, each.root});
    for (const Node& each : yaml::roots_of(wanted)) resources.push_back({each, each});
    const secret::Mask mask(resources);
    fail(fmt::format("the result differs from {}", kExpectedFile));
    case_.mismatch = {expected->name(),
                      {std::string(wanted.source->text()), mask.ranges(wanted)},
                      {std::string(actual.source->text()), mask.ranges(actual)}};
  }

  void write(const char* file, const SourceText* old, std::string text) {
    job::FileEdit edit = job::edit_of(path_of(file), old, std::move(text));
    if (!job::path_below(fs::path(job::real_path(library_.directory)) / "tests", edit.file.real_path)) {
      throw Error(Code::OutsideRoot, {.file = path_of(file)}, "a symlink leads it out of tests/, so it is not written",
                  "replace the symlink with a file");
    }
    case_.edit = std::move(edit);
  }

  const Library& library_;
  CaseSettings settings_;
  Case& case_;
  std::unique_ptr<source::FileTree> files_;
  engine::Result result_;
  bool fails_only_by_strict_ = false;  ///< It counts only if the run has failed.
};

}  // namespace

std::vector<Case> run_cases(const Library& library, CaseSettings settings) {
  std::vector<Case> cases;
  for (std::string& name : case_names(fs::path(library.directory) / "tests"))
    cases.push_back({.name = std::move(name)});
  os::in_parallel(cases.size(), [&](std::size_t position) {
    Case& each = cases[position];
    if (!each.messages.attempt([&] { CaseRun(library, settings, each).run(); })) each.failure = "it cannot be run";
  });
  return cases;
}

}  // namespace patchset::library
