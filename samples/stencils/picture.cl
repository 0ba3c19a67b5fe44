// Traces three balls on a chequered floor, and adds a camera's noise. Grey values run from 0 to 255.
constant float4 kBalls[] = {(float4)(0.2f, 1, 5, 1), (float4)(-1.6f, 0.6f, 4.2f, 0.6f), (float4)(1.5f, 0.4f, 3.6f, 0.4f)};

// The distance to the nearest ball along a ray, and that ball's centre.
float nearest_ball(float3 from, float3 towards, float3* centre) {
  float nearest = 1000;
  for (int i = 0; i < 3; ++i) {
    const float3 gap = kBalls[i].xyz - from;
    const float along = dot(gap, towards);
    const float square = kBalls[i].w * kBalls[i].w - dot(gap, gap) + along * along;
    const float hit = along - sqrt(fmax(square, 0));
    if (square > 0 && hit > 0.01f && hit < nearest) {
      nearest = hit;
      *centre = kBalls[i].xyz;
    }
  }
  return nearest;
}

float brightness(float3 from, float3 towards) {
  const float3 light = normalize((float3)(-1, 1.4f, -0.8f));
  float3 centre = 0;
  const float to_ball = nearest_ball(from, towards, &centre);
  const float to_floor = towards.y < 0 ? -from.y / towards.y : 1000;
  if (fmin(to_ball, to_floor) > 30) return 0.8f - towards.y;
  const float3 point = from + fmin(to_ball, to_floor) * towards;
  if (to_ball < to_floor) return 0.12f + 0.8f * fmax(dot(normalize(point - centre), light), 0);
  const float tile = ((int)floor(point.x) + (int)floor(point.z)) & 1 ? 0.75f : 0.3f;
  return mix(nearest_ball(point, light, &centre) < 1000 ? 0.35f * tile : tile, 0.8f, to_floor / 30);
}

kernel void picture(global float* grey) {
  const int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
  const float3 towards = normalize((float3)(x - width / 2, height / 4 - y, width * 0.9f));
  grey[y * width + x] = clamp(rint(255 * brightness((float3)(0, 1.6f, 0), towards) + grey[y * width + x]), 0.0f, 255.0f);
}
