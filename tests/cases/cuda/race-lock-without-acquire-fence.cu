// A lock has a fence before its release, but none after it is taken, so the read may be stale.
extern "C" __global__ void add(int* lock, int* total) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    *total += blockIdx.x;  // finding: data-race
    __threadfence();
    atomicExch(lock, 0);
}
