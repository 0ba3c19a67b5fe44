#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

// An ordinary OpenCL program, which knows nothing of Kernscope. Its first argument names what it does.
namespace host {

/// Ends the program if the call failed.
void check(cl_int status);

/// The first device, with a context and a queue. It releases all that it has made.
struct Device {
  Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  cl_program program(const std::string& source);
  cl_kernel kernel(cl_program built);
  cl_kernel build(const std::string& source, const char* options = "");
  /// Never written, unless there are values.
  cl_mem buffer(std::size_t count, std::vector<int> values = {});
  cl_mem own(cl_mem memory);
  cl_int launch(cl_kernel kernel, std::size_t size, const std::vector<cl_mem>& buffers,
                std::size_t local = 0) const;
  void print(cl_mem buffer, std::size_t count) const;

  cl_device_id id = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  std::vector<std::function<void()>> releases;
};

using Scenarios = std::map<std::string, void (*)(Device&)>;

Scenarios correct_scenarios();
Scenarios faulty_scenarios();
Scenarios order_scenarios();

}  // namespace host
