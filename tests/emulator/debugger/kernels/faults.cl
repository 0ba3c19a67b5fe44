__kernel void faults(__global int* out, int n) {
  __local int ring[4];
  int i = get_global_id(0), lane = get_local_id(0);
  ring[lane] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  int next = ring[(lane + 1) % 4];
  ring[lane] = next;
  if (i == 2) printf("next is fetched\n");
  out[i + n] = i;
}
