// The last column reads past its row, where a device finds the next member and the emulator gives zero.
typedef struct { float cells[8]; float weight; } Row;

kernel void k(global float* out, global const Row* rows) {
  size_t x = get_global_id(0), y = get_global_id(1);
  float next = rows[y].cells[x + 1];  // cause: out-of-bounds
  out[y * 8 + x] = next - rows[y].cells[x];
}
