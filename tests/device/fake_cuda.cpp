// A libcuda.so.1 for tests, whose memory is the host's and whose kernels are chosen by name.
// FAKE_CUDA_FAIL="CALL STATUS" makes that call fail, and FAKE_CUDA_MAJOR sets the compute capability.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr int kInvalidValue = 1;
constexpr int kInvalidPtx = 218;
constexpr int kAssert = 710;
constexpr unsigned kSharedWithoutAsking = 48 << 10;

struct State {
  std::string ptx;
  std::string function;
  std::map<std::string, std::vector<int>> variables;
  unsigned shared_limit = kSharedWithoutAsking;
  int pending_error = 0;
};

State& state() {
  static State instance;
  return instance;
}

int status_of(const std::string& call) {
  const char* setting = std::getenv("FAKE_CUDA_FAIL");
  if (setting == nullptr || !std::string(setting).starts_with(call + ' ')) return 0;
  return std::stoi(setting + call.size());
}

/// pack(int* out, int value, struct { float value; float* out; }) stores each value through its pointer.
void pack(void** parameters) {
  struct Pair {
    float value;
    float* out;
  };
  const auto& pair = *static_cast<Pair*>(parameters[2]);
  **static_cast<int**>(parameters[0]) = *static_cast<int*>(parameters[1]);
  if (pair.out != nullptr) *pair.out = pair.value;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the driver's names.
extern "C" {

int cuGetErrorName(int status, const char** name) {
  static const std::map<int, const char*> names{{2, "CUDA_ERROR_OUT_OF_MEMORY"},
                                                {kInvalidPtx, "CUDA_ERROR_INVALID_PTX"},
                                                {kAssert, "CUDA_ERROR_ASSERT"}};
  if (!names.contains(status)) return kInvalidValue;
  *name = names.at(status);
  return 0;
}

int cuGetErrorString(int /*status*/, const char** text) {
  *text = "as the fake says";
  return 0;
}

int cuInit(unsigned /*flags*/) { return status_of("cuInit"); }

int cuDriverGetVersion(int* version) {
  *version = 12040;
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = 2;
  return 0;
}

int cuDeviceGet(int* device, int index) {
  *device = 10 + index;
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, size, "Fake GPU %d", device);
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  const char* major = std::getenv("FAKE_CUDA_MAJOR");
  const std::map<int, int> values{{1, 1024},     {2, 1024},
                                  {3, 1024},     {4, 64},
                                  {5, 1 << 30},  {6, 65535},
                                  {7, 65535},    {8, kSharedWithoutAsking},
                                  {9, 64 << 10}, {75, major != nullptr ? std::stoi(major) : 9},
                                  {76, 0},       {97, 100 << 10}};
  *value = values.at(attribute);
  return 0;
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  *bytes = 1 << 30;
  return 0;
}

int cuDevicePrimaryCtxRetain(void** /*context*/, int /*device*/) {
  return status_of("cuDevicePrimaryCtxRetain");
}
int cuCtxSetCurrent(void* /*context*/) { return 0; }
int cuCtxSynchronize() { return state().pending_error; }

int cuModuleLoadDataEx(void** /*module*/, const char* ptx, unsigned count, const int* options,
                       void** values) {
  state().ptx = ptx;
  if (state().ptx.find("frob") == std::string::npos) return status_of("cuModuleLoadDataEx");
  std::map<int, void*> settings;
  for (unsigned i = 0; i < count; ++i) settings[options[i]] = values[i];
  std::snprintf(static_cast<char*>(settings.at(5)), reinterpret_cast<std::size_t>(settings.at(6)),
                "ptxas: no frob");
  return kInvalidPtx;
}

int cuModuleUnload(void* /*module*/) { return 0; }

int cuModuleGetFunction(void** /*function*/, void* /*module*/, const char* name) {
  state().function = name;
  return status_of("cuModuleGetFunction");
}

/// Every variable is two ints: its symbol's length, and 0.
int cuModuleGetGlobal_v2(void** address, std::size_t* size, void* /*module*/, const char* name) {
  std::vector<int>& variable = state().variables[name] = {static_cast<int>(std::strlen(name)), 0};
  *address = variable.data();
  *size = 2 * sizeof(int);
  return 0;
}

int cuFuncGetAttribute(int* value, int attribute, void* /*function*/) {
  *value = attribute == 0 ? 512 : 128;
  return 0;
}

int cuFuncSetAttribute(void* /*function*/, int attribute, int value) {
  state().shared_limit = value;
  return attribute == 8 ? 0 : kInvalidValue;
}

int cuLaunchKernel(void* /*function*/, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void* /*stream*/, void** parameters,
                   void** /*extra*/) {
  State& now = state();
  if (shared > now.shared_limit) return kInvalidValue;
  std::printf("%s<<<(%u,%u,%u),(%u,%u,%u),%u>>> for %s\n", now.function.c_str(), grid_x, grid_y, grid_z,
              block_x, block_y, block_z, shared, now.ptx.substr(now.ptx.find("sm_"), 5).c_str());
  if (now.function == "pack") pack(parameters);
  if (now.function == "hang") ::pause();
  if (now.function == "fail") {
    std::fputs("k.cu:3: Assertion `n > 0` failed.\n", stderr);
    now.pending_error = kAssert;
  }
  return status_of("cuLaunchKernel");
}

int cuMemAlloc_v2(void** address, std::size_t size) {
  *address = std::memset(std::malloc(size), 0xcc, size);
  return status_of("cuMemAlloc");
}

int cuMemFree_v2(void* address) {
  std::free(address);
  return 0;
}

int cuMemsetD8_v2(void* address, unsigned char byte, std::size_t size) {
  std::memset(address, byte, size);
  return 0;
}

int cuMemcpyHtoD_v2(void* to, const void* from, std::size_t size) {
  std::memcpy(to, from, size);
  return status_of("cuMemcpyHtoD");
}

int cuMemcpyDtoH_v2(void* to, const void* from, std::size_t size) {
  std::memcpy(to, from, size);
  return status_of("cuMemcpyDtoH");
}

int cuMemcpyDtoD_v2(void* to, const void* from, std::size_t size) {
  std::memcpy(to, from, size);
  return status_of("cuMemcpyDtoD");
}

int cuEventCreate(void** /*event*/, unsigned /*flags*/) { return 0; }
int cuEventRecord(void* /*event*/, void* /*stream*/) { return state().pending_error; }

int cuEventElapsedTime(float* milliseconds, void* /*start*/, void* /*end*/) {
  *milliseconds = 250;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
