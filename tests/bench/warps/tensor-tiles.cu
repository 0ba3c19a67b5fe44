// A product on tensor cores, with tiles of bfloat16 staged in shared memory.
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda;
extern "C" __global__ void multiply(float* c, const float* a, const float* b, int n) {
  __shared__ __align__(32) __nv_bfloat16 left[32][16], right[16][32];
  const int id = threadIdx.x, top = blockIdx.y * 32, side = blockIdx.x * 32, row = id / 64 * 16, column = id / 32 % 2 * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __nv_bfloat16, wmma::row_major> x;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __nv_bfloat16, wmma::row_major> y;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    for (int i = id; i < 512; i += 128) {
      left[i / 16][i % 16] = a[(top + i / 16) * n + k + i % 16];
      right[i / 32][i % 32] = b[(k + i / 32) * n + side + i % 32];
    }
    __syncthreads();
    wmma::load_matrix_sync(x, &left[row][0], 16);
    wmma::load_matrix_sync(y, &right[0][column], 32);
    wmma::mma_sync(sum, x, y, sum);
    __syncthreads();
  }
  wmma::store_matrix_sync(c + (top + row) * n + side + column, sum, n, wmma::mem_row_major);
}
