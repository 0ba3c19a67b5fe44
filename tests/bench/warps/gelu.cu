// An activation on pairs of halves, in a grid-stride loop.
#include <cuda_fp16.h>
extern "C" __global__ void activate(__half2* values, __half2* bias, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float2 x = __half22float2(__hadd2(values[i], bias[i % 512]));
    x.x *= 0.5f * (1 + tanhf(0.8f * x.x));
    x.y *= 0.5f * (1 + erff(0.7f * x.y));
    values[i] = __float22half2_rn(x);
  }
}
