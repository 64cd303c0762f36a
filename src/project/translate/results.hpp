// Writes what some patches made of one resource as a JSON patch, which touches nothing but what they wrote.
#pragma once

#include <string>
#include <vector>

#include "patchset/core/yaml/change.hpp"
#include "touched.hpp"

namespace patchset::translate {

/// An image gets another name, or keeps its own, and keeps whatever tag or digest it has.
struct ImageChange {
  yaml::Trail trail{};  ///< It leads there in the result.
  yaml::Node before{};
  yaml::Node after{};
};

/// Says how a replacement makes an ImageChange: it splits the image at `delimiter`, and puts `text` at `index`.
struct ImageSplice {
  std::string delimiter{};
  int index = 0;
  std::string text{};
};

/// The delimiter is empty if there is no way.
[[nodiscard]] ImageSplice splice_for(const ImageChange& change);

struct Results {
  std::string operations{};
  std::vector<ImageChange> images{};  ///< The operations leave these as they were.
};

/// With `tests_names`, an index is first tested to be that of the element that it is meant for. Throws a refusal.
[[nodiscard]] Results results_of(const yaml::Node& before, const yaml::Node& after, const Touched& touched,
                                 bool tests_names);

}  // namespace patchset::translate
