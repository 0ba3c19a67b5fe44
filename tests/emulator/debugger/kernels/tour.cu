struct Probe { float2 at; int hits[3]; };

template <class T> __device__ T square(T x) {
  T result = x * x;
  return result;
}

__device__ float weigh(const float* from, Probe* probe) {
  float value = square(*from);
  probe->hits[1] = value > 100;
  return value + probe->at.y;
}

__global__ void sums(const float* in, float* out, int n) {
  __shared__ float tile[4];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int lane = threadIdx.x;
  float4 v = {float(i), 1, 2, 3};
  Probe probe;
  probe.at = {v.x, v.y};
  tile[lane] = weigh(in + i, &probe);
  __syncthreads();
  float total;
  if (lane == 0) {
    total = 0;
    for (int k = 0; k < n; ++k) {
      total += tile[k];
    }
    out[blockIdx.x] = total;
  }
}

__global__ void halve(float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] /= 2;
}
