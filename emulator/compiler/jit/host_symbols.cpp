#include "emulator/compiler/jit/host_symbols.hpp"

#include <cmath>
#include <cstring>

#include "emulator/abi/abi.hpp"
#include "emulator/abi/directed_rounding.hpp"
#include "emulator/runtime/services/observer.hpp"
#include "emulator/runtime/state/group.hpp"

// The compiler's support library. Only their addresses are taken, so their parameters do not matter.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
void __extendhfsf2();
void __truncsfhf2();
void __truncdfhf2();
void __powisf2();
void __powidf2();
void __divti3();
void __udivti3();
void __modti3();
void __umodti3();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace kernscope::core::emulator {
namespace {

template <class Function>
HostSymbol symbol(std::string_view name, Function* function) {
  return {name, reinterpret_cast<const void*>(function)};
}

template <auto kCall, class Result, class... Arguments>
Result keeping_failure(GroupState* state, Arguments... arguments) noexcept {
  try {
    return kCall(state, arguments...);
  } catch (...) {
    state->group->failure = std::current_exception();
    return Result();
  }
}

template <auto kCall, class Result, class... Arguments>
auto* guarded(Result (* /*call*/)(GroupState*, Arguments...)) {
  return keeping_failure<kCall, Result, Arguments...>;
}

using Unary = double(double);
using Binary = double(double, double);
using Ternary = double(double, double, double);
using Scale = double(double, int);
using Split = double(double, int*);

}  // namespace

#define RUNTIME(name) symbol("kernscope_" #name, guarded<calls::name>(calls::name))
// These allocate nothing, and are called often.
#define DIRECT(name) symbol("kernscope_" #name, calls::name)
#define LIBRARY(name) symbol(#name, ::name)
#define MATHS(Type, name) symbol<Type>(#name, ::name), LIBRARY(name##f)

const std::vector<HostSymbol>& host_symbols() {
  // clang-format off
  static const std::vector<HostSymbol> symbols{
      DIRECT(find_object), RUNTIME(bad_access), RUNTIME(bad_member_access), RUNTIME(misaligned),
      RUNTIME(bad_component), RUNTIME(division_by_zero), RUNTIME(print), RUNTIME(non_finite),
      DIRECT(prefilter_access), DIRECT(suspect_race), RUNTIME(record_access), RUNTIME(record_atomic),
      RUNTIME(record_fence), RUNTIME(read_undefined), RUNTIME(store_undefined), RUNTIME(copy_undefined),
      RUNTIME(use_undefined), RUNTIME(record_async_access), RUNTIME(print_list), RUNTIME(fail_assertion),
      RUNTIME(allocate), RUNTIME(deallocate), RUNTIME(read_clock), RUNTIME(commit_copies),
      RUNTIME(await_copies), DIRECT(round_double), RUNTIME(trace_write), RUNTIME(keep_bytes),
      RUNTIME(observe_access), RUNTIME(descend), RUNTIME(ascend), RUNTIME(bad_pixel),
      RUNTIME(misuse_image), RUNTIME(count_block), DIRECT(prefilter_lanes), DIRECT(claim_chunks),
      RUNTIME(out_of_scope),

      LIBRARY(memcpy), LIBRARY(memmove), LIBRARY(memset), LIBRARY(sincos), LIBRARY(sincosf),
      LIBRARY(__extendhfsf2), LIBRARY(__truncsfhf2), LIBRARY(__truncdfhf2), LIBRARY(__powisf2), LIBRARY(__powidf2),
      LIBRARY(__divti3), LIBRARY(__udivti3), LIBRARY(__modti3), LIBRARY(__umodti3),

      MATHS(Unary, sin), MATHS(Unary, cos), MATHS(Unary, tan), MATHS(Unary, exp), MATHS(Unary, exp2),
      MATHS(Unary, exp10), MATHS(Unary, log), MATHS(Unary, log2), MATHS(Unary, log10), MATHS(Unary, sqrt),
      MATHS(Unary, tanh), MATHS(Unary, erfc), MATHS(Unary, tgamma), MATHS(Unary, ceil), MATHS(Unary, floor), MATHS(Unary, trunc), MATHS(Unary, rint),
      MATHS(Unary, nearbyint), MATHS(Unary, round), MATHS(Unary, roundeven), MATHS(Binary, pow),
      MATHS(Binary, fmod), MATHS(Binary, remainder), MATHS(Binary, fmin), MATHS(Binary, fmax),
      MATHS(Ternary, fma), MATHS(Scale, ldexp), MATHS(Split, frexp),
  };
  // clang-format on
  return symbols;
}

}  // namespace kernscope::core::emulator
