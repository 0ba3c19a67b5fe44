// The first argument names a pattern. With a second one it commits a fault, on the lines that end in its name.
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

constexpr int kCount = 256;
constexpr int kBytes = kCount * sizeof(int);

bool bug = false;
cudaStream_t one, two;
int *data, *other, *managed, *pinned;

__device__ int factor;

__global__ void fill(int* out, int value, int step = 1) { out[threadIdx.x * step] = value; }
__global__ void fill_all(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void scale(int* out) { out[threadIdx.x] = factor; }
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void through(int** pointer) { (*pointer)[threadIdx.x] = 5; }

__global__ void make_blocks(int** blocks) { blocks[threadIdx.x] = new int[4]{}; }
__global__ void set_blocks(int** blocks, int index) { blocks[threadIdx.x][index] = 1; }  // heap, heap-free
__global__ void free_blocks(int** blocks) { delete[] blocks[threadIdx.x]; }  // heap-free

__global__ void post_block(int* volatile* slot, int** earlier) {
  int* block = new int[2]{1, 1};
  (*earlier)[0] = 1;
  __threadfence();
  *slot = block;
}

__global__ void drain_blocks(int* volatile* slots, int count, int* sum) {
  for (int i = 0; i < count; ++i) {
    while (slots[i] == nullptr) {
    }
    __threadfence();
    slots[i][0] += 1;
    if (i == 0) continue;
    slots[i - 1][0] += 1;
    slots[i - 1][1] += slots[i - 1][0];
    *sum += slots[i - 1][1];
    if (i > 1) delete[] slots[i - 2];
  }
}

__global__ void produce(int* out) {
  cudaTriggerProgrammaticLaunchCompletion();
  out[threadIdx.x] = 3;
}

__global__ void consume(const int* in, int* out, bool meets) {
  if (threadIdx.x == 40) cudaGridDependencySynchronize();
  if (meets) __syncthreads();
  out[threadIdx.x] = in[threadIdx.x];  // dependent
}

__global__ void await(volatile int* flag, const int* in, int* out) {
  int turns = 0;
  while (*flag == 0) ++turns;
  __threadfence_system();
  out[0] = in[0];
  out[1] = turns;
}

__global__ void gated(volatile int* flag, int* before, int* after) {
  before[threadIdx.x] = 1;
  while (*flag == 0) {
  }
  after[threadIdx.x] = 2;
}

__global__ void await_briefly(volatile int* flag, volatile int* has_given_up, int tries) {
  while (*flag == 0 && --tries != 0) __nanosleep(1000000);
  if (tries == 0) *has_given_up = 1;
}

__global__ void await_through(volatile int** pointer, int* out) {
  volatile int* flag = *pointer;
  int turns = 0;
  while (*flag == 0) ++turns;
  *out = turns + 1;
}

__global__ void search(volatile int* state) {
  __shared__ int stops;
  int turns = 0;
  do {
    __syncthreads();
    if (threadIdx.x == 0) stops = state[0];
    __syncthreads();
    ++turns;
  } while (stops == 0);
  state[1 + threadIdx.x] = turns;
}

__global__ void fold(volatile int* values) { values[threadIdx.x] += 1; }
__global__ void reds(const uchar4* pixels, int* out) { out[threadIdx.x] = pixels[threadIdx.x].x; }

__global__ void publish(int* out, volatile int* flag) {
  *out = 7;
  __threadfence_system();
  *flag = 1;
}

__global__ void progress(int* done) {
  atomicAdd(done, 1);
  __threadfence_system();
}

__global__ void answer(volatile int* ball, int parity) {
  for (int turn = parity; turn < 20; turn += 2) {
    while (*ball != turn) {
    }
    *ball = turn + 1;
  }
}

int first_of(const int* device) {
  int value = 0;
  cudaDeviceSynchronize();
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

void order(cudaStream_t first, cudaStream_t second) {
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
  cudaEventDestroy(event);
}

sigjmp_buf after_fault;

const std::map<std::string, std::function<bool()>> kPatterns = {
    {"streams",
     [] {
       fill<<<1, kCount, 0, one>>>(data, 1);  // streams
       if (!bug) order(one, two);
       twice<<<1, 8, 0, two>>>(data + 4, other);  // streams
       return first_of(other) == 2;
     }},
    {"interleaved",
     [] {
       fill<<<1, kCount / 2, 0, one>>>(data, 1, 2);                  // interleaved
       fill<<<1, kCount / 4, 0, two>>>(data + (bug ? 2 : 1), 2, 4);  // interleaved
       return first_of(data) == 1;
     }},
    {"unrecorded",
     [] {
       cudaEvent_t event;
       cudaEventCreate(&event);
       fill<<<1, kCount, 0, one>>>(data, 1);  // unrecorded
       if (!bug) cudaEventRecord(event, one);
       cudaStreamWaitEvent(two, event);
       cudaEventRecord(event, one);
       twice<<<1, kCount, 0, two>>>(data, other);  // unrecorded
       return first_of(other) == 2;
     }},
    {"threads",
     [] {
       std::thread([] {
         fill<<<1, kCount, 0, cudaStreamPerThread>>>(data, 1);  // threads
         if (!bug) cudaStreamSynchronize(cudaStreamPerThread);
       }).join();
       twice<<<1, kCount, 0, cudaStreamPerThread>>>(data, other);  // threads
       return first_of(other) == 2;
     }},
    {"variable",
     [] {
       *pinned = 4;
       cudaMemcpyToSymbolAsync(factor, pinned, sizeof(int), 0, cudaMemcpyDefault, one);  // variable
       scale<<<1, kCount, 0, bug ? two : one>>>(data);                                   // variable
       return first_of(data) == 4;
     }},
    {"atomics",
     [] {
       cudaMemsetAsync(data, 0, sizeof(int), one);  // atomics
       if (!bug) order(one, two);
       count<<<1, 8, 0, one>>>(data);
       count<<<1, 8, 0, two>>>(data);  // atomics
       return first_of(data) == 16;
     }},
    {"pointer",
     [] {
       cudaMemcpyAsync(other, &managed, sizeof managed, cudaMemcpyDefault, one);
       through<<<1, 32, 0, one>>>(reinterpret_cast<int**>(other));  // pointer
       if (!bug) cudaStreamSynchronize(one);
       return managed[31] == 5;  // pointer
     }},
    {"pool",
     [] {
       int* scratch;
       cudaMallocAsync(&scratch, kBytes, one);  // pool
       if (!bug) order(one, two);
       fill<<<1, kCount, 0, two>>>(scratch, 1);  // pool
       order(one, two);
       return cudaFreeAsync(scratch, two) == cudaSuccess;
     }},
    {"heap",
     [] {
       int** blocks = reinterpret_cast<int**>(data);
       make_blocks<<<1, 64>>>(blocks);
       cudaDeviceSynchronize();
       set_blocks<<<1, 64, 0, one>>>(blocks, 2);  // heap
       set_blocks<<<1, 64, 0, two>>>(blocks, bug ? 2 : 3);  // heap
       return cudaDeviceSynchronize() == cudaSuccess;
     }},
    {"heap-free",
     [] {
       int** blocks = reinterpret_cast<int**>(data);
       make_blocks<<<1, 64>>>(blocks);
       cudaDeviceSynchronize();
       set_blocks<<<1, 32, 0, one>>>(blocks, 1);  // heap-free
       free_blocks<<<1, 32, 0, two>>>(blocks + (bug ? 31 : 32));  // heap-free
       free_blocks<<<1, 31, 0, one>>>(blocks);
       return cudaDeviceSynchronize() == cudaSuccess;
     }},
    {"heap-while-polling",
     [] {
       int** slots = reinterpret_cast<int**>(data);
       int* const spare = other + 1;
       cudaMemset(data, 0, kBytes);
       cudaMemset(other, 0, kBytes);
       cudaMemcpy(slots + 6, &spare, sizeof spare, cudaMemcpyHostToDevice);
       cudaDeviceSynchronize();
       drain_blocks<<<1, 1, 0, one>>>(slots, 6, other);
       for (int i = 0; i < 6; ++i) {
         post_block<<<1, 1, 0, two>>>(slots + i, slots + 6);
         cudaStreamSynchronize(two);
       }
       return first_of(other) == 20;
     }},
    {"allocation",
     [] {
       int* out;
       fill<<<1, kCount, 0, one>>>(data, 1);  // allocation
       cudaMalloc(&out, kBytes);
       twice<<<1, kCount, 0, bug ? two : one>>>(data, out);  // allocation
       return cudaFree(out) == cudaSuccess;
     }},
    {"upload",
     [] {
       const std::vector<int> values(1 << 18, 1);
       int* large;
       cudaMalloc(&large, 1 << 20);
       cudaMemcpy(large, values.data(), 1 << 20, cudaMemcpyHostToDevice);  // upload
       twice<<<1, kCount, 0, bug ? one : nullptr>>>(large, other);         // upload
       return cudaFree(large) == cudaSuccess;
     }},
    {"dependent",
     [] {
       cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
       early.val.programmaticStreamSerializationAllowed = 1;
       const cudaLaunchConfig_t config{1, 64, 0, one, &early, 1};
       produce<<<1, 64, 0, one>>>(data);  // dependent
       cudaLaunchKernelEx(&config, consume, data, other, !bug);
       return first_of(other) == 3;
     }},
    {"query",
     [] {
       fill<<<1, kCount, 0, one>>>(managed, 1);  // query
       while (cudaStreamQuery(bug ? two : one) == cudaErrorNotReady) {
       }
       return managed[9] == 1;  // query
     }},
    {"long",
     [] {
       for (int i = 0; i < 3000; ++i) fill<<<1, kCount, 0, one>>>(managed, i);  // long
       if (!bug) cudaStreamSynchronize(one);
       return managed[9] == 2999;  // long
     }},
    {"halves",
     [] {
       int ends[2];
       std::memset(pinned, 0, kBytes);
       if (pipe(ends) != 0 || write(ends[1], "text", 4) != 4) return false;
       cudaMemcpyAsync(data, pinned, kBytes / 2, cudaMemcpyHostToDevice, one);  // halves
       const bool is_read = read(ends[0], pinned + kCount / 2 - bug, 4) == 4;   // halves
       return is_read && first_of(data) == 0;
     }},
    {"saved",
     [] {
       FILE* file = std::fopen("/dev/null", "w");
       std::setbuf(file, nullptr);
       fill<<<1, kCount, 0, one>>>(managed, 1);  // saved
       if (!bug) cudaStreamSynchronize(one);
       return std::fwrite(managed, 1, kBytes, file) == kBytes;  // saved
     }},
    {"registered",
     [] {
       std::vector<int> values(1 << 14, 1);
       cudaHostRegister(values.data(), values.size() * sizeof(int), 0);
       fill_all<<<64, 256, 0, one>>>(values.data());
       fill_all<<<64, 256, 0, one>>>(values.data());  // registered
       if (!bug) cudaStreamSynchronize(one);
       const int middle = values.data()[8000];  // registered
       return cudaHostUnregister(values.data()) == cudaSuccess && middle == 1;
     }},
    {"callback",
     [] {
       std::mutex mutex;
       std::unique_lock lock(mutex);
       fill<<<1, kCount, 0, one>>>(managed, 1);  // callback
       cudaLaunchHostFunc(one, [](void* held) { std::scoped_lock(*static_cast<std::mutex*>(held)); }, &mutex);
       const int early = bug ? managed[0] : 1;  // callback
       twice<<<1, kCount, 0, one>>>(managed, other);
       const bool is_held = cudaStreamQuery(one) == cudaErrorNotReady && cudaGetLastError() == cudaSuccess;
       lock.unlock();
       return first_of(other) == 2 * early && is_held;
     }},
    {"own-handler",
     [] {
       fill<<<1, kCount, 0, one>>>(managed, 1);  // own-handler
       std::signal(SIGSEGV, [](int) { siglongjmp(after_fault, 1); });
       fill<<<1, kCount, 0, one>>>(data, 1);
       auto* closed = static_cast<volatile int*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
       for (int i = 0; i < 2; ++i) {
         if (sigsetjmp(after_fault, 1) == 0) return *closed == 12345;
       }
       if (!bug) cudaStreamSynchronize(one);
       return managed[0] == 1;  // own-handler
     }},
    {"host-sets-flag",
     [] {
       *pinned = 0;
       await<<<1, 1, 0, one>>>(pinned, managed, other);
       cudaMemcpyAsync(data, other, sizeof(int), cudaMemcpyDeviceToDevice, one);
       managed[0] = 6;
       __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
       return first_of(data) == 6;
     }},
    {"after-fence",
     [] {
       *pinned = 0;
       await<<<1, 1, 0, one>>>(pinned, pinned + 1, managed);  // after-fence
       pinned[1] = 6;
       __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
       if (!bug) cudaStreamSynchronize(one);
       return managed[0] == 6;  // after-fence
     }},
    {"before-poll",
     [] {
       *pinned = 0;
       gated<<<1, 32, 0, one>>>(pinned, managed, data);  // before-poll
       managed[bug ? 31 : 32] = 5;  // before-poll
       __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
       return first_of(data) == 2;
     }},
    {"stream-before-poll",
     [] {
       *pinned = 0;
       gated<<<1, 32, 0, one>>>(pinned, other, data);  // stream-before-poll
       fill<<<1, 1, 0, two>>>(other + (bug ? 31 : 32), 1);  // stream-before-poll
       __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
       return first_of(data) == 2;
     }},
    {"after-flag",
     [] {
       *pinned = 0;
       gated<<<1, 32, 0, one>>>(pinned, data, managed);  // after-flag
       managed[3] = 9;
       usleep(20000);
       __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
       if (!bug) cudaStreamSynchronize(one);
       return managed[3] == 2;  // after-flag
     }},
    {"behind-poll",
     [] {
       *pinned = 0;
       gated<<<1, 32, 0, one>>>(pinned, other, data);
       cudaMemcpyAsync(pinned + 8, data, 8, cudaMemcpyDefault, one);  // behind-poll
       __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
       if (!bug) cudaStreamSynchronize(one);
       return pinned[9] == 2;  // behind-poll
     }},
    {"beside-poll",
     [] {
       pinned[0] = managed[0] = 0;
       await_briefly<<<1, 1, 0, one>>>(pinned, managed, 1 << 30);
       fill<<<1, 8, 0, one>>>(data, 1);  // beside-poll
       fill<<<1, 8, 0, two>>>(data, 2);  // beside-poll
       if (!bug) cudaStreamSynchronize(two);
       __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
       return first_of(data) == 1;
     }},
    {"limited-poll",
     [] {
       pinned[0] = managed[0] = 0;
       await_briefly<<<1, 1, 0, one>>>(pinned, managed, 200);
       fill<<<1, 8, 0, one>>>(managed + 8, 1);  // limited-poll
       __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
       if (!bug) cudaStreamSynchronize(one);
       return managed[8] == 1 && managed[0] == 0;  // limited-poll
     }},
    {"signal-sets-flag",
     [] {
       *pinned = 0;
       std::signal(SIGALRM, [](int) { *static_cast<volatile int*>(pinned) = 1; });
       gated<<<1, 32, 0, one>>>(pinned, other, data);
       ualarm(600000, 0);
       return first_of(data) == 2;
     }},
    {"beside-callback",
     [] {
       fill<<<1, 8, 0, one>>>(managed, 1);  // beside-callback
       cudaLaunchHostFunc(one, [](void*) {}, nullptr);
       if (!bug) cudaStreamSynchronize(one);
       return managed[7] == 1;  // beside-callback
     }},
    {"after-streams-flag",
     [] {
       cudaMemset(other, 0, kBytes);
       cudaDeviceSynchronize();
       gated<<<1, 32, 0, one>>>(other, data, managed);  // after-streams-flag
       cudaMemsetAsync(other, 1, sizeof(int), two);
       cudaStreamSynchronize(bug ? two : one);
       return managed[3] == 2;  // after-streams-flag
     }},
    {"slow-callback",
     [] {
       std::memset(pinned, 0, kBytes);
       cudaLaunchHostFunc(one, [](void*) { usleep(300000); }, nullptr);
       cudaMemcpyAsync(data, pinned, kBytes, cudaMemcpyDefault, one);  // slow-callback
       if (!bug) cudaStreamSynchronize(one);
       pinned[1] = 1;  // slow-callback
       return first_of(data + 1) == 0;
     }},
    {"after-unlock",
     [] {
       static std::mutex mutex;
       std::unique_lock lock(mutex);
       cudaLaunchHostFunc(one, [](void*) { const std::scoped_lock own(mutex); }, nullptr);
       cudaMemcpyAsync(data, pinned, kBytes, cudaMemcpyDefault, one);  // after-unlock
       std::memset(pinned, 0, kBytes);
       lock.unlock();
       if (!bug) cudaStreamSynchronize(one);
       pinned[1] = 1;  // after-unlock
       return first_of(data + 1) == 0;
     }},
    {"after-notice",
     [] {
       static std::mutex mutex;
       static std::condition_variable changed;
       static bool may_go = false;
       const auto wait = [](void*) {
         std::unique_lock lock(mutex);
         changed.wait_for(lock, std::chrono::minutes(1), [] { return may_go; });
         std::memset(pinned, 0, kBytes);
       };
       cudaLaunchHostFunc(one, wait, nullptr);
       twice<<<1, 8, 0, one>>>(pinned, managed);  // after-notice
       managed[2] = 5;
       {
         const std::scoped_lock lock(mutex);
         may_go = true;
         changed.notify_one();
       }
       if (!bug) cudaStreamSynchronize(one);
       return managed[2] == 0;  // after-notice
     }},
    {"saved-among-threads",
     [] {
       static std::atomic<bool> is_over = false;
       std::thread busy([] {
         while (!is_over) usleep(100);
       });
       FILE* file = std::tmpfile();
       std::setbuf(file, nullptr);
       fill<<<1, kCount, 0, one>>>(managed, 1);  // saved-among-threads
       if (!bug) cudaStreamSynchronize(one);
       const bool is_saved = std::fwrite(managed, 1, kBytes, file) == kBytes;  // saved-among-threads
       is_over = true;
       busy.join();
       return is_saved;
     }},
    {"flag-behind-pointer",
     [] {
       *pinned = 0;
       cudaMemcpyAsync(data, &pinned, sizeof pinned, cudaMemcpyDefault, one);
       await_through<<<1, 1, 0, one>>>(reinterpret_cast<volatile int**>(data), other);
       __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
       return first_of(other) > 0;
     }},
    {"stream-sets-flag",
     [] {
       cudaMemset(data, 0, kBytes);
       cudaDeviceSynchronize();
       await<<<1, 1, 0, one>>>(data, data + 1, other);
       publish<<<1, 1, 0, two>>>(data + 1, data);
       return first_of(other) == 7;
     }},
    {"kernel-sets-flag",
     [] {
       *pinned = 0;
       publish<<<1, 1, 0, one>>>(managed, pinned);
       while (__atomic_load_n(pinned, __ATOMIC_ACQUIRE) == 0) {
       }
       return managed[0] == 7;
     }},
    {"search",
     [] {
       cudaMemsetAsync(data, 0, kBytes, one);
       order(one, two);
       search<<<1, 64, 0, one>>>(data);
       cudaMemsetAsync(data, 1, sizeof(int), two);
       return first_of(data + 1) > 0;
     }},
    {"peek",
     [] {
       int flag = 0;
       publish<<<1, 1, 0, one>>>(other, data);
       while (flag == 0) cudaMemcpyAsync(&flag, data, sizeof flag, cudaMemcpyDefault, two);
       return flag == 1;
     }},
    {"volatile-data",
     [] {
       std::memset(managed, 0, kBytes);
       fold<<<1, 32, 0, one>>>(managed);  // volatile-data
       if (!bug) cudaStreamSynchronize(one);
       return managed[0] == 1;  // volatile-data
     }},
    {"channel",
     [] {
       auto* pixels = reinterpret_cast<uchar4*>(managed);
       for (int i = 0; i < kCount; ++i) pixels[i].x = 240 + i / 16;
       reds<<<1, kCount>>>(pixels, data);
       return first_of(data) == 240;
     }},
    {"progress",
     [] {
       *pinned = 0;
       progress<<<4, 1, 0, one>>>(pinned);
       while (*static_cast<volatile int*>(pinned) != 4) {
       }
       return true;
     }},
    {"ping-pong",
     [] {
       cudaMemset(data, 0, kBytes);
       cudaDeviceSynchronize();
       answer<<<1, 1, 0, one>>>(data, 1);
       answer<<<1, 1, 0, two>>>(data, 0);
       return first_of(data) == 20;
     }},
    {"locks",
     [] {
       std::mutex mutex;
       std::vector<std::thread> threads;
       *managed = 0;
       for (cudaStream_t stream : {one, two, cudaStreamPerThread}) {
         threads.emplace_back([&mutex, stream] {
           for (int i = 0; i < 50; ++i) {
             const std::scoped_lock lock(mutex);
             ++*managed;
             count<<<1, 1, 0, stream>>>(managed);
             cudaStreamSynchronize(stream);
           }
         });
       }
       for (std::thread& thread : threads) thread.join();
       return *managed == 300;
     }},
    // The rest are other faults than races.
    {"never-set",
     [] {
       *pinned = bug ? 0 : 19;
       answer<<<1, 1, 0, one>>>(pinned, 19);  // never-set
       return cudaStreamSynchronize(one) == cudaSuccess;
     }},
    {"unwritten",
     [] {
       for (int i = 0; i < kCount - bug; ++i) pinned[i] = 1;
       cudaMemcpy(data, pinned, kBytes, cudaMemcpyHostToDevice);
       twice<<<1, kCount>>>(data, managed);  // unwritten
       return first_of(managed) == 2;
     }},
    {"unwritten-managed",
     [] {
       for (int i = 0; i < kCount - bug; ++i) managed[i] = 1;
       twice<<<1, 8>>>(managed, data);
       twice<<<1, kCount>>>(managed, data);  // unwritten-managed
       return first_of(data) == 2;
     }},
    {"device-pointer",
     [] {
       if (bug) data[3] = 1;  // device-pointer
       return true;
     }},
    {"freed",
     [] {
       int* brief;
       cudaMallocHost(&brief, kBytes);
       cudaFreeHost(brief);      // freed
       return !bug || brief[1];  // freed
     }},
    {"call-in-callback", [] {
       cudaLaunchHostFunc(one, [](void*) { bug ? cudaFree(data) : 0; }, nullptr);  // call-in-callback
       return cudaDeviceSynchronize() == cudaSuccess;
     }}};

int main(int argc, char** argv) {
  const std::string name = argv[1];
  bug = argc > 2;
  cudaMalloc(&data, kBytes);
  cudaMalloc(&other, kBytes);
  cudaMallocManaged(&managed, kBytes);
  cudaMallocHost(&pinned, kBytes);
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&two, cudaStreamNonBlocking);
  std::puts(kPatterns.at(name)() ? "ok" : "wrong");
  cudaDeviceReset();
}
