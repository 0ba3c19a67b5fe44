#include "model/languages/il/instructions.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::il {
namespace {

class AccessWriter {
 public:
  explicit AccessWriter(Registers& registers) : registers_(registers), statement_(registers.statement()) {}

  void run() && {
    const std::string& opcode = statement_.opcode;
    if (opcode == "sample" || opcode == "load") {
      fetch();
    } else if (opcode == "fence") {
      fence();
    } else if (opcode.starts_with("uav")) {
      access_uav();
    } else if (opcode == "lds_write_vec" || opcode == "lds_read_vec") {
      access_slice();
    } else {
      access_lds();
    }
  }

 private:
  std::string read(std::size_t operand, unsigned component, char type) {
    return registers_.read(registers_.source(operand), component, type);
  }

  [[nodiscard]] std::int64_t texel_offset(unsigned axis) const {
    const Option* offsets = find_named(statement_.options, "aoffimmi");
    if (offsets == nullptr) return 0;
    if (offsets->arguments.size() != 3) statement_.fail("_aoffimmi takes three numbers");
    std::string_view text = offsets->arguments[axis];
    if (text.ends_with(".0")) text.remove_suffix(2);
    return statement_.integer(text, INT16_MIN, INT16_MAX);
  }

  std::string coordinate(const std::string& name, unsigned axis) {
    const Declared& resource = registers_.declarations.need(name, statement_);
    if (axis == 1 && resource.is_row) return "0";
    if (statement_.opcode == "load")
      return fmt::format("add_sat({}, {})", read(1, axis, 'i'), texel_offset(axis));
    const std::string extent = fmt::format("{}_layout.{}", name, kComponentNames[axis]);
    return fmt::format("clamp(add_sat(convert_int_sat_rtn({}{}), {}), 0, {} - 1)", read(1, axis, 'f'),
                       resource.is_normalised ? " * " + extent : "", texel_offset(axis), extent);
  }

  void fetch() {
    const bool is_load = statement_.opcode == "load";
    statement_.allow(is_load ? "resource aoffimmi" : "resource sampler aoffimmi");
    statement_.need_operands(2);
    const std::string name = fmt::format("i{}", statement_.number_of("resource"));
    const std::string column = coordinate(name, 0);
    const auto word_of = [&](unsigned component) {
      const std::string word =
          fmt::format("({1} < {0}_layout.w ? {0}[WORD({0}_layout, column, row) + {1}] : {2})", name,
                      component, component == 3 ? "0x3f800000u" : "0u");
      return is_load ? fmt::format("(INSIDE({}_layout, column, row) ? {} : 0u)", name, word) : word;
    };
    registers_.write(registers_.destination(), word_of,
                     fmt::format("const int column = {}, row = {}; ", column, coordinate(name, 1)));
  }

  void fence() {
    statement_.allow("threads lds memory");
    statement_.need_operands(0);
    if (statement_.has("threads") && !registers_.declarations.is_compute)
      statement_.fail("a pixel kernel has no groups, so it cannot wait for their threads");
    const std::string flags = fmt::format("{} | {}", statement_.has("lds") ? "CLK_LOCAL_MEM_FENCE" : "0",
                                          statement_.has("memory") ? "CLK_GLOBAL_MEM_FENCE" : "0");
    registers_.code.add("{}({});", statement_.has("threads") ? "barrier" : "mem_fence", flags);
  }

  static std::string words_at(std::string_view space, const std::string& name, const std::string& byte) {
    return fmt::format("({0} uint*)(({0} uchar*){1} + {2})", space, name, byte);
  }

  /// The offset in a structure is in component `component` of operand `second`.
  std::string byte_at(const Declared& memory, std::size_t first, std::size_t second, unsigned component) {
    std::string index = read(first, 0, 'i');
    if (memory.stride == 0) return index;
    return fmt::format("(long){} * {} + {}", index, memory.stride, read(second, component, 'i'));
  }

  void load(const std::string& words, bool is_vector) {
    registers_.write(registers_.destination(), [&](unsigned component) {
      return fmt::format("({})[{}]", words, is_vector ? component : 0);
    });
  }

  /// The first operand is the mask, and the last the value.
  void store(const std::string& words) {
    const Operand mask = registers_.destination();
    if (mask.bank != Bank::Memory)
      statement_.fail(
          fmt::format("the first operand of '{}' is mem with a mask, such as mem.xy__", statement_.opcode));
    registers_.store(words, mask, [&](unsigned component) {
      return read(statement_.operands.size() - 1, component, 'b');
    });
  }

  void access_uav() {
    const bool stores = statement_.opcode.ends_with("store");
    statement_.allow("id");
    statement_.need_operands(stores ? 3 : 2);
    const std::string name = fmt::format("uav{}", statement_.number_of("id"));
    const Declared& uav = registers_.declarations.need(name, statement_);
    if ((uav.stride == 0) != statement_.opcode.starts_with("uav_raw"))
      statement_.fail(fmt::format("{} is declared as {}", name, uav.stride == 0 ? "raw" : "structured"));
    const std::string words = words_at("global", name, byte_at(uav, 1, 1, 1));
    if (stores) {
      store(words);
    } else {
      load(words, true);
    }
  }

  void access_lds() {
    const bool stores = statement_.opcode.starts_with("lds_store");
    const bool is_vector = statement_.opcode.ends_with("vec");
    statement_.allow("id");
    statement_.need_operands(is_vector ? 3 + (stores ? 1 : 0) : 2);
    const std::string name = fmt::format("lds{}", statement_.number_of("id"));
    const Declared& lds = registers_.declarations.need(name, statement_);
    const std::size_t address = stores && !is_vector ? 0 : 1;
    const std::string words =
        words_at("local", name, is_vector ? byte_at(lds, 1, 2, 0) : byte_at(lds, address, address, 1));
    if (!stores) {
      load(words, is_vector);
    } else if (is_vector) {
      store(words);
    } else {
      registers_.code.add("*{} = {};", words, read(1, 0, 'b'));
    }
  }

  void access_slice() {
    const bool stores = statement_.opcode == "lds_write_vec";
    statement_.allow(stores ? "loffset" : "");
    statement_.need_operands(2);
    const std::uint64_t words = registers_.declarations.need("lds", statement_).stride / 4;
    if (!stores) {
      const std::string thread = read(1, 0, 'i');
      load(fmt::format("lds + (long){} * {} + {}", thread, words, read(1, 1, 'i')), true);
      return;
    }
    const std::uint32_t offset = statement_.has("loffset") ? statement_.number_of("loffset") : 0;
    if (offset % 4 != 0) statement_.fail("_lOffset is a multiple of 4");
    const Operand mask = registers_.destination();
    for (unsigned component = 0; component < kComponents; ++component) {
      if (mask.components.at(component) != '_' && offset + component >= words)
        statement_.fail(
            fmt::format("word {} lies outside the thread's {}", offset + component, counted(words, "word")));
    }
    const std::string thread = registers_.read(parse_source(statement_, "vtidingrpflat"), 0, 'u');
    store(fmt::format("lds + {} * {} + {}", thread, words, offset));
  }

  Registers& registers_;
  const Statement& statement_;
};

}  // namespace

void write_memory_access(Registers& registers) { AccessWriter(registers).run(); }

}  // namespace kernscope::core::il
