// The emulator drops the write, and a device carries it out on the next member.
typedef struct { float cells[8]; float weight; } Row;

kernel void k(global Row* rows) {
  rows[get_global_id(1)].cells[get_global_id(0) + 1] = 5;  // cause: out-of-bounds
}
