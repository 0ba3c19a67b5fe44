// CRC-32 of short messages, through a table.
kernel void make_table(global uint* table) {
  uint entry = get_global_id(0);
  for (int bit = 0; bit < 8; ++bit) entry = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
  table[get_global_id(0)] = entry;
}
kernel void checksum(global uint* out, global const uchar* text, global const uint* table, int length) {
  global const uchar* message = text + get_global_id(0) * length;
  uint sum = ~0u;
  for (int i = 0; i < length; ++i) sum = table[(sum ^ message[i]) & 255] ^ sum >> 8;
  out[get_global_id(0)] = ~sum;
}
