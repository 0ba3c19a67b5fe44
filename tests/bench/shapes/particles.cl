// Moves particles that are kept as an array of structs.
typedef struct {
  float x, y, z, speed_x, speed_y, speed_z;
} Particle;

Particle moved(Particle p, float time) {
  p.speed_z -= 9.8f * time;
  p.x += p.speed_x * time;
  p.y += p.speed_y * time;
  p.z += p.speed_z * time;
  if (p.z < 0) p.speed_z = fabs(p.speed_z);
  return p;
}
kernel void move(global float* numbers, float time) {
  global Particle* particles = (global Particle*)numbers;
  particles[get_global_id(0)] = moved(particles[get_global_id(0)], time);
}
