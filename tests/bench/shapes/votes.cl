// Counts and maxima in global memory, with few bins.
kernel void vote(global uint* counts, global uint* best, global const uint* ballots) {
  const uint ballot = ballots[get_global_id(0)];
  atomic_inc(&counts[ballot % 64]);
  atomic_max(&best[ballot % 64], ballot);
}
