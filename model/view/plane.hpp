#pragma once

#include <memory>

#include "model/support/immovable.hpp"
#include "model/view/heat_map.hpp"
#include "model/view/statistics.hpp"

namespace kernscope::core {

using SharedContents = std::shared_ptr<const BufferContents>;

/// Two axes of a buffer, ready to be drawn at any zoom in a time that does not depend on their size.
class Plane : Immovable {
 public:
  struct Choice {
    std::uint64_t index = 0;       ///< Counts through the leading axes.
    std::uint64_t row_length = 0;  ///< For a buffer with one axis; 0 lets the map choose.
    bool as_image = false;
    std::optional<ValueRange> range;

    bool operator==(const Choice&) const = default;
  };

  /// Takes a stored component's index.
  using Marks = std::function<bool(std::uint64_t)>;

  /// Stands for the rare values in its neighbourhood, which a shrunken map would miss.
  struct Spot {
    std::uint64_t position = 0;
    HeatMap::Kind kind = HeatMap::Kind::Finite;  ///< Finite for one that is marked.
  };

  /// A choice that does not fit the buffer gives way to one that does.
  Plane(SharedContents contents, Choice choice, Marks marks = {});

  [[nodiscard]] const BufferContents& contents() const { return *contents_; }
  [[nodiscard]] const Choice& choice() const { return choice_; }
  [[nodiscard]] const ArraySlice& slice() const { return slice_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  [[nodiscard]] const HeatMap& map() const { return map_; }
  [[nodiscard]] const std::vector<Spot>& spots() const { return spots_; }
  [[nodiscard]] std::uint64_t planes() const { return planes_; }
  [[nodiscard]] bool has_marks() const { return static_cast<bool>(marks_); }
  /// How many columns make one pixel.
  [[nodiscard]] unsigned channels() const { return choice_.as_image ? channels_ : 1; }

  // Positions are the slice's, and count row by row through the map.
  [[nodiscard]] bool is_marked(std::uint64_t position) const { return marks_ && marks_(component(position)); }
  [[nodiscard]] Colour colour(std::uint64_t position) const;
  [[nodiscard]] std::uint64_t component(std::uint64_t position) const { return slice_.component(position); }
  /// By the buffer's own axes, whatever the rows are.
  [[nodiscard]] std::string subscript(std::uint64_t position) const {
    return contents_->array.type.subscript(component(position));
  }
  /// The plane that holds a stored component, and its position there.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> locate(std::uint64_t component) const;

 private:
  ArraySlice cut();
  void find_spots();

  SharedContents contents_;
  Choice choice_;
  Marks marks_;
  std::uint64_t planes_ = 1;
  unsigned channels_ = 1;
  ArraySlice slice_;
  Statistics statistics_;
  HeatMap map_;
  std::vector<Spot> spots_;
};

/// Marks what differs from the earlier contents, if there are any.
Plane::Marks changes_between(const SharedContents& earlier, const SharedContents& later);

/// The stored component for "17", "2, 5" or "[2][5]"; one number counts through all axes. Throws InputError.
std::uint64_t parse_component(const ArrayType& type, std::string_view text);

}  // namespace kernscope::core
