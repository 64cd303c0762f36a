#include "patchset/project/rewrite/changes.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "patchset/core/krm/kustomization.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/store.hpp"

namespace patchset::rewrite {

std::vector<job::FileEdit> edits_of(const Changes& changes, kustomize::Store& store) {
  std::vector<job::FileEdit> edits;
  for (const auto& [path, bytes] : changes) {
    std::error_code missing;
    const SourceText* read = std::filesystem::exists(path, missing) ? &store.text(path) : nullptr;
    edits.push_back(job::edit_of(kustomize::display_path(path), read, bytes));
    edits.back().prunes = true;
  }
  std::ranges::stable_sort(edits, {}, [](const job::FileEdit& edit) {
    const std::filesystem::path path = edit.file.real_path;
    const bool is_new = edit.read == nullptr;
    const bool is_index = path.filename() == "library.yaml";
    return std::tuple(!edit.bytes, !is_new, is_new ? is_index : !is_index, krm::is_kustomization_name(path));
  });
  return edits;
}

}  // namespace patchset::rewrite
