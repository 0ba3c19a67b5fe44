#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "exec/common/gate.hpp"
#include "exec/common/host_layout.hpp"

// The types and numbers of NVIDIA's headers are declared here as far as they are used, so that no toolkit is
// needed to build.
namespace kernscope::core::exec::cuda {

using Handle = void*;
/// Any pointer into memory that a copy or a kernel may use, the host's included.
using Address = std::uint64_t;

inline constexpr int kCudaVersion = 13000;

// The Driver and Runtime APIs number these alike.
inline constexpr int kInvalidValue = 1;
inline constexpr int kOutOfMemory = 2;
inline constexpr int kNotInitialized = 3;
inline constexpr int kInvalidDevice = 101;
inline constexpr int kInvalidImage = 200;
inline constexpr int kInvalidContext = 201;
inline constexpr int kNoBinaryForGpu = 209;
inline constexpr int kUnsupportedLimit = 215;
inline constexpr int kInvalidPtx = 218;
inline constexpr int kFileNotFound = 301;
inline constexpr int kInvalidHandle = 400;
inline constexpr int kIllegalState = 401;
inline constexpr int kNotFound = 500;
inline constexpr int kNotReady = 600;
inline constexpr int kLaunchOutOfResources = 701;
inline constexpr int kLaunchTimeout = 702;
inline constexpr int kContextIsDestroyed = 709;
inline constexpr int kAssert = 710;
inline constexpr int kAlreadyRegistered = 712;
inline constexpr int kNotRegistered = 713;
inline constexpr int kLaunchFailed = 719;
inline constexpr int kCooperativeLaunchTooLarge = 720;
inline constexpr int kNotPermitted = 800;
inline constexpr int kNotSupported = 801;
inline constexpr int kUnknown = 999;
// Only the runtime has these.
inline constexpr int kInvalidPitch = 12;
inline constexpr int kInvalidSymbol = 13;
inline constexpr int kInvalidDirection = 21;
inline constexpr int kMissingConfiguration = 52;
inline constexpr int kInvalidDeviceFunction = 98;

struct StatusText {
  int status;
  const char* driver_name;  ///< Null if the driver has no such status.
  const char* runtime_name;
  const char* text;
};

/// Null for a status that we never return.
const StatusText* find_status(int status);
std::string driver_status_name(int status);

/// Stores a call's result.
template <class T>
void give(T* result, const std::type_identity_t<T>& value) {
  require(result != nullptr, kInvalidValue, "the pointer for the result is null");
  *result = value;
}

template <class T>
void give_if_asked(T* result, const std::type_identity_t<T>& value) {
  if (result != nullptr) *result = value;
}

void require_flags(unsigned flags, unsigned known);
[[noreturn]] void refuse_feature(std::string_view what);
/// Ends a call that cannot go on because of how the program was built, and says so as a failure of the run.
[[noreturn]] void fail(int status, const std::string& message);

inline std::byte* host_pointer(Address address) { return std::bit_cast<std::byte*>(address); }

/// cuInit.
void start(unsigned flags);
void require_started();

template <std::size_t kSize>
struct CallName {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): it is made from a literal.
  constexpr CallName(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text.begin()); }
  std::array<char, kSize> text{};
};

using Server = int (*)(const char* call, const std::function<void()>& work);

/// What a null stream means in the call at hand: the thread's own default stream, or else the legacy one.
bool& means_per_thread_stream();

/// An entry point for a function that returns nothing and throws Refusal.
template <Server kServe, CallName kName, auto kFunction, class Function = decltype(+kFunction)>
struct Entry;

template <Server kServe, CallName kName, auto kFunction, class... Arguments>
struct Entry<kServe, kName, kFunction, void (*)(Arguments...)> {
  template <bool kIsPerThread>
  static int call(Arguments... arguments) {
    return serve_as(kIsPerThread, arguments...);
  }

  [[gnu::noinline]] static int serve_as(bool is_per_thread, Arguments... arguments) {
    return kServe(kName.text.data(), [&] {
      means_per_thread_stream() = is_per_thread;
      kFunction(arguments...);
    });
  }
};

/// Refuses a call that a stream's host function makes.
void require_outside_callback();

int serve_before_start(const char* call, const std::function<void()>& work);
int serve_driver(const char* call, const std::function<void()>& work);
/// For a call that we lack, whatever its parameters.
void refuse_call();

}  // namespace kernscope::core::exec::cuda

// The loader asks a resolver for the symbol's address, which spares spelling out each signature twice.
#define KERNSCOPE_EXPORT(server, name, ...)                                                      \
  using KernscopeEntry##name = ::kernscope::core::exec::cuda::Entry<server, #name, __VA_ARGS__>; \
  extern "C" {                                                                                   \
  [[gnu::no_sanitize("address", "undefined")]] void* kernscope_resolve_##name() {                \
    return reinterpret_cast<void*>(&KernscopeEntry##name::call<false>);                          \
  }                                                                                              \
  [[gnu::no_sanitize("address", "undefined")]] void* kernscope_resolve_per_thread_##name() {     \
    return reinterpret_cast<void*>(&KernscopeEntry##name::call<true>);                           \
  }                                                                                              \
  [[gnu::ifunc("kernscope_resolve_" #name)]] void name();                                        \
  [[gnu::ifunc("kernscope_resolve_per_thread_" #name)]] void name##_ptsz();                      \
  [[gnu::ifunc("kernscope_resolve_per_thread_" #name)]] void name##_ptds();                      \
  }

#define KERNSCOPE_DRIVER(name, ...) KERNSCOPE_EXPORT(serve_driver, name, __VA_ARGS__)

/// A program may not even load unless every call that it could make exists.
#define KERNSCOPE_LACK(server, name)                \
  extern "C" {                                      \
  int name() { return server(#name, refuse_call); } \
  [[gnu::alias(#name)]] int name##_ptsz();          \
  [[gnu::alias(#name)]] int name##_ptds();          \
  }
