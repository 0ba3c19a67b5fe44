// Counts bytes in 16 bins: each group in local memory first, then once into the global result.
kernel void histogram(global uint* bins, global const uchar* data, uint n) {
  local uint counts[16];
  uint id = get_local_id(0);
  if (id < 16) counts[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[data[i] / 16]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < 16) atomic_add(&bins[id], counts[id]);
  if (get_global_id(0) == 0) printf("counting %u bytes in %u groups\n", n, (uint)get_num_groups(0));
}
