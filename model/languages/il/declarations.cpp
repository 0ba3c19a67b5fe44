#include "model/languages/il/declarations.hpp"

#include <fmt/format.h>

#include "model/languages/il/operand.hpp"
#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::core::il {
namespace {

constexpr std::int64_t kMaxBytes = 1 << 24;
constexpr std::int64_t kMaxThreads = 4096;
constexpr unsigned kOutputs = 8;

std::uint32_t word_of(const Statement& statement, std::string_view text) {
  const bool is_real =
      text.find('x') == std::string_view::npos && text.find_first_of(".e") != std::string_view::npos;
  if (!is_real) return static_cast<std::uint32_t>(statement.integer(text, INT32_MIN, UINT32_MAX));
  if (text.ends_with('f')) text.remove_suffix(1);
  const std::optional<Number> number = parse_number(text);
  if (!number) statement.fail(fmt::format("'{}' is not a number", text));
  std::uint32_t word = 0;
  blame(statement.where, [&] { store_number(Scalar::F32, *number, reinterpret_cast<std::byte*>(&word)); });
  return word;
}

class Reader {
 public:
  Reader(const Statement& statement, Declarations& all) : statement_(statement), all_(all) {}

  void run() && {
    const std::string& opcode = statement_.opcode;
    if (opcode == "dcl_literal") {
      literal();
    } else if (opcode == "dcl_input" || opcode == "dclpi") {
      input();
    } else if (opcode == "dcl_output") {
      output();
    } else if (opcode == "dcl_resource") {
      resource();
    } else if (opcode == "dcl_cb") {
      array(Bank::Constant, "cb0[4]");
    } else if (opcode == "dcl_indexed_temp_array") {
      array(Bank::Indexed, "x0[4]");
    } else if (opcode.ends_with("uav")) {
      uav();
    } else if (opcode.ends_with("per_group")) {
      need_kind(true);
      group();
    } else {
      need_kind(true);
      lds();
    }
  }

 private:
  void need_kind(bool is_compute) const {
    if (all_.is_compute != is_compute)
      statement_.fail(
          fmt::format("'{}' is only for {} kernels", statement_.opcode, is_compute ? "compute" : "pixel"));
  }

  /// Builders repeat a declaration, which does no harm if it says the same.
  void add(const std::string& name, Declared declared) {
    declared.where = statement_.where;
    const Declared& first = all_.named.emplace(name, declared).first->second;
    const auto meaning = [](const Declared& one) {
      return std::tie(one.count, one.stride, one.is_row, one.is_normalised, one.words);
    };
    if (meaning(first) != meaning(declared))
      statement_.fail(fmt::format("{} is declared differently on line {}", name, first.where.line));
  }

  [[nodiscard]] Operand subject(Bank bank, std::string_view example) const {
    Operand operand = parse_destination(statement_, statement_.operands.front());
    if (operand.bank != bank || !operand.index_components.empty())
      statement_.fail(fmt::format("'{}' declares a register such as {}", statement_.opcode, example));
    return operand;
  }

  [[nodiscard]] std::uint64_t bytes(std::size_t operand) const {
    const std::int64_t count = statement_.integer(statement_.operands[operand], 4, kMaxBytes);
    if (count % 4 != 0) statement_.fail(fmt::format("{} bytes are no whole number of words", count));
    return count;
  }

  void literal() {
    statement_.allow("");
    statement_.need_operands(1 + kComponents);
    Declared declared;
    for (unsigned component = 0; component < kComponents; ++component)
      declared.words.at(component) = word_of(statement_, statement_.operands[1 + component]);
    add(subject(Bank::Literal, "l0").name, declared);
  }

  void input() {
    const bool is_old = statement_.opcode == "dclpi";
    statement_.allow(is_old ? "x y z w center centered" : "position usage interp");
    statement_.need_operands(1);
    if (statement_.has("usage")) std::ignore = statement_.choice("usage", "pos");
    std::ignore = subject(all_.is_compute ? Bank::Id : Bank::Position, all_.is_compute ? "vAbsTid" : "v0");
    all_.has_whole_positions |= is_old;
  }

  void output() {
    need_kind(false);
    statement_.allow("generic usage");
    statement_.need_operands(1);
    if (statement_.has("usage")) std::ignore = statement_.choice("usage", "generic pos");
    const Operand operand = subject(Bank::Output, "o0");
    if (operand.number >= kOutputs) statement_.fail(fmt::format("the last output is o{}", kOutputs - 1));
    add(operand.name, {});
  }

  void resource() {
    statement_.allow("id type fmtx fmty fmtz fmtw");
    statement_.need_operands(0);
    for (const Option& option : statement_.options) {
      if (option.name.starts_with("fmt"))
        std::ignore = statement_.choice(option.name, "float sint uint unknown unkown unorm snorm srgb mixed");
    }
    const Option* type = find_named(statement_.options, "type");
    const std::string form = type == nullptr ? "" : fmt::format("{}", fmt::join(type->arguments, ","));
    if (!is_among(form, "1d 2d buffer 1d,unnorm 2d,unnorm buffer,unnorm"))
      statement_.fail(
          fmt::format("_type({}) is not supported; it is 1d, 2d or buffer, and then perhaps unnorm", form));
    add(fmt::format("i{}", statement_.number_of("id")),
        {.is_row = !form.starts_with("2d"), .is_normalised = !form.ends_with("unnorm")});
  }

  void array(Bank bank, std::string_view example) {
    statement_.allow("");
    statement_.need_operands(1);
    const Operand operand = subject(bank, example);
    if (operand.index_offset < 1 || operand.index_offset > kMaxBytes / 16)
      statement_.fail(fmt::format("{} can have from 1 to {} vectors", operand.name, kMaxBytes / 16));
    add(operand.name, {.count = static_cast<std::uint64_t>(operand.index_offset)});
  }

  void uav() {
    const bool is_raw = statement_.opcode == "dcl_raw_uav";
    statement_.allow("id");
    statement_.need_operands(is_raw ? 0 : 1);
    add(fmt::format("uav{}", statement_.number_of("id")), {.stride = is_raw ? 0 : bytes(0)});
  }

  void group() {
    statement_.allow("");
    const bool is_fixed = statement_.opcode == "dcl_num_thread_per_group";
    if (!is_fixed || statement_.operands.empty()) statement_.need_operands(1);
    if (statement_.operands.size() > 3) statement_.need_operands(3);
    Size3 size{1, 1, 1};
    for (std::size_t axis = 0; axis < statement_.operands.size(); ++axis)
      size.at(axis) = statement_.integer(statement_.operands[axis], 1, kMaxThreads);
    if (volume(size) > kMaxThreads) statement_.fail(fmt::format("a group can have {} threads", kMaxThreads));
    if (is_fixed && all_.group.value_or(size) != size)
      statement_.fail("the group's size is already declared");
    if (is_fixed) all_.group = size;
    if (!is_fixed) all_.max_threads = size[0];
  }

  void lds() {
    const std::string& opcode = statement_.opcode;
    if (opcode == "dcl_lds_sharing_mode") {
      statement_.allow("wavefrontrel wavefrontabs");
      statement_.need_operands(0);
      return;
    }
    const bool is_slices = opcode == "dcl_lds_size_per_thread";
    const bool is_structured = opcode == "dcl_struct_lds";
    statement_.allow(is_slices ? "" : "id");
    statement_.need_operands(is_structured ? 2 : 1);
    const auto count = [&]() -> std::uint64_t {
      return statement_.integer(statement_.operands.back(), 1, kMaxBytes);
    };
    if (is_slices) {
      add("lds", {.stride = 4 * count()});
      return;
    }
    add(fmt::format("lds{}", statement_.number_of("id")),
        {.count = bytes(0) * (is_structured ? count() : 1), .stride = is_structured ? bytes(0) : 0});
  }

  const Statement& statement_;
  Declarations& all_;
};

}  // namespace

const Declared& Declarations::need(const std::string& name, const Statement& user) const {
  const auto found = named.find(name);
  if (found == named.end())
    user.fail(name == "lds" ? "dcl_lds_size_per_thread is missing" : name + " is not declared");
  return found->second;
}

Declarations read_declarations(const std::vector<Statement>& statements, const std::string& file) {
  if (statements.empty() || statements.front().family != Family::Header) {
    throw InputError(statements.empty() ? SourceLocation{file, 1} : statements.front().where,
                     "a kernel starts with il_ps_2_0, il_ps_3_0 or il_cs_2_0");
  }
  statements.front().allow("");
  statements.front().need_operands(0);
  Declarations all{.is_compute = statements.front().opcode == "il_cs_2_0"};
  for (const Statement& statement : std::span(statements).subspan(1)) {
    if (statement.family == Family::Header) statement.fail("a file has one kernel, and so one header");
    if (statement.family == Family::Declaration) Reader(statement, all).run();
  }
  return all;
}

}  // namespace kernscope::core::il
