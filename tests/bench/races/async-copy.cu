// Each tile is fetched with cp.async while the one before it is reversed.
#include <cuda_pipeline.h>

extern "C" __global__ void reverse(float4* out, const float4* in) {
  __shared__ float4 tiles[2][128];
  const unsigned own = blockIdx.x * 1024 + threadIdx.x;
  for (unsigned step = 0; step <= 8; ++step) {
    if (step < 8) __pipeline_memcpy_async(&tiles[step % 2][threadIdx.x], in + own + step * 128, sizeof(float4));
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (step > 0) out[own + (step - 1) * 128] = tiles[1 - step % 2][127 - threadIdx.x];
    __syncthreads();
  }
}
