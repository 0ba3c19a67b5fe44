#include "model/languages/stencil/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "model/support/text.hpp"

namespace kernscope::core::stencil {
namespace {

/// Gives a coordinate's code for each axis.
using Coordinates = std::function<std::string(unsigned axis)>;

constexpr std::size_t kMostUnrolled = 32;
constexpr std::int64_t kMostLoadsUnrolled = 8;

int precedence_of(Kind kind) {
  if (kind == Kind::Add || kind == Kind::Subtract) return 1;
  return kind == Kind::Multiply || kind == Kind::Divide ? 2 : 3;
}

std::string plus(const std::string& code, std::int64_t number) {
  return number == 0 ? code : fmt::format("{} {} {}", code, number < 0 ? '-' : '+', std::abs(number));
}

class KernelWriter {
 public:
  KernelWriter(const Stencil& stencil, const Pass& pass, CodeWriter& code)
      : stencil_(stencil), pass_(pass), code_(code), type_(name_of(stencil.type)) {
    for (const std::string& grid : stencil.grids) grids_.push_back(names_.claim(grid));
    for (const Table& table : stencil.tables) tables_.push_back(names_.claim(table.name));
    for (std::size_t stage = 0; stage < stencil.stages.size(); ++stage)
      values_.push_back(names_.claim(stencil.grids[stencil.result_of(stage)] + "_value"));
    for (const Tile& tile : pass.tiles) tiles_.push_back(names_.claim(stencil.grids[tile.grid] + "_tile"));
  }

  void run() && {
    write_signature();
    write_tables();
    code_.at(stencil_.inputs_where.line);
    for (const Tile& tile : pass_.tiles) write_loads(tile);
    if (!pass_.tiles.empty()) code_.add("barrier(CLK_LOCAL_MEM_FENCE);");
    write_point();
    for (stage_ = pass_.first_stage; stage_ < pass_.end_stage; ++stage_) write_stage();
    code_.add("}}");
  }

 private:
  [[nodiscard]] const Stage& stage() const { return stencil_.stages[stage_]; }
  [[nodiscard]] unsigned range_axis(unsigned axis) const { return stencil_.rank - 1 - axis; }
  [[nodiscard]] std::int64_t extent(unsigned axis) const {
    return static_cast<std::int64_t>(pass_.shape[axis]);
  }

  /// Leaves out the axes that give no code.
  [[nodiscard]] std::string joined(std::string_view separator, const Coordinates& part) const {
    std::vector<std::string> parts;
    for (unsigned axis = 0; axis < stencil_.rank; ++axis) {
      if (std::string code = part(axis); !code.empty()) parts.push_back(std::move(code));
    }
    return fmt::format("{}", fmt::join(parts, separator));
  }

  [[nodiscard]] std::string literal(double number) const {
    const bool is_single = stencil_.type == Scalar::F32;
    if (std::isnan(number)) return fmt::format("({})NAN", type_);
    if (std::isinf(number)) return fmt::format("({}){}INFINITY", type_, number < 0 ? "-" : "");
    std::string text = is_single ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return is_single ? text + 'f' : text;
  }

  [[nodiscard]] std::string literals(const std::vector<double>& numbers) const {
    std::vector<std::string> texts(numbers.size());
    std::ranges::transform(numbers, texts.begin(), [&](double number) { return literal(number); });
    return fmt::format("{{{}}}", fmt::join(texts, ", "));
  }

  [[nodiscard]] std::string element(std::size_t grid, const Coordinates& at) const {
    const std::string index = joined(" + ", [&](unsigned axis) {
      std::int64_t step = 1;
      for (unsigned later = axis + 1; later < stencil_.rank; ++later) step *= extent(later);
      return step == 1 ? at(axis) : fmt::format("{} * {}", at(axis), step);
    });
    return fmt::format("{}[{}]", grids_[grid], index);
  }

  /// At coordinates that may lie outside.
  [[nodiscard]] std::string bounded(std::size_t grid, const Stage& reader, const Coordinates& at) const {
    if (reader.boundary == Boundary::Wrap) {
      return element(grid, [&](unsigned axis) {
        const std::int64_t turns = reader.ghost[axis] / extent(axis) + 1;
        return fmt::format("({} + {}) % {}", at(axis), turns * extent(axis), extent(axis));
      });
    }
    if (reader.boundary != Boundary::Pad) {
      return element(
          grid, [&](unsigned axis) { return fmt::format("clamp({}, 0L, {}L)", at(axis), extent(axis) - 1); });
    }
    return fmt::format(
        "({} ? {} : {})",
        joined(" && ",
               [&](unsigned axis) { return fmt::format("(ulong)({}) < {}", at(axis), extent(axis)); }),
        element(grid, [&](unsigned axis) { return '(' + at(axis) + ')'; }), literal(reader.pad_value));
  }

  [[nodiscard]] std::string subscripts(const Coordinates& at) const { return '[' + joined("][", at) + ']'; }

  [[nodiscard]] std::string read(std::size_t grid, bool at_neighbour) const {
    if (grid >= stencil_.result_of(pass_.first_stage)) return values_[grid - stencil_.inputs];
    const auto offset = [&](unsigned axis) { return at_neighbour ? fmt::format(" + o{}", axis) : ""; };
    for (const Tile& tile : pass_.tiles) {
      if (tile.stage != stage_ || tile.grid != grid) continue;
      return tiles_[&tile - pass_.tiles.data()] + subscripts([&](unsigned axis) {
               return plus(fmt::format("get_local_id({})", range_axis(axis)), tile.halo[axis]) + offset(axis);
             });
    }
    if (!at_neighbour) return element(grid, [](unsigned axis) { return fmt::format("p{}", axis); });
    return bounded(grid, stage(), [&](unsigned axis) { return fmt::format("p{}{}", axis, offset(axis)); });
  }

  [[nodiscard]] std::string code_of(const Expression& expression, int least_precedence = 0) const {
    const int precedence = precedence_of(expression.kind);
    if (precedence < least_precedence) return '(' + code_of(expression) + ')';
    const auto first = [&](int least = 0) { return code_of(expression.operands.front(), least); };
    const auto infix = [&](char symbol) {
      return fmt::format("{} {} {}", first(precedence), symbol,
                         code_of(expression.operands.back(), precedence + 1));
    };
    switch (expression.kind) {
      case Kind::Number: return literal(expression.number);
      case Kind::AtPoint: return read(expression.index, false);
      case Kind::AtNeighbour: return read(expression.index, true);
      case Kind::Lookup: return fmt::format("{}[convert_int_sat({})]", tables_[expression.index], first());
      case Kind::Weight: return "w";
      case Kind::Distance: return "dist";
      case Kind::Manhattan: return fmt::format("({})manhattan", type_);
      case Kind::Axis: return fmt::format("({})o{}", type_, expression.index);
      case Kind::Negate: return fmt::format("-({})", first());
      case Kind::Add: return infix('+');
      case Kind::Subtract: return infix('-');
      case Kind::Multiply: return infix('*');
      case Kind::Divide: return infix('/');
      case Kind::Abs: return fmt::format("fabs({})", first());
      case Kind::Min: return fmt::format("fmin({}, {})", first(), code_of(expression.operands.back()));
      case Kind::Max: return fmt::format("fmax({}, {})", first(), code_of(expression.operands.back()));
      case Kind::Sqrt: return fmt::format("sqrt({})", first());
      case Kind::Exp: return fmt::format("exp({})", first());
      case Kind::Int: return fmt::format("trunc({})", first());
    }
    return "";
  }

  void write_signature() {
    std::vector<std::string> parameters;
    const auto add = [&](std::string_view qualifier, const std::string& name) {
      parameters.push_back(fmt::format("global {}{}* {}", qualifier, type_, name));
    };
    for (const std::size_t grid : pass_.reads) add("const ", grids_[grid]);
    for (const std::size_t table : stencil_.passed_tables()) add("const ", tables_[table]);
    for (const std::size_t grid : pass_.writes) add("", grids_[grid]);
    code_.at(stencil_.where.line);
    if (!pass_.tiles.empty()) {
      code_.add("__attribute__((reqd_work_group_size({})))",
                fmt::join(pass_.geometry().local.value_or(Size3{}), ", "));
    }
    code_.add("kernel void {}({}) {{", pass_.kernel, fmt::join(parameters, ", "));
  }

  /// OpenCL allows constant and local arrays only in a kernel's outermost block.
  void write_tables() {
    const auto stages = std::span(stencil_.stages).first(pass_.end_stage).subspan(pass_.first_stage);
    for (std::size_t index = 0; index < tables_.size(); ++index) {
      const Table& table = stencil_.tables[index];
      const auto uses_it = [&](const Stage& stage) { return stage.has(Kind::Lookup, index); };
      code_.at(table.where.line);
      if (!table.values.empty() && std::ranges::any_of(stages, uses_it))
        code_.add("constant {} {}[{}] = {};", type_, tables_[index], table.length, literals(table.values));
    }
    for (const Stage& stage : stages) {
      for (const Term& term : stage.terms) {
        if (term.over.offsets.size() > kMostUnrolled) write_neighbourhood(term);
      }
    }
    code_.at(stencil_.inputs_where.line);
    for (const Tile& tile : pass_.tiles) {
      code_.add("local {} {}{};", type_, tiles_[&tile - pass_.tiles.data()],
                subscripts([&](unsigned axis) { return std::to_string(side(tile, axis)); }));
    }
  }

  void write_neighbourhood(const Term& term) {
    Lists& lists = lists_[&term];
    std::vector<std::string> offsets;
    std::vector<double> lengths;
    for (const Offset& offset : term.over.offsets) {
      offsets.push_back(fmt::format("{{{}}}", fmt::join(std::span(offset).first(stencil_.rank), ", ")));
      lengths.push_back(length_of(offset));
    }
    code_.at(term.where.line);
    lists.offsets = names_.claim(term.over.name + "_offsets");
    code_.add("constant short {}[][{}] = {{{}}};", lists.offsets, stencil_.rank, fmt::join(offsets, ", "));
    const auto list = [&](const std::string& suffix, const std::vector<double>& numbers) {
      const std::string name = names_.claim(term.over.name + suffix);
      code_.add("constant {} {}[] = {};", type_, name, literals(numbers));
      return name + "[k]";
    };
    const bool has_weights = term.expression.has(Kind::Weight) && !term.over.weights.empty();
    lists.weight = has_weights ? list("_weights", term.over.weights) : literal(1);
    if (term.expression.has(Kind::Distance)) lists.distance = list("_distances", lengths);
  }

  [[nodiscard]] std::int64_t side(const Tile& tile, unsigned axis) const {
    return pass_.local[axis] + 2 * tile.halo[axis];
  }

  /// The group covers the tile in steps of its own shape.
  void write_loads(const Tile& tile) {
    const auto load = [&](const Coordinates& shift) {
      const auto cell = [&](unsigned axis) {
        return fmt::format("get_local_id({}){}", range_axis(axis), shift(axis));
      };
      const std::string is_inside = joined(" && ", [&](unsigned axis) {
        return shift(axis).empty() ? "" : fmt::format("{} < {}", cell(axis), side(tile, axis));
      });
      const std::string value = bounded(tile.grid, stencil_.stages[tile.stage], [&](unsigned axis) {
        return plus(fmt::format("(long)get_global_id({}){}", range_axis(axis), shift(axis)),
                    -tile.halo[axis]);
      });
      code_.add("{}{}{} = {};", is_inside.empty() ? "" : "if (" + is_inside + ") ",
                tiles_[&tile - pass_.tiles.data()], subscripts(cell), value);
    };
    Size3 steps{1, 1, 1};
    for (unsigned axis = 0; axis < stencil_.rank; ++axis)
      steps[axis] = (side(tile, axis) - 1) / pass_.local[axis] + 1;
    if (volume(steps) <= kMostLoadsUnrolled) {
      for (std::uint64_t step = 0; step < volume(steps); ++step) {
        load([&](unsigned axis) {
          return plus("", static_cast<std::int64_t>(unflatten(step, steps)[axis]) * pass_.local[axis]);
        });
      }
      return;
    }
    for (unsigned axis = 0; axis < stencil_.rank; ++axis)
      code_.add("for (int o{0} = 0; o{0} < {1}; o{0} += {2}) {{", axis, side(tile, axis), pass_.local[axis]);
    load([](unsigned axis) { return fmt::format(" + o{}", axis); });
    for (unsigned axis = 0; axis < stencil_.rank; ++axis) code_.add("}}");
  }

  void write_point() {
    code_.at(stencil_.where.line);
    code_.add("const long {};", joined(", ", [&](unsigned axis) {
                return fmt::format("p{} = get_global_id({})", axis, range_axis(axis));
              }));
    const std::string is_surplus = joined(" || ", [&](unsigned axis) {
      return extent(axis) % pass_.local[axis] == 0 ? "" : fmt::format("p{} >= {}", axis, extent(axis));
    });
    if (!is_surplus.empty()) code_.add("if ({}) return;", is_surplus);
  }

  void write_stage() {
    const std::string& value = values_[stage_];
    const std::string is_border = joined(" || ", [&](unsigned axis) {
      const std::int64_t depth = stage().skips_border() ? stage().ghost[axis] : 0;
      return depth == 0 ? "" : fmt::format("p{0} < {1} || p{0} >= {2}", axis, depth, extent(axis) - depth);
    });
    const std::string is_visited = joined(" && ", [&](unsigned axis) {
      return stage().stride[axis] == 1 ? "" : fmt::format("p{} % {} == 0", axis, stage().stride[axis]);
    });
    code_.at(stage().where.line);
    code_.add("{} {} = 0;", type_, value);
    const std::string guard = is_visited.empty() ? "" : "if (" + is_visited + ") ";
    if (!is_border.empty()) {
      code_.add("if ({}) {{", is_border);
      if (stage().boundary == Boundary::Copy) code_.add("{} = {};", value, read(stage().copied_grid, false));
    }
    code_.add("{}{}{{", is_border.empty() ? "" : "} else ", guard);
    code_.at(stage().init_where.line);
    code_.add("{} = {};", value, code_of(stage().init));
    for (const Term& term : stage().terms) write_term(term, value);
    code_.add("}}");
    // At the last term, which is the line that a diff should name as the writer.
    if (const std::size_t result = stencil_.result_of(stage_); std::ranges::count(pass_.writes, result) != 0)
      code_.add("{} = {};", element(result, [](unsigned axis) { return fmt::format("p{}", axis); }), value);
  }

  void write_term(const Term& term, const std::string& value) {
    code_.at(term.where.line);
    const auto step = [&](const Coordinates& offset, const std::string& weight, const std::string& distance) {
      std::string constants = "const int " + joined(", ", [&](unsigned axis) {
                                return fmt::format("o{} = {}", axis, offset(axis));
                              });
      if (term.expression.has(Kind::Manhattan))
        constants +=
            ", manhattan = " + joined(" + ", [](unsigned axis) { return fmt::format("abs(o{})", axis); });
      if (term.expression.has(Kind::Weight)) constants += fmt::format("; const {} w = {}", type_, weight);
      if (term.expression.has(Kind::Distance))
        constants += fmt::format("; const {} dist = {}", type_, distance);
      return fmt::format("{{ {}; {} += {}; }}", constants, value, code_of(term.expression));
    };
    const Neighbourhood& over = term.over;
    if (const auto found = lists_.find(&term); found != lists_.end()) {
      const Lists& lists = found->second;
      code_.add("for (int k = 0; k < {}; ++k) {}", over.offsets.size(),
                step([&](unsigned axis) { return fmt::format("{}[k][{}]", lists.offsets, axis); },
                     lists.weight, lists.distance));
      return;
    }
    for (std::size_t k = 0; k < over.offsets.size(); ++k) {
      code_.add("{}", step([&](unsigned axis) { return std::to_string(over.offsets[k][axis]); },
                           literal(over.weights.empty() ? 1 : over.weights[k]),
                           literal(length_of(over.offsets[k]))));
    }
  }

  /// How a loop reads its neighbourhood.
  struct Lists {
    std::string offsets;
    std::string weight;
    std::string distance;
  };

  const Stencil& stencil_;
  const Pass& pass_;
  CodeWriter& code_;
  std::string_view type_;
  Identifiers names_{own_identifiers()};
  std::vector<std::string> grids_;
  std::vector<std::string> tables_;
  std::vector<std::string> values_;  ///< By stage.
  std::vector<std::string> tiles_;
  std::map<const Term*, Lists> lists_;
  std::size_t stage_ = 0;
};

}  // namespace

std::set<std::string> own_identifiers() {
  const std::vector<std::string> words = split(
      "p0 p1 p2 o0 o1 o2 k w dist manhattan abs barrier clamp convert_int_sat exp fabs fmax fmin "
      "get_global_id "
      "get_local_id sqrt trunc",
      ' ');
  return {words.begin(), words.end()};
}

std::string generate(const Schedule& schedule) {
  CodeWriter code;
  for (const Pass& pass : schedule.passes) KernelWriter(schedule.stencil, pass, code).run();
  const bool is_double = schedule.stencil.type == Scalar::F64;
  return fmt::format("#pragma OPENCL FP_CONTRACT OFF\n{}{}",
                     is_double ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", code.text());
}

}  // namespace kernscope::core::stencil
