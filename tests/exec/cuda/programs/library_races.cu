// Library code with harmless races. The argument names a race of ours that looks like one of them.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
#include <thrust/sequence.h>
#include <thrust/tabulate.h>
#include <thrust/unique.h>

#include <cub/device/device_run_length_encode.cuh>
#include <string>

namespace cg = cooperative_groups;

constexpr int kCount = 3000;

__global__ void collectives(int* out, bool relies_on_shuffle) {
  __shared__ cg::block_tile_memory<64> scratch;
  __shared__ int own[64];
  const int id = threadIdx.x;
  own[id] = id;
  const auto block = cg::this_thread_block(scratch);
  const auto tile = cg::tiled_partition<64>(block);
  out[id] = cg::inclusive_scan(tile, cg::reduce(tile, id, cg::plus<int>()));
  if (relies_on_shuffle) own[id] = __shfl_xor_sync(~0U, own[id ^ 1], 2);
  block.sync();
  out[id] += own[63 - id];
}

struct TakesNext {
  __device__ void operator()(int& value) const { value = (&value)[1]; }
};

struct RepeatsEveryFifth {
  __device__ int operator()(int index) const { return index - (index % 5 == 0); }
};

int main(int, char** argv) {
  const std::string mistake = argv[1];
  thrust::device_vector<int> keys(kCount), values(kCount), lengths(kCount), runs(1);
  if (mistake == "functor") {
    thrust::for_each(keys.begin(), keys.end() - 1, TakesNext());
    return 0;
  }
  collectives<<<1, 64>>>(values.data().get(), mistake == "shuffle");
  if (mistake == "shuffle") return cudaDeviceSynchronize();

  thrust::sequence(keys.begin(), keys.end());
  thrust::unique_by_key(keys.begin(), keys.end(), values.begin());
  std::size_t bytes = 0;
  const auto encode = [&](void* scratch) {
    cub::DeviceRunLengthEncode::NonTrivialRuns(scratch, bytes, keys.data().get(), values.data().get(),
                                               lengths.data().get(), runs.data().get(), kCount);
  };
  thrust::tabulate(keys.begin(), keys.end(), RepeatsEveryFifth());
  encode(nullptr);
  thrust::device_vector<char> scratch(bytes);
  encode(scratch.data().get());
}
