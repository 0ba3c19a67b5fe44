// Launches a module's kernel in its own context, and then in another.

#include <cuda.h>

#include <cstdio>

int main() {
  CUcontext first, second;
  CUmodule module;
  CUfunction function;
  cuInit(0);
  cuCtxCreate(&first, nullptr, 0, 0);
  cuModuleLoadData(&module, ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry idle() { ret; }\n");
  cuModuleGetFunction(&function, module, "idle");
  std::printf("%d ", cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  cuCtxCreate(&second, nullptr, 0, 0);
  std::printf("%d\n", cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  cuCtxDestroy(second);
  cuCtxDestroy(first);
}
