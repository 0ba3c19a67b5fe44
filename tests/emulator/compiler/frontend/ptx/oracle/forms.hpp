#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernscope::core::oracle {

inline constexpr std::string_view kCurrentHeader = ".version 8.5 .target sm_90 .address_size 64";

/// How far from the GPU's result an approximate one may be: the sum of the two.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// One use of an instruction, with whatever it takes to see its effects.
///
/// In `text`, each `$KIND` is a register with an operand of that kind (see operands.cpp), and each `=KIND` is
/// one for a result. The registers `gcell`, `scell` and `ncell` point to 16 bytes of the thread's own:
/// global, shared, and the shared ones by a generic address. `half` and `alternate` are masks that split the
/// warp.
struct Form {
  std::string_view header;
  std::string text;
  std::vector<std::string> operands;
  std::vector<std::string> results;
  std::optional<Tolerance> tolerance;

  /// The text, after the header if that is an old one.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::size_t cases() const;
};

class Forms {
 public:
  /// Adds a form for each choice in each `<a,b,>` of `pattern`, and for each of the space-separated `types`
  /// in place of `T`. `#` stands for the type's width.
  void add(std::string_view pattern, std::string_view types = "", std::optional<Tolerance> tolerance = {});

  std::string_view header = kCurrentHeader;  ///< For the forms added from now on.
  std::vector<Form> list;
};

struct Family {
  std::string_view name;
  void (*add_to)(Forms&);

  [[nodiscard]] std::vector<Form> forms() const;
};

/// Every form that is compared with the GPU.
const std::vector<Family>& families();

}  // namespace kernscope::core::oracle
