// CUB's block-wide loads, scan and stores.
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
extern "C" __global__ void scan(int* out, const int* in) {
  using Load = cub::BlockLoad<int, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 128>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
  } shared;
  int values[4];
  Load(shared.load).Load(in + blockIdx.x * 512, values);
  __syncthreads();
  Scan(shared.scan).ExclusiveSum(values, values);
  cub::StoreDirectBlocked(threadIdx.x, out + blockIdx.x * 512, values);
}
