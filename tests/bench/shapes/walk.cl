// Random walks: integer hashing, sines and cosines.
uint next(uint* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  return *state ^= *state << 5;
}

kernel void walk(global float2* ends, int steps) {
  uint state = get_global_id(0) * 2654435761u + 1;
  float2 at = 0;
  for (int step = 0; step < steps; ++step) {
    float angle = (next(&state) >> 8) * (2 * M_PI_F / (1 << 24));
    at += (float2)(cos(angle), sin(angle));
  }
  ends[get_global_id(0)] = at;
}
