#include "model/languages/il/opcodes.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "model/support/text.hpp"

namespace kernscope::core::il {
namespace {

using enum Arithmetic::Reads;

// Choices are made with select, not with branches, so that a component that was never written stays harmless
// until it is used. Floats are compared by their bits, since devices may flush the subnormals that integer
// counters are.
constexpr std::string_view kMacros = R"(#pragma OPENCL FP_CONTRACT OFF
#define IEEE_MUL(a, b) ((a) * (b))
#define MUL(a, b) select((a) * (b), 0.0f, ((a) == 0.0f) | ((b) == 0.0f))
#define SIZE(a) ((a) & 0x7fffffffu)
#define RANK(a) select(as_int(a), -as_int(SIZE(a)), (a) >> 31)
#define COMPARE(a, op, b) ((RANK(a) op RANK(b)) & (SIZE(a) <= 0x7f800000u) & (SIZE(b) <= 0x7f800000u))
#define TEST_EQ(a, b) COMPARE(a, ==, b)
#define TEST_NE(a, b) (!TEST_EQ(a, b))
#define TEST_LT(a, b) COMPARE(a, <, b)
#define TEST_LE(a, b) COMPARE(a, <=, b)
#define TEST_GT(a, b) COMPARE(a, >, b)
#define TEST_GE(a, b) COMPARE(a, >=, b)
#define DIVIDED(a, op, b) select((a) op ((b) | ((b) == 0u)), ~0u, (uint)((b) == 0u))
)";

constexpr auto kArithmetic = std::to_array<Arithmetic>({
    {"mov", "b", 'b', "{0}"},
    {"invariant_move", "b", 'b', "{0}"},
    {"add", "ff", 'f', "{0} + {1}"},
    {"sub", "ff", 'f', "{0} - {1}"},
    {"mul", "ff", 'f', "{mul}({0}, {1})", "ieee"},
    {"mad", "fff", 'f', "{mul}({0}, {1}) + {2}", "ieee"},
    {"fma", "fff", 'f', "fma({0}, {1}, {2})"},
    {"div", "ff", 'f', "{0} / {1}", "zeroop"},
    {"dp2", "ff", 'f', "", "ieee"},
    {"dp3", "ff", 'f', "", "ieee"},
    {"dp4", "ff", 'f', "", "ieee"},
    {"abs", "b", 'b', "SIZE({0})"},
    {"min", "ff", 'f', "fmin({0}, {1})", "ieee"},
    {"max", "ff", 'f', "fmax({0}, {1})", "ieee"},
    {"frc", "f", 'f', "{0} - floor({0})"},
    {"flr", "f", 'f', "floor({0})"},
    {"round_nearest", "f", 'f', "rint({0})"},
    {"round_neginf", "f", 'f', "floor({0})"},
    {"round_posinf", "f", 'f', "ceil({0})"},
    {"round_plusinf", "f", 'f', "ceil({0})"},
    {"round_z", "f", 'f', "trunc({0})"},
    {"sqrt_vec", "f", 'f', "sqrt({0})"},
    {"rsq_vec", "f", 'f', "1.0f / sqrt({0})", "zeroop"},
    {"sin_vec", "f", 'f', "sin({0})"},
    {"cos_vec", "f", 'f', "cos({0})"},
    {"exp_vec", "f", 'f', "exp2({0})"},
    {"log_vec", "f", 'f', "log2({0})", "zeroop"},
    {"asin", "f", 'f', "asin({0})", "", ComponentW},
    {"acos", "f", 'f', "acos({0})", "", ComponentW},
    {"atan", "f", 'f', "atan({0})", "", ComponentW},
    {"rcp", "f", 'f', "1.0f / {0}", "zeroop", ComponentW},
    {"rsq", "f", 'f', "1.0f / sqrt({0})", "zeroop", ComponentW},
    {"sqrt", "f", 'f', "sqrt({0})", "", ComponentW},
    {"sin", "f", 'f', "sin({0})", "", ComponentW},
    {"cos", "f", 'f', "cos({0})", "", ComponentW},
    {"tan", "f", 'f', "tan({0})", "", ComponentW},
    {"pow", "ff", 'f', "pow({0}, {1})", "", ComponentW},
    {"exp", "f", 'f', "exp2({0})", "", ComponentW},
    {"exn", "f", 'f', "exp({0})", "", ComponentW},
    {"log", "f", 'f', "log2({0})", "zeroop", ComponentW},
    {"ln", "f", 'f', "log({0})", "zeroop", ComponentW},

    {"eq", "bb", 'c', "TEST_EQ({0}, {1})"},
    {"ne", "bb", 'c', "TEST_NE({0}, {1})"},
    {"lt", "bb", 'c', "TEST_LT({0}, {1})"},
    {"ge", "bb", 'c', "TEST_GE({0}, {1})"},
    {"ieq", "ii", 'c', "{0} == {1}"},
    {"ine", "ii", 'c', "{0} != {1}"},
    {"ilt", "ii", 'c', "{0} < {1}"},
    {"ige", "ii", 'c', "{0} >= {1}"},
    {"ult", "uu", 'c', "{0} < {1}"},
    {"uge", "uu", 'c', "{0} >= {1}"},
    {"set", "bb", 'f', "select(0.0f, 1.0f, {test}({0}, {1}))", "relop"},
    {"cmov_logical", "ubb", 'b', "select({2}, {1}, {0})"},
    {"cmov", "bb", 'b', ""},
    {"cmp", "bbb", 'b', "select({2}, {1}, {test}({0}, {value}))", "relop cmpval"},
    {"transpose", "b", 'b', ""},

    {"iadd", "uu", 'u', "{0} + {1}"},
    {"inegate", "u", 'u', "0u - {0}"},
    {"imul", "uu", 'u', "{0} * {1}"},
    {"umul", "uu", 'u', "{0} * {1}"},
    {"imad", "uuu", 'u', "{0} * {1} + {2}"},
    {"umad", "uuu", 'u', "{0} * {1} + {2}"},
    {"imul_high", "ii", 'i', "mul_hi({0}, {1})"},
    {"umul_high", "uu", 'u', "mul_hi({0}, {1})"},
    {"udiv", "uu", 'u', "DIVIDED({0}, /, {1})"},
    {"umod", "uu", 'u', "DIVIDED({0}, %, {1})"},
    {"imin", "ii", 'i', "min({0}, {1})"},
    {"imax", "ii", 'i', "max({0}, {1})"},
    {"umin", "uu", 'u', "min({0}, {1})"},
    {"umax", "uu", 'u', "max({0}, {1})"},
    {"and", "uu", 'u', "{0} & {1}"},
    {"iand", "uu", 'u', "{0} & {1}"},
    {"ior", "uu", 'u', "{0} | {1}"},
    {"ixor", "uu", 'u', "{0} ^ {1}"},
    {"inot", "u", 'u', "~{0}"},
    {"ishl", "uu", 'u', "{0} << ({1} & 31u)"},
    {"ishr", "iu", 'i', "{0} >> ({1} & 31u)"},
    {"ushr", "uu", 'u', "{0} >> ({1} & 31u)"},
    {"ftoi", "f", 'i', "convert_int_sat({0})"},
    {"ftou", "f", 'u', "convert_uint_sat({0})"},
    {"itof", "i", 'f', "(float){0}"},
    {"utof", "u", 'f', "(float){0}"},

    {"d2f", "d", 'f', "(float){0}", "", ComponentX},
    {"f2d", "f", 'd', "(double){0}", "", ComponentX},
    {"dadd", "dd", 'd', "{0} + {1}"},
    {"dmul", "dd", 'd', "{0} * {1}"},
    {"ddiv", "dd", 'd', "{0} / {1}"},
    {"dmad", "ddd", 'd', "{0} * {1} + {2}"},
    {"dfrac", "d", 'd', "{0} - floor({0})"},
    {"dldexp", "di", 'd', "ldexp({0}, {1})"},
    {"dfrexp", "d", 'd', ""},
    {"deq", "dd", 'c', "{0} == {1}"},
    {"dne", "dd", 'c', "{0} != {1}"},
    {"dlt", "dd", 'c', "{0} < {1}"},
    {"dge", "dd", 'c', "{0} >= {1}"},
});

struct Group {
  Family family;
  std::string_view words;
  std::string_view refusal;
};

constexpr auto kGroups = std::to_array<Group>({
    {Family::Header, "il_ps_2_0 il_ps_3_0 il_cs_2_0"},
    {Family::Declaration,
     "dcl_literal dcl_input dclpi dcl_output dcl_resource dcl_cb dcl_indexed_temp_array "
     "dcl_num_thread_per_group "
     "dcl_max_thread_per_group dcl_lds dcl_struct_lds dcl_lds_size_per_thread dcl_lds_sharing_mode "
     "dcl_raw_uav "
     "dcl_struct_uav"},
    {Family::Flow,
     "if ifc else endif whileloop endloop break breakc continue continuec switch case default endswitch call "
     "func ret endfunc endmain end discard"},
    {Family::Memory,
     "sample load lds_load lds_store lds_load_vec lds_store_vec lds_write_vec lds_read_vec uav_raw_load "
     "uav_raw_store uav_struct_load uav_struct_store fence"},
    {Family::Memory,
     "sample_b sample_g sample_l sample_c sample_c_g sample_c_l sample_c_lz sampleinfo samplepos lod "
     "texweight "
     "kill cut emit emitcut memexport memimport dsx dsy fwidth dst lit noise reflect faceforward colorclamp "
     "dxsincos dclpin dclpp dclpt dclv dclvout dcl_odepth dcl_vprim dcl_input_primitive dcl_output_topology "
     "dcl_max_output_vertex_count il_vs il_gs",
     "is only for graphics, and is not supported"},
    {Family::Arithmetic,
     "clamp clg rnd trc sgn mod lrp len dist nrm crs dp2add sincos pireduce expp logp mmul mova loop ifnz "
     "callnz "
     "def defb dcldef dclarray dcl_shared_temp resinfo",
     "is not supported, since its exact meaning is not known"},
    {Family::Flow, "mdef mend mcall", "belongs to macros, which are not supported"},
});

std::map<std::string, Group, std::less<>> all_opcodes() {
  std::map<std::string, Group, std::less<>> all;
  for (const Arithmetic& instruction : kArithmetic) all.emplace(instruction.name, Group{Family::Arithmetic});
  for (const Group& group : kGroups) {
    for (const std::string& word : split(group.words, ' ')) all.emplace(word, group);
  }
  return all;
}

}  // namespace

std::pair<std::string, Family> find_opcode(std::string_view head) {
  static const auto all = all_opcodes();
  const std::string_view words = head.substr(0, head.find('('));
  for (std::size_t end = words.size(); end != std::string_view::npos && end != 0;
       end = words.rfind('_', end - 1)) {
    const auto found = all.find(words.substr(0, end));
    if (found == all.end()) continue;
    if (found->second.refusal.empty()) return {found->first, found->second.family};
    throw InputError(fmt::format("'{}' {}", found->first, found->second.refusal));
  }
  std::vector<std::string> supported;
  for (const auto& [name, group] : all) {
    if (group.refusal.empty()) supported.push_back(name);
  }
  // They are too many to list.
  const std::string message = unknown_name("opcode", words, supported);
  throw InputError(message.substr(0, message.rfind("; valid names")));
}

const Arithmetic& arithmetic_of(std::string_view opcode) { return *find_named(kArithmetic, opcode); }

std::string_view macros() { return kMacros; }

}  // namespace kernscope::core::il
