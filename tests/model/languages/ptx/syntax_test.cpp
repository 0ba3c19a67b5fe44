#include <fmt/format.h>
#include <rapidcheck.h>

#include <bit>

#include "model/languages/ptx/syntax.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

using Kind = ptx::Operand::Kind;

ptx::Module seed(const std::string& name) {
  return ptx::parse(read_text(project_file("tests/fuzz/seeds/" + name)), name);
}

ptx::Module module_with(const std::string& text) {
  return ptx::parse(".version 8.0 .target sm_80 " + text, "k.ptx");
}

template <class Wanted>
std::vector<Wanted> all_in(const ptx::Function& function) {
  std::vector<Wanted> found;
  for (const ptx::Statement& statement : function.body) {
    if (const auto* wanted = std::get_if<Wanted>(&statement)) found.push_back(*wanted);
  }
  return found;
}

ptx::Instruction instruction(const std::string& text) {
  return all_in<ptx::Instruction>(module_with(".entry k {" + text + "}").functions.at(0)).at(0);
}

ptx::Operand operand(const std::string& text) { return instruction("mov " + text + ";").operands.at(0); }

template <class T>
std::vector<T> initial_values(const ptx::Variable& variable) {
  std::vector<T> values(variable.size / sizeof(T));
  std::memcpy(values.data(), variable.initial.data(), variable.initial.size());
  return values;
}

TEST(PtxSyntax, ReadsTheFormsOfIsa14) {
  const ptx::Module module = seed("old.ptx");
  EXPECT_EQ(std::tuple(module.version, module.target, module.map_f64_to_f32), std::tuple(14, 10, true));
  EXPECT_EQ(module.files.at(1), R"(C:\work\old.cu)");
  EXPECT_THAT(initial_values<float>(*find_named(module.variables, "weights")),
              ElementsAre(0.5, -1000, 0.25, 0));
  const ptx::Function& kernel = *find_named(module.functions, "old");
  EXPECT_THAT(names_of(kernel.parameters), ElementsAre("__cudaparm_old_out"));
  EXPECT_THAT(names_of(all_in<ptx::Variable>(kernel)), ElementsAre("r0_f32", "r1_f32", "v", "address", "p"));
  const ptx::Instruction store = all_in<ptx::Instruction>(kernel).at(4);
  EXPECT_EQ(module.where(store.at), (SourceLocation{"old.ptx", 19, 12}));
  EXPECT_EQ(store.operands.at(0).bits, -std::uint64_t{4});
  EXPECT_EQ(store.operands.at(1).bits, std::bit_cast<std::uint64_t>(1.5));
  EXPECT_EQ(module.sections.at(".debug_info").bytes.size(), 14U);
}

TEST(PtxSyntax, SplitsAnInstruction) {
  const ptx::Instruction load = instruction("@!%p1 ld.shared::cta.L2::128B.v2.f32 {%f1, _}, [tile+8];");
  EXPECT_TRUE(load.guard && load.guard->negated && load.guard->name == "%p1");
  EXPECT_EQ(load.opcode, "ld");
  EXPECT_THAT(load.modifiers, ElementsAre("shared::cta", "L2::128B", "v2", "f32"));
  EXPECT_EQ(load.operands.at(0).elements.at(1).kind, Kind::Sink);
  const ptx::Operand& address = load.operands.at(1);
  EXPECT_EQ(std::tuple(address.kind, address.name, address.bits), std::tuple(Kind::Address, "tile", 8));
  EXPECT_THAT(instruction("tex.2d.v4 a|p, [t, s, {x, y}];").modifiers, ElementsAre("2d", "v4"));
  EXPECT_EQ(instruction("call (r), f, ();").operands.at(2).kind, Kind::List);
}

TEST(PtxSyntax, TellsOperandsApart) {
  const std::vector<std::tuple<std::string, Kind, std::string, std::uint64_t>> cases{
      {"%tid.x", Kind::Name, "%tid.x", 0},
      {"table+2*4", Kind::Name, "table", 8},
      {"-%r1.b2", Kind::Name, "%r1.b2", 0},
      {"table[i+1]", Kind::Element, "table", 0},
      {"[0x100]", Kind::Address, "", 256},
      {"p|q", Kind::Pair, "", 0},
      {"(1|2)", Kind::Integer, "", 3},
      {"-WARP_SZ", Kind::Integer, "", -32},
      {"-0F7FC00001", Kind::Single, "", 0xffc00001},
      {"0d0000000000000001", Kind::Double, "", 1},
      {"2.", Kind::Double, "", 0x4000000000000000},
      {"5e-1", Kind::Double, "", 0x3fe0000000000000}};
  for (const auto& [text, kind, name, bits] : cases) {
    const ptx::Operand found = operand(text);
    EXPECT_EQ(std::tuple(found.kind, found.name, found.bits), std::tuple(kind, name, bits)) << text;
  }
}

TEST(PtxSyntax, EvaluatesConstantsByPtxsRules) {
  const std::vector<std::pair<std::string, std::int64_t>> cases{
      {"1 + 2 * 3 << 1", 14}, {"010 + 0b11 + 0xfU", 26},
      {"-8 >> 1", -4},        {"(.u64)-8 >> 62", 3},
      {"-1 < 0", 1},          {"-1 < 0U", 0},
      {"-7 / 2", -3},         {"-1 % 10", 5},
      {"1 << 64", 0},         {"0 ? 1 : 0 ? 2 : 3", 3},
      {"1.5 > 1.0", 1},       {"(1 << 63) / -1", INT64_MIN}};
  for (const auto& [text, value] : cases)
    EXPECT_EQ(static_cast<std::int64_t>(operand(text).bits), value) << text;
}

TEST(PtxSyntax, AnyNumberSurvivesEachOfItsSpellings) {
  EXPECT_TRUE(rc::check([](std::uint64_t integer, double real) {
    for (const char* form : {"{}", "{:#x}", "0{:o}", "{:#b}U"}) {
      RC_ASSERT(operand(fmt::format(fmt::runtime(form), integer)).bits == integer);
    }
    const auto bits = std::bit_cast<std::uint64_t>(real);
    RC_ASSERT(operand(fmt::format("{:.17e}", real)).bits == bits);
    RC_ASSERT(operand(fmt::format("0d{:016X}", bits)).bits == bits);
  }));
}

TEST(PtxSyntax, LaysOutInitialisers) {
  const ptx::Module module = seed("data.ptx");
  const auto variable = [&](const char* name) { return *find_named(module.variables, name); };
  EXPECT_EQ(std::tuple(variable("dynamic").external, variable("dynamic").size), std::tuple(true, 0));
  EXPECT_THAT(initial_values<int>(variable("table")), ElementsAre(1, 2, 3, 4, 128));
  EXPECT_THAT(initial_values<double>(variable("pairs")), ElementsAre(1, -2, 1.0 / 3, 2, 0, 0));
  EXPECT_EQ(variable("pairs").alignment, 16U);
  EXPECT_THAT(initial_values<std::uint16_t>(variable("half")), ElementsAre(0x3e00));
  const ptx::Relocation whole = variable("pointers").pointers.at(0);
  EXPECT_EQ(std::tuple(whole.symbol, whole.addend, whole.generic, whole.size),
            std::tuple("table", 4, true, 8));
  EXPECT_THAT(initial_values<std::uint8_t>(variable("packed")), ElementsAre(7, 0, 0, 6));
  const ptx::Relocation part = variable("packed").pointers.at(1);
  EXPECT_EQ(std::tuple(part.at, part.size, part.byte, part.addend), std::tuple(2, 1, 1, 8));
  EXPECT_THAT(module_with(".global .u8 x[][2] = {{1}, 2, 3, 4};").variables.at(0).shape, ElementsAre(3, 2));
}

TEST(PtxSyntax, AHugeArrayCostsNothing) {
  const ptx::Variable huge = module_with(".global .b8 x[1 << 37] = {1};").variables.at(0);
  EXPECT_EQ(std::tuple(huge.size, huge.initial.size()), std::tuple(std::uint64_t{1} << 37, 1));
}

TEST(PtxSyntax, ReadsFunctionsAndTheirDirectives) {
  const ptx::Module module = seed("code.ptx");
  EXPECT_THAT(names_of(module.functions), ElementsAre("twice", "double", "stop", "_Z1kPf"));
  EXPECT_TRUE(module.functions[0].is_defined);
  EXPECT_EQ(module.functions[1].alias_of, "twice");
  const ptx::Function& kernel = module.functions[3];
  EXPECT_EQ(kernel.max_threads, (Size3{128, 1, 1}));
  EXPECT_TRUE(kernel.cluster);
  EXPECT_EQ(std::tuple(kernel.parameters.at(0).points_to, kernel.parameters.at(0).alignment),
            std::tuple(ptx::StateSpace::Global, 8));
  EXPECT_EQ(all_in<ptx::Variable>(kernel).at(1).range, 9U);
  EXPECT_EQ(all_in<ptx::OpenScope>(kernel).size(), 2U);
  EXPECT_THAT(all_in<ptx::TargetList>(kernel).at(2).targets, ElementsAre("$L0", "$L1", "done"));
}

TEST(PtxSyntax, AssemblesDebugSections) {
  const ptx::Module module = seed("code.ptx");
  EXPECT_EQ(module.files.at(2), "/src/café.cu");
  const ptx::LineMark mark = all_in<ptx::LineMark>(module.functions.back()).at(0);
  EXPECT_EQ(std::tuple(mark.point, mark.inlined_at, mark.function),
            std::tuple(ptx::SourcePoint{1, 7, 3}, ptx::SourcePoint{1, 9, 5}, "f"));
  const ptx::Section& info = module.sections.at(".debug_info");
  EXPECT_EQ(info.bytes.at(0), std::byte{14});
  const ptx::Relocation& name = info.pointers.at(0);
  EXPECT_EQ(std::tuple(name.at, name.symbol, name.addend), std::tuple(6, ".debug_str", 1));
}

}  // namespace
}  // namespace kernscope::core::test
