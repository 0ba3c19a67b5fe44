// Makes the mistake that its argument names. A comment marks each line that a finding or a note must show.

#include <cassert>
#include <cstdio>
#include <map>
#include <string>

struct Pair {
  int* to;
  const int* from;
};

__constant__ int shift;

__global__ void number(int* out) {
  out[threadIdx.x] = threadIdx.x;  // number
}

__global__ void move(Pair pair) {
  extern __shared__ int row[];
  row[threadIdx.x] = pair.from[threadIdx.x + shift];  // move
  pair.to[threadIdx.x] = row[threadIdx.x];
}

__global__ void insist(int value) { assert(value == 0); }

struct Found {
  int value;
  long index;
};

__global__ void find(Found* found) { found[threadIdx.x].value = 1, found[threadIdx.x].index = 2; }

__global__ void twice(const int* from, int* to) { *to = 2 * *from; }  // double

int host[16];

int* allocate() {
  int* memory;
  cudaMalloc(&memory, 8 * sizeof(int));  // allocate
  return memory;
}

void release(int* memory) {
  cudaFree(memory);  // release
}

int main(int, char** arguments) {
  const std::map<std::string, void (*)(int*)> faults{
      {"none", [](int* memory) { number<<<1, 8>>>(memory), cudaMemcpy(host, memory, 32, cudaMemcpyDefault); }},
      {"copy", [](int* memory) { cudaMemcpy(memory + 1, host, 32, cudaMemcpyHostToDevice); }},  // copy
      {"set", [](int* memory) { cudaMemset(memory - 1, 0, 8); }},  // set
      {"host", [](int* memory) { cudaMemcpy(host, memory, 4, cudaMemcpyHostToDevice); }},  // host
      {"twice", [](int* memory) { release(memory); }},
      {"late", [](int*) { int* other = allocate(); release(other), cudaMemset(other, 0, 4); }},  // late
      {"unwritten", [](int* memory) { number<<<1, 6>>>(memory), cudaMemcpy(host, memory, 32, cudaMemcpyDefault); }},  // unwritten
      {"last-unwritten", [](int* memory) { number<<<1, 3>>>(memory), cudaMemcpy(host, memory, 16, cudaMemcpyDefault); }},
      {"padding", [](int* memory) { find<<<1, 2>>>((Found*)memory), cudaMemcpy(host, memory, 32, cudaMemcpyDefault); }},
      {"half-found", [](int* memory) { find<<<1, 1>>>((Found*)memory), cudaMemcpy(host, memory, 32, cudaMemcpyDefault); }},
      {"byte-short", [](int* memory) { cudaMemset(memory, 1, 3), twice<<<1, 1>>>(memory, memory + 1); }},
      {"overlap", [](int* memory) { cudaMemcpy(memory + 1, memory, 8, cudaMemcpyDeviceToDevice); }},  // overlap
      {"interleaved", [](int* memory) { cudaMemcpy2D(memory + 1, 8, memory, 8, 4, 4, cudaMemcpyDeviceToDevice); }},
      {"capability", [](int*) { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0), printf("%d.%d", p.major, p.minor); }},
      {"size", [](int* memory) { number<<<1, 2000>>>(memory); }},  // size
      {"leak", [](int*) { allocate(), allocate(); }},
      {"graph", [](int*) { cudaGraph_t graph; printf("%d", cudaGraphCreate(&graph, 0)); }},  // graph
      {"kernel-bounds", [](int* memory) { number<<<1, 9>>>(memory); }},
      {"kernel-race", [](int* memory) { number<<<2, 8>>>(memory + 0), move<<<1, 4, 16>>>({memory + 1, memory}); }},
      {"kernel-host", [](int*) { number<<<1, 1>>>(host); }},
      {"kernel-late", [](int*) { int* other = allocate(); release(other), number<<<1, 1>>>(other); }},
      {"kernel-managed", [](int* memory) {
         int* managed;
         const int one = 1;
         cudaMallocManaged(&managed, 8 * sizeof(int));
         cudaMemcpyToSymbol(shift, &one, sizeof one);
         move<<<1, 8, 32>>>({memory, managed}), cudaFree(managed);
       }},
      {"assert", [](int*) { insist<<<1, 1>>>(1), puts(cudaGetErrorName(cudaDeviceSynchronize())); }},
  };
  int* memory = allocate();
  faults.at(arguments[1])(memory);
  release(memory);
}
