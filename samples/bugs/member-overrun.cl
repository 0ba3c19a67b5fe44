// A cell has room for four particles. The fifth lands on `count`, inside the buffer, where no device objects.
// Mend it with: if (slot < 4)
typedef struct {
  int particles[4];
  int count;
} Cell;

kernel void bin_particles(global Cell* cells, global const int* cell_of) {
  int particle = get_global_id(0);
  global Cell* cell = &cells[cell_of[particle]];
  int slot = atomic_inc(&cell->count);
  cell->particles[slot] = particle;
}
