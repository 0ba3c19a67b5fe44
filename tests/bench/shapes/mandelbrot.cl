// A divergent loop of arithmetic.
kernel void mandelbrot(global int* steps, int width, int limit) {
  int x = get_global_id(0), y = get_global_id(1), step = 0;
  float2 c = (float2)(3.0f * x / width - 2.0f, 3.0f * y / width - 1.5f), z = 0;
  for (; step < limit && dot(z, z) < 4.0f; ++step) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  steps[y * width + x] = step;
}
