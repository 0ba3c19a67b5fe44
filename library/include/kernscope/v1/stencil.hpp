#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernscope/v1/array.hpp"

namespace kernscope::v1 {

namespace detail {
struct StencilState;
}

template <class T>
struct StencilRun {
  /// Waits for its kernels, and adds their times.
  [[nodiscard]] double seconds() const {
    double total = 0;
    for (const Event& event : events) total += event.seconds();
    return total;
  }

  Array<T> result;
  std::vector<Event> events;  ///< One for each kernel; fused stages share one.
};

/// A stencil runs on the back end of its arrays, where it is built once for each shape.
class Stencil : public detail::Handle<detail::StencilState> {
 public:
  using Handle::Handle;

  static Stencil from_file(const std::filesystem::path& path);
  /// `name` stands for the text in messages.
  static Stencil from_text(const std::string& text, const std::string& name = "text.stencil");

  /// Takes the inputs, and then the tables that have only a length. Returns a new array without waiting.
  template <class T, std::same_as<Array<T>>... More>
  [[nodiscard]] Array<T> operator()(const Array<T>& first, const More&... more) const {
    return run({first, more...}).result;
  }

  template <class T>
  [[nodiscard]] StencilRun<T> run(std::initializer_list<Array<T>> arguments, const Submit& how = {}) const {
    StencilRun<T> started;
    started.result = Array<T>(start({arguments.begin(), arguments.end()}, how, started.events));
    return started;
  }

  /// The OpenCL C for grids of that shape.
  [[nodiscard]] std::string source(const Shape& shape) const;

 private:
  AnyArray start(const std::vector<AnyArray>& arguments, const Submit& how, std::vector<Event>& events) const;
};

}  // namespace kernscope::v1
