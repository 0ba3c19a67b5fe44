// Forms that involve memory or other threads.

#include <fmt/format.h>

#include "tests/emulator/compiler/frontend/ptx/oracle/catalogue.hpp"
#include "tests/emulator/compiler/frontend/ptx/oracle/operands.hpp"

namespace kernscope::core::oracle {
namespace {

struct Place {
  std::string_view space;
  std::string_view cell;
};

constexpr Place kGlobal{".global", "gcell"};
constexpr Place kShared{".shared", "scell"};

/// Fills the thread's cell, runs `opcode` on it, and reads it back. One of `kind` is each of the cell's
/// lanes.
void add_atomic(Forms& forms, Place place, std::string_view opcode, std::string_view operation,
                const std::string& kind, unsigned lanes = 1) {
  const auto registers = [](char role, const std::string& kind, unsigned count) {
    const std::vector<std::string> names(count, role + kind);
    return count == 1 ? names[0] : fmt::format("{{{}}}", fmt::join(names, ", "));
  };
  // ld and st move eight halves as four pairs.
  const std::string unit = lanes == 8 ? kind + "x2" : kind;
  const unsigned units = std::min(lanes, 4U);
  const std::string access =
      fmt::format("{}{}.b{}", place.space, units == 1 ? "" : fmt::format(".v{}", units), register_bits(unit));
  const std::string old = opcode == "atom" ? registers('=', kind, lanes) + ", " : "";
  const std::string swapped = operation.starts_with("cas") ? ", $" + kind : "";
  forms.add(fmt::format("st{0} [{1}], {2}; {3}{4}.{5} {6}[{1}], {7}{8}; ld{0} {9}, [{1}]", access, place.cell,
                        registers('$', unit, units), opcode, place.space, operation, old,
                        registers('$', kind, lanes), swapped, registers('=', unit, units)));
}

void add_scalar_atomics(Forms& forms, Place place, std::string_view opcode) {
  add_atomic(forms, place, opcode, "<and.b32,or.b32,xor.b32,inc.u32,dec.u32>", "b32");
  add_atomic(forms, place, opcode, "<add,min,max>.<u32,s32>", "b32");
  add_atomic(forms, place, opcode, "<and.b64,or.b64,xor.b64,add.u64,min.u64,min.s64,max.u64,max.s64>", "b64");
  for (const std::string type : {"f32", "f64"}) add_atomic(forms, place, opcode, "add." + type, type);
  for (const std::string type : {"f16", "f16x2", "bf16", "bf16x2"})
    add_atomic(forms, place, opcode, "add.noftz." + type, type);
  if (opcode == "red") return;
  for (const std::string type : {"b32", "b64"}) add_atomic(forms, place, opcode, "exch." + type, type);
  for (const std::string type : {"b16", "b32", "b64"}) add_atomic(forms, place, opcode, "cas." + type, type);
}

void add_wide_atomics(Forms& forms, Place place) {
  for (const auto& [operation, sources] : {std::pair{"exch", "fresh"}, {"cas", "expected, fresh"}}) {
    forms.add(
        fmt::format("{{ .reg .b128 old, expected, fresh; st{0}.v2.b64 [{1}], {{$shared64, 5}}; "
                    "mov.b128 expected, {{$shared64, 5}}; mov.b128 fresh, {{$b64, $b64}}; "
                    "atom{0}.{2}.b128 old, [{1}], {3}; mov.b128 {{=b64, =b64}}, old; }} "
                    "ld{0}.v2.b64 {{=b64, =b64}}, [{1}]",
                    place.space, place.cell, operation, sources));
  }
}

void add_vector_atomics(Forms& forms, std::string_view opcode) {
  const auto add = [&](std::string_view operations, const std::string& type, unsigned lanes) {
    add_atomic(forms, kGlobal, opcode, fmt::format("{}.v{}.{}", operations, lanes, type), type, lanes);
  };
  for (const unsigned lanes : {2U, 4U}) {
    add("add", "f32", lanes);
    for (const char* type : {"f16", "f16x2", "bf16", "bf16x2"}) add("<add,min,max>.noftz", type, lanes);
  }
  for (const char* type : {"f16", "bf16"}) add("<add,max>.noftz", type, 8);
}

}  // namespace

void add_atomic_forms(Forms& forms) {
  for (const std::string_view opcode : {"atom", "red"}) {
    for (const Place place : {kGlobal, kShared}) add_scalar_atomics(forms, place, opcode);
    add_vector_atomics(forms, opcode);
  }
  for (const std::string_view cell : {"gcell", "ncell"}) add_scalar_atomics(forms, {"", cell}, "atom");
  for (const Place place : {kGlobal, kShared}) add_wide_atomics(forms, place);
  forms.header = ".version 1.4 .target sm_13";
  for (const Place place : {kGlobal, kShared}) {
    add_atomic(forms, place, "atom", "<add.u32,min.s32,inc.u32,dec.u32,exch.b32>", "b32");
  }
}

void add_warp_forms(Forms& forms) {
  // Random bits in c give every clamp and segment mask.
  forms.add("shfl.sync.<up,down,bfly,idx>.b32 =b32|=pred, $b32, $shift, $b32, -1");
  forms.add(
      "shfl.sync.<up,down,bfly,idx>.b32 =b32|=pred, $b32, <$lane,1,5,16>, <0,31,0x1800,0x181f,0x100a>, -1");
  forms.add("shfl.sync.<down,bfly,idx>.b32 =b32, $b32, 3, 0x101f, half");
  forms.add("shfl.sync.up.b32 =b32, $b32, 3, 0x1000, half");
  forms.add("shfl.sync.<up,down,bfly>.b32 =b32, $b32, 2, <0,31>, alternate");
  forms.add("vote.sync.<all,any,uni>.pred =pred, <,!>$vote, <-1,half,alternate>");
  forms.add("vote.sync.ballot.b32 =b32, <,!>$vote, <-1,half,alternate>");
  forms.add("match.any.sync.T =b32, $shared#, <-1,half,alternate>", "b32 b64");
  forms.add("match.all.sync.T =b32<,|=pred>, $shared#, <-1,half,alternate>", "b32 b64");
  forms.add("redux.sync.<add,min,max>.<u32,s32> =b32, $b32, <-1,half,alternate>");

  forms.add("bar.red.popc.u32 =b32, 1, <,!>$vote");
  forms.add("bar.red.<and,or>.pred =pred, 1, <,!>$vote");
  forms.add("redux.sync.<and,or,xor>.b32 =b32, $shared32, <-1,half,alternate>");
  forms.header = ".version 1.4 .target sm_13";
  forms.add("vote.<all,any,uni>.pred =pred, <,!>$vote");
}

}  // namespace kernscope::core::oracle
