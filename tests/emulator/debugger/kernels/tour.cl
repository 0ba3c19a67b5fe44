typedef struct { float2 at; int hits[3]; } Probe;

float square(float x) {
  float result = x * x;
  return result;
}

float weigh(__global const float* from, Probe* probe) {
  float value = square(*from);
  probe->hits[1] = value > 100;
  return value + probe->at.y;
}

__kernel void sums(__global const float* in, __global float* out, int n) {
  __local float tile[4];
  int i = get_global_id(0);
  int lane = get_local_id(0);
  float4 v = (float4)(i, 1, 2, 3);
  Probe probe;
  probe.at = v.xy;
  tile[lane] = weigh(in + i, &probe);
  barrier(CLK_LOCAL_MEM_FENCE);
  float total;
  if (lane == 0) {
    total = 0;
    for (int k = 0; k < n; ++k) {
      total += tile[k];
    }
    out[get_group_id(0)] = total;
  }
}

__kernel void halve(__global float* out) {
  int i = get_global_id(0);
  out[i] /= 2;
}
