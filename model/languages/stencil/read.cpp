#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/languages/stencil/expression.hpp"
#include "model/languages/stencil/neighbourhood.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::stencil {
namespace {

/// A float counts exactly this far.
constexpr std::uint64_t kMaxPassedLength = 1 << 24;
constexpr std::uint64_t kMaxOwnLength = 1 << 16;
constexpr std::size_t kMaxGrids = 64;

Boundary read_boundary(const TomlValue& value) {
  const std::vector<std::string> names{"clamp", "zero", "copy", "wrap", "pad"};
  const auto found = std::ranges::find(names, lower_case(value.text()));
  if (found == names.end()) value.fail(unknown_name("boundary", value.text(), names));
  return static_cast<Boundary>(found - names.begin());
}

Scalar read_type(const TomlValue& value) {
  const ElementType type = blame(value.where(), [&] { return parse_element_type(value.text()); });
  if (type != ElementType{Scalar::F32} && type != ElementType{Scalar::F64})
    value.fail(fmt::format("a stencil's type is f32 or f64, not {}", value.text()));
  return type.scalar;
}

Table read_table(const TomlValue& value, Scalar type) {
  value.allow_only({"gaussian", "values", "length"});
  Table table{value.key(), value.where()};
  const auto source = value.at_most_one_of({"gaussian", "values"});
  const bool is_listed = source && source->key() == "values";
  if (is_listed) table.values = read_numbers(*source, type);
  table.length = is_listed && !value.find("length") ? table.values.size()
                                                    : value.require("length", "length = 256").count();
  const std::uint64_t most = source ? kMaxOwnLength : kMaxPassedLength;
  if (table.length == 0 || table.length > most)
    value.fail(fmt::format("table '{}' must have from 1 to {} entries", table.name, most));
  if (is_listed && table.length != table.values.size())
    source->fail(fmt::format("table '{}' has length {}, but {}", table.name, table.length,
                             counted(table.values.size(), "value")));
  if (!source || is_listed) return table;
  const double sigma = to_double(source->number());
  if (!(sigma > 0)) source->fail("'gaussian' is a standard deviation, above 0");
  for (std::uint64_t k = 0; k < table.length; ++k) {
    const double height = std::exp(-static_cast<double>(k * k) / (2 * sigma * sigma));
    table.values.push_back(checked_number(height / (sigma * std::sqrt(2 * std::numbers::pi)), type, *source));
  }
  return table;
}

class Reader {
 public:
  explicit Reader(const ProgramSource& source) : root_(TomlValue::parse(source.text, source.path)) {
    stencil_.name = source.path.stem();
  }

  Stencil run() && {
    root_.check_format(kFormat);
    root_.allow_only({"format", "name", "rank", "type", "boundary", "pad_value", "inputs", "init",
                      "constants", "stride", "local_size", "tables", "neighbourhoods", "term", "stage"});
    read_header();
    read_names();
    const std::vector<TomlValue> stages = root_.tables_of("stage");
    if (stages.empty()) {
      stencil_.stages.push_back(read_stage(root_));
    } else {
      read_chain(stages);
    }
    stencil_.grids.emplace_back("out");
    return std::move(stencil_);
  }

 private:
  void read_header() {
    const TomlValue rank = root_.require("rank", "rank = 2");
    if (rank.count() < 1 || rank.count() > 3) rank.fail("a stencil's rank is 1, 2 or 3");
    stencil_.rank = rank.count();
    stencil_.where = rank.where();
    if (const auto name = root_.find("name")) stencil_.name = name->text();
    if (const auto type = root_.find("type")) stencil_.type = read_type(*type);
    if (const auto size = root_.find("local_size"))
      stencil_.local_size = read_per_axis(*size, stencil_.rank, 1, 1 << 16, 1);
  }

  void add_grid(const std::string& name, const TomlValue& place) {
    if (stencil_.grids.size() == kMaxGrids)
      place.fail(fmt::format("a stencil can have {} inputs and stages in all", kMaxGrids));
    define(names_, name, {.kind = Kind::AtPoint, .index = stencil_.grids.size()}, place);
    stencil_.grids.push_back(name);
  }

  void read_names() {
    const TomlValue inputs = root_.require("inputs", "inputs = [\"u\"]");
    stencil_.inputs_where = inputs.where();
    for (const TomlValue& input : inputs.list()) add_grid(input.text(), input);
    stencil_.inputs = stencil_.grids.size();
    if (stencil_.inputs == 0) inputs.fail("a stencil needs an input, which gives the result its shape");
    for (const TomlValue& constant : root_.entries_of("constants")) {
      const Number number = constant.number();
      define(names_, constant.key(),
             {.number = checked_number(to_double(number), stencil_.type, constant),
              .is_whole = std::holds_alternative<Integer>(number)},
             constant);
    }
    for (const TomlValue& table : root_.entries_of("tables")) {
      define(names_, table.key(), {.kind = Kind::Lookup, .index = stencil_.tables.size()}, table);
      stencil_.tables.push_back(read_table(table, stencil_.type));
    }
  }

  void read_chain(const std::vector<TomlValue>& stages) {
    if (const auto own = root_.find("term") ? root_.find("term") : root_.find("init"))
      own->fail(fmt::format("in a file with stages, '{}' belongs in a [[stage]]", own->key()));
    for (const TomlValue& table : root_.entries_of("neighbourhoods"))
      shared_.push_back(read_neighbourhood(table, stencil_));
    for (const TomlValue& table : stages) {
      table.allow_only({"name", "boundary", "pad_value", "stride", "init", "neighbourhoods", "term"});
      stencil_.stages.push_back(read_stage(table));
      if (&table == &stages.back()) break;
      const TomlValue name = table.require("name", "name = \"smooth\", by which later stages read it");
      add_grid(name.text(), name);
    }
  }

  /// A stage's own, or else the file's.
  [[nodiscard]] std::optional<TomlValue> setting(const TomlValue& table, std::string_view key) const {
    return table.find(key) ? table.find(key) : root_.find(key);
  }

  Stage read_stage(const TomlValue& table) {
    Stage stage{.where = table.key().empty() ? stencil_.where : table.where()};
    if (const auto boundary = setting(table, "boundary")) stage.boundary = read_boundary(*boundary);
    if (const auto pad = setting(table, "pad_value"))
      stage.pad_value = checked_number(to_double(pad->number()), stencil_.type, *pad);
    if (const auto stride = setting(table, "stride"))
      stage.stride = read_per_axis(*stride, stencil_.rank, 1, INT32_MAX, 1);
    if (!stencil_.stages.empty()) stage.copied_grid = stencil_.grids.size() - 1;
    const auto init = table.find("init");
    if (init) stage.init = parse_expression(*init, stencil_, names_, false);
    stage.init_where = init ? init->where() : stage.where;

    std::vector<Neighbourhood> known;
    for (const TomlValue& own : table.entries_of("neighbourhoods"))
      widen(stage.ghost, known.emplace_back(read_neighbourhood(own, stencil_)));
    known.insert(known.end(), shared_.begin(), shared_.end());
    for (const TomlValue& term : table.tables_of("term"))
      widen(stage.ghost, stage.terms.emplace_back(read_term(term, known)).over);
    if (!init && stage.terms.empty())
      table.fail("this computes nothing; add a [[term]] with over and expr, or an init");
    return stage;
  }

  [[nodiscard]] Term read_term(const TomlValue& table, const std::vector<Neighbourhood>& known) const {
    table.allow_only({"over", "expr"});
    const TomlValue over = table.require("over", "over = \"box\", the name of a neighbourhood");
    const Neighbourhood* neighbourhood = find_named(known, over.text());
    if (neighbourhood == nullptr) over.fail(unknown_name("neighbourhood", over.text(), names_of(known)));
    const TomlValue text = table.require("expr", fmt::format("expr = \"w * {}[n]\"", stencil_.grids.front()));
    return {text.where(), *neighbourhood, parse_expression(text, stencil_, names_, true)};
  }

  TomlValue root_;
  Stencil stencil_;
  Names names_;
  std::vector<Neighbourhood> shared_;  ///< By all stages.
};

}  // namespace

Stencil read(const ProgramSource& source) { return Reader(source).run(); }

}  // namespace kernscope::core::stencil
