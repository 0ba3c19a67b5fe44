#include "exec/common/system_calls.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "exec/common/host_pages.hpp"

#ifdef __x86_64__

namespace kernscope::core::exec {

bool is_harmless(int call) {
  constexpr std::array kCalls{
      SYS_read,      SYS_write,  SYS_readv,  SYS_writev,    SYS_pread64,       SYS_pwrite64,
      SYS_openat,    SYS_close,  SYS_lseek,  SYS_fstat,     SYS_newfstatat,    SYS_ioctl,
      SYS_brk,       SYS_mmap,   SYS_munmap, SYS_getrandom, SYS_clock_gettime, SYS_clock_nanosleep,
      SYS_nanosleep, SYS_getpid, SYS_gettid, SYS_getrusage, SYS_sched_yield,   SYS_sendto,
      SYS_recvfrom};
  return std::ranges::count(kCalls, call) != 0;
}

bool any_buffer_of(int call, const ucontext_t& context, AccessJudge is_race) {
  const greg_t* registers = context.uc_mcontext.gregs;
  const auto judge = [&](std::uint64_t address, std::uint64_t size, bool writes) {
    return is_race({address, size, writes ? AccessKind::Write : AccessKind::Read}, context, true);
  };
  switch (call) {
    case SYS_read:
    case SYS_pread64:
    case SYS_recvfrom: return judge(registers[REG_RSI], registers[REG_RDX], true);
    case SYS_write:
    case SYS_pwrite64:
    case SYS_sendto: return judge(registers[REG_RSI], registers[REG_RDX], false);
    case SYS_munmap: return judge(registers[REG_RDI], registers[REG_RSI], true);
    case SYS_readv:
    case SYS_writev: {
      const std::span parts(std::bit_cast<const iovec*>(registers[REG_RSI]),
                            static_cast<int>(registers[REG_RDX]));
      return parts.size() <= UIO_MAXIOV && is_mapped(registers[REG_RSI], parts.size_bytes()) &&
             std::ranges::any_of(parts, [&](const iovec& part) {
               return judge(address_of(part.iov_base), part.iov_len, call == SYS_readv);
             });
    }
    default: return false;
  }
}

bool is_wake(int call, const ucontext_t& context) {
  const greg_t operation = context.uc_mcontext.gregs[REG_RSI] & FUTEX_CMD_MASK;
  return call == SYS_futex && (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET);
}

bool wake(ucontext_t& context) {
  greg_t* registers = context.uc_mcontext.gregs;
  const auto woken = ::syscall(SYS_futex, registers[REG_RDI], registers[REG_RSI], registers[REG_RDX], 0, 0,
                               registers[REG_R9]);
  registers[REG_RAX] = woken >= 0 ? woken : -errno;
  return woken > 0;
}

}  // namespace kernscope::core::exec

#endif
