kernel void scale(global float* out, global const float* in, constant float* weights, local float* row, float2 by,
                  global int* unused) {
  size_t i = get_global_id(0) - get_global_offset(0), own = get_local_id(0);
  row[own] = in[i] * weights[i % 2];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] += row[get_local_size(0) - 1 - own] * by.x + by.y + BIAS;
}
