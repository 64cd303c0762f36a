// Owns the memory that nodes point to.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/core/yaml/node.hpp"

namespace patchset::yaml {

/// Says how much a subtree holds once every alias in it is written out.
struct Extent {
  std::size_t nodes = 0;
  std::size_t bytes = 0;
  std::size_t depth = 0;  ///< This counts levels of collections.
};

struct DeferredStore;

/// What it keeps lives as long as it does, unless it is given away or rewound. It is not thread-safe: a worker fills an
/// Arena of its own, which is then absorbed. An empty one allocates nothing.
class Arena {
 public:
  /// Keeps text to be parsed. `name` is what messages call it.
  SourceText& add_source(std::string name, std::string bytes);

  [[nodiscard]] std::string_view keep(std::string_view text);
  [[nodiscard]] const Node* keep(std::span<const Node> items);
  [[nodiscard]] const MapEntry* keep(std::span<const MapEntry> entries);

  /// Gives room, aligned as a Node is, for something that needs no destructor.
  [[nodiscard]] void* allocate(std::size_t size) { return lasting_.allocate(size); }
  /// Takes back the rest of what `allocate` gave last.
  void give_back(const void* unused) { lasting_.give_back(unused); }
  DeferredStore& add_deferred_store(const SourceText& source);

  /// Marks a point in the keeping of children.
  struct Checkpoint {
    char* next = nullptr;
    std::size_t blocks = 0;
  };
  [[nodiscard]] Checkpoint checkpoint() const { return collections_.checkpoint(); }
  /// Forgets the children that were kept since `mark`. If they fill more than one block, it fails and changes nothing.
  [[nodiscard]] bool rewind(const Checkpoint& mark) { return collections_.rewind(mark); }

  /// Takes over the other's memory, but not its count of expansion.
  void absorb(Arena&& other);

  /// Gives away the children that this arena's own `keep` has stored. Text, sources and what it absorbed stay, and so
  /// do parsed trees.
  [[nodiscard]] Arena take_collections();

  /// Counts the bytes that it holds, its sources' text included.
  [[nodiscard]] std::size_t size() const { return collections_.size() + lasting_.size(); }
  /// Tells whether this points into something that it keeps, or into the text of one of its sources.
  [[nodiscard]] bool owns(const void* address) const { return collections_.owns(address) || lasting_.owns(address); }

  /// Counts a copy that takes no memory now but will when it is written. Throws Error at `cause` past the limits.
  void charge_expansion(const Extent& extent, const Node& cause);
  [[nodiscard]] const Extent& expanded() const { return expanded_; }
  /// Raises this arena's limits on expansion by so many nodes and bytes.
  void allow_expansion(const Extent& extent);

 private:
  /// Holds blocks of memory that are filled in turn and freed together.
  class Pool {
   public:
    [[nodiscard]] void* allocate(std::size_t size);
    void give_back(const void* unused);
    [[nodiscard]] void* copy(const void* bytes, std::size_t size);
    [[nodiscard]] Checkpoint checkpoint() const { return {next_, blocks_.size()}; }
    [[nodiscard]] bool rewind(const Checkpoint& mark);
    /// Counts memory that something else frees.
    void add_range(const char* begin, std::size_t size);
    void absorb(Pool&& other);
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool owns(const void* address) const;

   private:
    struct Release {
      void operator()(void* block) const;
    };
    void add_block(std::size_t at_least);

    std::vector<std::unique_ptr<char, Release>> blocks_;
    std::map<const void*, const void*> ranges_;  ///< This maps the end of each range to its beginning.
    char* next_ = nullptr;
    std::size_t left_ = 0;
    std::size_t allocated_ = 0;  ///< This counts the bytes in the blocks that it made itself.
    std::size_t size_ = 0;
  };

  std::vector<std::unique_ptr<SourceText>> sources_;
  std::vector<std::shared_ptr<DeferredStore>> stores_;
  Pool collections_;
  Pool lasting_;
  Extent expanded_;
  Extent allowance_;
};

}  // namespace patchset::yaml
