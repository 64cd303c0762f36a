#include "patchset/engine/apply/result.hpp"

#include <numeric>

#include "patchset/core/krm/created.hpp"

namespace patchset::engine {
namespace {

std::span<const std::size_t> last_in(const krm::InputFile& file, const Result& result) {
  return file.path.empty() ? result.unplaced : std::span<const std::size_t>();
}

}  // namespace

std::vector<std::size_t> Result::positions_in(const krm::InputFile& file) const {
  std::vector<std::size_t> leading(file.count);
  std::iota(leading.begin(), leading.end(), file.first);
  for (const std::size_t position : last_in(file, *this)) leading.push_back(position);
  return krm::with_followers(leading, resources);
}

krm::Documents Result::documents_of(const krm::InputFile& file, yaml::Arena& scratch) const {
  return input->documents_with(resources, file, last_in(file, *this), scratch);
}

}  // namespace patchset::engine
