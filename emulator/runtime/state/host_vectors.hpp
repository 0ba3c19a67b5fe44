#pragma once

namespace kernscope::core::emulator {

#ifdef __x86_64__
template <class Work>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]] void with_avx512(const Work& work) {
  work();
}

template <class Work>
[[gnu::flatten, gnu::target("avx2")]] void with_avx2(const Work& work) {
  work();
}
#endif

/// Runs a copy of `work` that is compiled for the host's widest vectors. What it calls must be
/// `always_inline`.
template <class Work>
void with_host_vectors(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) return with_avx512(work);
  if (__builtin_cpu_supports("avx2")) return with_avx2(work);
#endif
  work();
}

}  // namespace kernscope::core::emulator
