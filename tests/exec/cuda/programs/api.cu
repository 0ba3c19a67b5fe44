// Prints what the Driver and Runtime APIs answer, to good calls and bad ones. api.txt is a real GPU's output.

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>

static void show(const char* call, CUresult status) {
  const char* name = "?";
  cuGetErrorName(status, &name);
  printf("%s -> %s\n", call, name);
}
static void show(const char* call, cudaError_t status) { printf("%s -> %s\n", call, cudaGetErrorName(status)); }
static void show(const char* value, long long number) { printf("%s = %lld\n", value, number); }
#define S(expression) show(#expression, expression)
#define V(expression) show(#expression, static_cast<long long>(expression))

static const char kPtx[] = R"(.version 8.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 bias = 7;
.visible .entry add(.param .u32 step, .param .u64 out) {
  .reg .u32 %r<5>;
  .reg .u64 %rd<4>;
  ld.param.u32 %r1, [step];
  ld.param.u64 %rd1, [out];
  mov.u32 %r2, %tid.x;
  ld.global.u32 %r3, [bias];
  mad.lo.u32 %r4, %r1, %r2, %r3;
  mad.wide.u32 %rd2, %r2, 4, %rd1;
  st.global.u32 [%rd2], %r4;
  ret;
})";

static CUcontext context;
static int numbers[64];

static void start() {
  int value = 0;
  CUdevice device;
  CUdeviceptr memory;
  S(cuDeviceGetCount(&value));
  S(cuCtxGetCurrent(&context));
  S(cuInit(1));
  S(cuInit(0));
  S(cuDriverGetVersion(nullptr));
  S(cuDeviceGetCount(nullptr));
  S(cuDeviceGet(&device, 64));
  S(cuDeviceGet(&device, 0));
  for (int attribute : {1, 2, 4, 5, 6, 8, 9, 10, 11, 12, 14, 16, 39, 41, 75, 76, 81, 82, 83, 89, 95, 97, 106, 111}) {
    cuDeviceGetAttribute(&value, CUdevice_attribute(attribute), device);
    printf("attribute %d = %d\n", attribute, value);
  }
  S(cuDeviceGetAttribute(&value, CUdevice_attribute(9999), device));
  S(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 64));
  S(cuMemAlloc(&memory, 4));
  S(cuCtxSynchronize());
  S(cuCtxPopCurrent(&context));
  S(cuDevicePrimaryCtxRelease(device));
  for (int code : {0, 1, 2, 3, 101, 200, 201, 209, 215, 218, 301, 400, 401, 500, 600, 700, 701, 702, 709, 710, 712, 713, 719, 720, 800, 801, 999}) {
    const char* text = "";
    cuGetErrorString(CUresult(code), &text);
    printf("%d: %s | %s: %s\n", code, text, cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
  }
  for (int code : {9, 12, 13, 21, 52, 98, 12345})
    printf("%d: %s: %s\n", code, cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
  const char* text = "";
  S(cuGetErrorName(CUresult(12345), &text));
  V(text == nullptr);
}

static void contexts() {
  CUcontext other, current;
  CUdeviceptr memory;
  unsigned flags;
  int active;
  S(cuDevicePrimaryCtxGetState(0, &flags, &active));
  V(active);
  S(cuDevicePrimaryCtxRetain(&context, 0));
  S(cuDevicePrimaryCtxGetState(0, &flags, &active));
  V(active);
  S(cuCtxGetCurrent(&current));
  V(current == nullptr);
  S(cuCtxSetCurrent(context));
  S(cuCtxCreate(&other, nullptr, 0, 0));
  S(cuCtxGetCurrent(&current));
  V(current == other);
  S(cuMemAlloc(&memory, 4));
  S(cuCtxPopCurrent(&current));
  V(current == other);
  S(cuCtxPushCurrent(other));
  S(cuCtxDestroy(other));
  S(cuCtxGetCurrent(&current));
  V(current == context);
  S(cuMemFree(memory));
  S(cuCtxDestroy(nullptr));
  S(cuCtxDestroy(context));
  S(cuCtxPushCurrent(nullptr));
  size_t limit;
  S(cuCtxGetLimit(&limit, CU_LIMIT_MALLOC_HEAP_SIZE));
  V(limit);
  S(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
  S(cuCtxGetLimit(&limit, CU_LIMIT_STACK_SIZE));
  V(limit);
  S(cuCtxGetLimit(&limit, CUlimit(99)));
}

static void memory() {
  CUdeviceptr a, b, base;
  size_t size, pitch;
  S(cuMemAlloc(&a, 0));
  S(cuMemAlloc(nullptr, 4));
  S(cuMemAlloc(&a, size_t(1) << 46));
  S(cuMemAlloc(&a, 256));
  V(a % 256);
  S(cuMemGetAddressRange(&base, &size, a + 100));
  V(base == a && size == 256);
  S(cuMemGetAddressRange(&base, &size, 64));
  S(cuMemsetD32(a, 0x01020304, 64));
  S(cuMemsetD16(a + 4, 0x0506, 2));
  S(cuMemsetD8(a + 8, 9, 1));
  S(cuMemsetD32(a + 2, 0, 1));
  S(cuMemsetD8(a, 0, 257));
  S(cuMemsetD8(0, 0, 0));
  S(cuMemcpyDtoH(numbers, a, 256));
  V(numbers[0] + numbers[1] + numbers[2]);
  S(cuMemcpyDtoH(numbers, a + 4, 256));
  S(cuMemcpyHtoD(a + 4, numbers, 256));
  S(cuMemcpyHtoD(CUdeviceptr(numbers), numbers, 4));
  S(cuMemcpyHtoD(a, nullptr, 4));
  S(cuMemcpyHtoD(0, nullptr, 0));
  S(cuMemAllocPitch(&b, &pitch, 100, 3, 3));
  S(cuMemAllocPitch(&b, &pitch, 100, 3, 4));
  V(pitch);
  S(cuMemsetD2D32(b, pitch, 5, 25, 3));
  CUDA_MEMCPY2D rows{};
  rows.srcMemoryType = CU_MEMORYTYPE_DEVICE, rows.srcDevice = b, rows.srcPitch = pitch, rows.srcY = 1;
  rows.dstMemoryType = CU_MEMORYTYPE_HOST, rows.dstHost = numbers, rows.dstPitch = 16;
  rows.WidthInBytes = 8, rows.Height = 2;
  S(cuMemcpy2D(&rows));
  V(numbers[4] + numbers[5] + numbers[6]);
  rows.Height = 3;
  S(cuMemcpy2D(&rows));
  rows.Height = 2, rows.WidthInBytes = 20;
  S(cuMemcpy2D(&rows));
  S(cuMemcpyDtoD(a, b, 100));
  S(cuMemcpy(CUdeviceptr(numbers), a, 4));
  V(numbers[0]);
  unsigned type = 0;
  S(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, a + 1));
  V(type);
  S(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CUdeviceptr(numbers)));
  S(cuMemFree(a + 4));
  S(cuMemFreeHost(reinterpret_cast<void*>(a)));
  S(cuMemFree(a));
  S(cuMemFree(a));
  S(cuMemFree(0));
  S(cuMemFree(b));
  S(cuMemcpyHtoD(a, numbers, 4));

  void* pinned;
  S(cuMemAllocHost(&pinned, 0));
  S(cuMemHostAlloc(&pinned, 64, 64));
  S(cuMemHostAlloc(&pinned, 64, CU_MEMHOSTALLOC_DEVICEMAP));
  S(cuMemHostGetDevicePointer(&a, pinned, 0));
  V(a == CUdeviceptr(pinned));
  S(cuMemHostGetDevicePointer(&a, numbers, 0));
  S(cuMemFree(CUdeviceptr(pinned)));
  S(cuMemFreeHost(pinned));
  S(cuMemFreeHost(pinned));
  S(cuMemHostRegister(numbers, sizeof numbers, 0));
  S(cuMemHostRegister(numbers, sizeof numbers, 0));
  S(cuMemHostUnregister(numbers));
  S(cuMemHostUnregister(numbers));
  S(cuMemAllocManaged(&a, 64, 0));
  S(cuMemAllocManaged(&a, 0, CU_MEM_ATTACH_GLOBAL));
  S(cuMemAllocManaged(&a, 64, CU_MEM_ATTACH_GLOBAL));
  S(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, a));
  V(type);
  S(cuMemFree(a));
}

static void launches() {
  CUmodule module;
  CUfunction add;
  CUdeviceptr out, bias;
  size_t size;
  int value, step = 2;
  S(cuModuleLoadData(&module, ".version 8.0\n.target sm_75\nnonsense"));
  S(cuModuleLoadData(&module, "nonsense"));
  S(cuModuleLoadData(&module, nullptr));
  S(cuModuleLoad(&module, "no-such-file.ptx"));
  S(cuModuleLoadData(&module, kPtx));
  S(cuModuleGetFunction(&add, module, "sub"));
  S(cuModuleGetFunction(&add, nullptr, "add"));
  S(cuModuleGetFunction(&add, module, "add"));
  S(cuModuleGetGlobal(&bias, &size, module, "none"));
  S(cuModuleGetGlobal(&bias, &size, module, "bias"));
  V(size);
  for (int attribute : {0, 1, 2, 5, 6, 8, 9}) {
    cuFuncGetAttribute(&value, CUfunction_attribute(attribute), add);
    printf("function attribute %d = %d\n", attribute, value);
  }
  S(cuFuncGetAttribute(&value, CUfunction_attribute(99), add));
  cuMemAlloc(&out, sizeof numbers);
  void* parameters[] = {&step, &out};
  S(cuLaunchKernel(add, 1, 1, 1, 4, 1, 1, 0, nullptr, parameters, nullptr));
  cuMemcpyDtoH(numbers, out, 16);
  V(numbers[3]);
  struct { int step; CUdeviceptr out; } block{3, out};
  size = sizeof block;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &block, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  S(cuMemsetD32(bias, 100, 1));
  S(cuLaunchKernel(add, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, extra));
  cuMemcpyDtoH(numbers, out, 16);
  V(numbers[3]);
  S(cuLaunchKernel(add, 1, 1, 1, 4, 1, 1, 0, nullptr, parameters, extra));
  S(cuLaunchKernel(add, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, nullptr));
  size = 64;
  S(cuLaunchKernel(add, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, extra));
  S(cuLaunchKernel(nullptr, 1, 1, 1, 4, 1, 1, 0, nullptr, parameters, nullptr));
  S(cuLaunchKernel(add, 0, 1, 1, 4, 1, 1, 0, nullptr, parameters, nullptr));
  S(cuLaunchKernel(add, 1, 65536, 1, 4, 1, 1, 0, nullptr, parameters, nullptr));
  S(cuLaunchKernel(add, 1, 1, 1, 1025, 1, 1, 0, nullptr, parameters, nullptr));
  S(cuLaunchKernel(add, 1, 1, 1, 4, 1, 1, 60000, nullptr, parameters, nullptr));
  S(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 300000));
  S(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_NUM_REGS, 1));
  S(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
  S(cuLaunchKernel(add, 1, 1, 1, 4, 1, 1, 60000, nullptr, parameters, nullptr));
  for (int threads : {1, 96, 256, 1024, 2048}) {
    for (int shared : {0, 20000, 59000, 70000}) {
      cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, add, threads, shared);
      printf("%d threads, %d bytes: %d blocks\n", threads, shared, value);
    }
  }
  S(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, add, 0, 0));
  int threads;
  S(cuOccupancyMaxPotentialBlockSize(&value, &threads, add, nullptr, 0, 700));
  V(value * 10000 + threads);
  S(cuLaunchCooperativeKernel(add, 5000, 1, 1, 4, 1, 1, 0, nullptr, parameters));
  S(cuCtxSynchronize());
  S(cuModuleUnload(module));

  CUlibrary library;
  CUkernel kernel;
  S(cuLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  S(cuLibraryGetKernel(&kernel, library, "sub"));
  S(cuLibraryGetKernel(&kernel, library, "add"));
  S(cuLaunchKernel(CUfunction(kernel), 1, 1, 1, 4, 1, 1, 0, nullptr, parameters, nullptr));
  cuMemcpyDtoH(numbers, out, 16);
  V(numbers[3]);
  S(cuLibraryUnload(library));
  cuMemFree(out);
}

static void streams() {
  CUstream stream;
  CUevent first, second, untimed;
  float milliseconds = -1;
  int calls = 0, least, greatest;
  S(cuStreamCreate(&stream, 64));
  S(cuCtxGetStreamPriorityRange(&least, &greatest));
  V(least * 100 + greatest);
  S(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, -99));
  S(cuStreamGetPriority(stream, &least));
  V(least);
  S(cuEventCreate(&first, 64));
  S(cuEventCreate(&first, 0));
  S(cuEventCreate(&second, 0));
  S(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
  S(cuEventQuery(first));
  S(cuEventElapsedTime(&milliseconds, first, second));
  S(cuEventRecord(first, stream));
  S(cuLaunchHostFunc(stream, [](void* count) { ++*static_cast<int*>(count); }, &calls));
  S(cuStreamAddCallback(stream, [](CUstream, CUresult, void* count) { *static_cast<int*>(count) *= 10; }, &calls, 0));
  S(cuLaunchHostFunc(stream, nullptr, nullptr));
  S(cuEventRecord(second, stream));
  S(cuEventRecord(untimed, CU_STREAM_PER_THREAD));
  S(cuStreamWaitEvent(nullptr, second, 0));
  S(cuEventSynchronize(second));
  S(cuStreamSynchronize(stream));
  S(cuStreamQuery(stream));
  V(calls);
  S(cuEventElapsedTime(&milliseconds, first, second));
  V(milliseconds >= 0);
  S(cuEventElapsedTime(&milliseconds, first, untimed));
  S(cuEventRecord(nullptr, stream));
  S(cuStreamDestroy(nullptr));
  S(cuStreamDestroy(stream));
  for (CUevent event : {first, second, untimed}) cuEventDestroy(event);

  void* address;
  CUdriverProcAddressQueryResult found;
  S(cuGetProcAddress("cuMemAlloc", &address, 13000, 0, &found));
  V(address != nullptr && found == 0);
  S(cuGetProcAddress("cuNothing", &address, 13000, 0, &found));
  V(address == nullptr && found == 1);
  S(cuGetProcAddress("cuMemAlloc_v2", &address, 13000, 0, &found));
  V(found);
  S(cuGetProcAddress("cuMemAlloc", &address, 99000, 0, &found));
}

// The small print of cuda.h.
static void provisos() {
  CUdeviceptr a, b;
  size_t size, pitch;
  cuMemAllocPitch(&a, &pitch, 512, 8, 4);
  cuMemsetD8(a, 1, 4096);
  CUDA_MEMCPY2D rows{};
  rows.srcMemoryType = CU_MEMORYTYPE_DEVICE, rows.srcDevice = a, rows.srcPitch = 16, rows.srcXInBytes = 12;
  rows.dstMemoryType = CU_MEMORYTYPE_HOST, rows.dstHost = numbers, rows.dstPitch = 16;
  rows.WidthInBytes = 8, rows.Height = 2;
  S(cuMemcpy2D(&rows));
  rows.Height = 1;
  S(cuMemcpy2D(&rows));
  rows.srcXInBytes = 0, rows.dstXInBytes = 12, rows.Height = 2;
  S(cuMemcpy2D(&rows));
  CUDA_MEMCPY3D box{};
  box.srcMemoryType = CU_MEMORYTYPE_DEVICE, box.srcDevice = a, box.srcPitch = 16, box.srcHeight = 2;
  box.dstMemoryType = CU_MEMORYTYPE_HOST, box.dstHost = numbers, box.dstPitch = 16, box.dstHeight = 2;
  box.WidthInBytes = 8, box.Height = 2, box.Depth = 2;
  S(cuMemcpy3D(&box));
  box.srcY = 1;
  S(cuMemcpy3D(&box));
  box.Depth = 1;
  S(cuMemcpy3D(&box));
  box.srcY = 0, box.srcXInBytes = 12;
  S(cuMemcpy3D(&box));
  for (auto which : {CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, CU_POINTER_ATTRIBUTE_MAPPED}) {
    int flag = 0;
    S(cuPointerGetAttribute(&flag, which, a));
    V(flag);
  }
  cuMemFree(a);

  CUevent event;
  CUstream stream;
  CUcontext other;
  S(cuEventCreate(&event, CU_EVENT_INTERPROCESS));
  S(cuEventCreate(&event, 0));
  S(cuEventRecordWithFlags(event, nullptr, CU_EVENT_RECORD_EXTERNAL));
  S(cuEventRecordWithFlags(event, nullptr, 8));
  S(cuEventRecordWithFlags(event, nullptr, 0));
  S(cuStreamWaitEvent(nullptr, event, CU_EVENT_WAIT_EXTERNAL));
  cuCtxCreate(&other, nullptr, 0, 0);
  cuStreamCreate(&stream, 0);
  S(cuEventRecord(event, stream));
  S(cuEventRecord(event, nullptr));
  S(cuStreamWaitEvent(stream, event, 0));
  S(cuMemAllocAsync(&b, 64, stream));
  cuStreamSynchronize(stream);
  cuCtxDestroy(other);
  S(cuMemsetD8(b, 0, 64));
  S(cuCtxSynchronize());
  S(cuMemFree(b));
  cuEventDestroy(event);

  cuStreamCreate(&stream, 0);
  cuMemAllocManaged(&a, 8192, CU_MEM_ATTACH_GLOBAL);
  S(cuStreamAttachMemAsync(stream, a, 0, CU_MEM_ATTACH_SINGLE));
  S(cuStreamAttachMemAsync(stream, a, 8192, CU_MEM_ATTACH_GLOBAL));
  S(cuStreamAttachMemAsync(stream, a, 4096, CU_MEM_ATTACH_GLOBAL));
  S(cuStreamAttachMemAsync(stream, a, 0, 3));
  S(cuStreamAttachMemAsync(CU_STREAM_LEGACY, a, 0, CU_MEM_ATTACH_SINGLE));
  cuStreamSynchronize(stream);
  cuMemFree(a);
  cuStreamDestroy(stream);

  CUlibrary library;
  CUmodule module;
  cuLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0);
  S(cuLibraryGetManaged(&a, &size, library, "bias"));
  S(cuLibraryGetModule(&module, library));
  S(cuModuleGetGlobal(nullptr, nullptr, module, "bias"));
  S(cuModuleUnload(module));
  S(cuLibraryUnload(library));
  S(cuCtxSetLimit(CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH, 4));
  S(cuCtxSetCacheConfig(CUfunc_cache(9)));
}

__constant__ int scale[2] = {1, 1};
__device__ int total;

__global__ void __launch_bounds__(128) accumulate(const int* values) {
  __shared__ int own[128];
  own[threadIdx.x] = values[threadIdx.x] * scale[1];
  __syncthreads();
  atomicAdd(&total, own[blockDim.x - 1 - threadIdx.x]);
}

__global__ void take_from_heap(size_t bytes) {
  void* volatile block = malloc(bytes);
  total = block != nullptr;
  free(block);
}

static void heap() {
  for (size_t mebibytes : {8, 64}) {
    int is_given = -1;
    cudaDeviceReset();
    S(cudaDeviceSetLimit(cudaLimitMallocHeapSize, mebibytes << 20));
    take_from_heap<<<1, 1>>>(20 << 20);
    cudaMemcpyFromSymbol(&is_given, total, 4);
    V(is_given);
  }
  S(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20));
  S(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  cudaDeviceReset();
  cudaGetLastError();
}

__global__ void give_up() { __trap(); }

static void runtime() {
  int* values;
  int value = 3;
  size_t size;
  cudaDeviceProp properties;
  S(cudaSetDevice(64));
  S(cudaPeekAtLastError());
  S(cudaGetDevice(&value));
  S(cudaGetLastError());
  S(cudaGetLastError());
  S(cudaGetDeviceProperties(&properties, 0));
  printf("%d.%d %d %d %d %d %zu %zu %zu %zu %d %d %zu\n", properties.major, properties.minor, properties.warpSize,
         properties.multiProcessorCount, properties.maxThreadsDim[2], properties.maxGridSize[1],
         properties.sharedMemPerBlock, properties.sharedMemPerBlockOptin, properties.totalConstMem,
         properties.sharedMemPerMultiprocessor, properties.cooperativeLaunch, properties.maxBlocksPerMultiProcessor,
         properties.reservedSharedMemPerBlock);
  S(cudaMalloc(&values, 0));
  V(values == nullptr);
  S(cudaMallocManaged(&values, 0));
  S(cudaMalloc(&values, size_t(1) << 46));
  S(cudaMalloc(&values, sizeof numbers));
  for (int i = 0; i < 64; ++i) numbers[i] = i;
  S(cudaMemcpy(values, numbers, sizeof numbers, cudaMemcpyDefault));
  S(cudaMemcpy(values, numbers, sizeof numbers + 1, cudaMemcpyHostToDevice));
  S(cudaMemcpy(values, numbers, 4, cudaMemcpyKind(9)));
  S(cudaMemcpy(numbers, numbers + 1, 4, cudaMemcpyDeviceToHost));
  S(cudaMemcpy(numbers, values, 4, cudaMemcpyHostToDevice));
  S(cudaMemcpy(values, numbers, 4, cudaMemcpyDeviceToHost));
  S(cudaMemcpy(values, numbers, 4, cudaMemcpyDeviceToDevice));
  S(cudaMemcpy(numbers, values, 4, cudaMemcpyHostToHost));
  S(cudaMemcpy2D(numbers, 8, values, 8, 16, 2, cudaMemcpyDeviceToHost));
  S(cudaMemset(numbers, 0, 4));
  S(cudaMemset(values, 0, 4));
  value = 3;
  S(cudaMemcpyToSymbol(scale, &value, 4, 4));
  S(cudaMemcpyToSymbol(scale, &value, 4, 8));
  S(cudaMemcpyToSymbol(scale, &value, 4, 0, cudaMemcpyDeviceToHost));
  S(cudaMemcpyToSymbol(numbers, &value, 4));
  S(cudaGetSymbolSize(&size, scale));
  V(size);
  cudaFuncAttributes attributes;
  S(cudaFuncGetAttributes(&attributes, accumulate));
  printf("%zu %zu %d %d %d %d\n", attributes.sharedSizeBytes, attributes.constSizeBytes, attributes.maxThreadsPerBlock,
         attributes.ptxVersion, attributes.binaryVersion, attributes.maxDynamicSharedSizeBytes);
  cudaGetLastError();
  accumulate<<<2, 64>>>(values);
  S(cudaGetLastError());
  accumulate<<<1, 256>>>(values);
  S(cudaGetLastError());
  accumulate<<<1, 2048>>>(values);
  S(cudaGetLastError());
  accumulate<<<0, 64>>>(values);
  S(cudaGetLastError());
  accumulate<<<1, 64, 100000>>>(values);
  S(cudaGetLastError());
  S(cudaMemcpyFromSymbol(&value, total, 4));
  V(value);
  cudaPointerAttributes pointer;
  S(cudaPointerGetAttributes(&pointer, values + 1));
  V(pointer.type * 10 + (pointer.hostPointer == nullptr));
  S(cudaPointerGetAttributes(&pointer, numbers));
  V(pointer.type * 10 + pointer.device);
  S(cudaFree(numbers));
  S(cudaFree(nullptr));
  S(cudaFreeHost(nullptr));
  S(cudaDeviceReset());
  S(cudaFree(values));
  S(cudaMemcpyFromSymbol(&value, total, 4));
  V(value);
  cudaGetLastError();

  give_up<<<1, 1>>>();
  S(cudaDeviceSynchronize());
  S(cudaGetLastError());
  S(cudaMalloc(&values, 4));
  S(cuCtxSynchronize());
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (auto part : {start, contexts, memory, launches, streams, provisos, heap, runtime}) part();
}
