// Adds floats atomically, with a compare-and-swap loop. They are whole numbers, so the order does not show.
kernel void scatter(global float* sums, global const uint* places) {
  global volatile uint* word = (global volatile uint*)&sums[places[get_global_id(0)]];
  uint seen = *word, guess;
  do {
    guess = seen;
    seen = atomic_cmpxchg(word, guess, as_uint(as_float(guess) + 1));
  } while (seen != guess);
}
