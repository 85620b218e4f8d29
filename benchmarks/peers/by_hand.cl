// The kernels of examples/kernels, written by hand. by_hand_cuda.cu compiles them as CUDA too.

KERNEL void vector_add(GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* sum, int size) {
  const int i = get_global_id(0);
  if (i < size) sum[i] = a[i] + b[i];
}

KERNEL void histogram(GLOBAL const uchar* bytes, GLOBAL uint* bins, long size) {
  LOCAL uint counts[256];
  const int own = get_local_id(0);
  counts[own] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const long start = (long)get_group_id(0) * (256 * 64);
  for (int k = 0; k < 64; ++k) {
    const long i = start + k * 256 + own;
    if (i < size) atomic_add(&counts[bytes[i]], 1u);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[own], counts[own]);
}

KERNEL void matrix_multiply(GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* product, int side) {
  LOCAL float left[16][16];
  LOCAL float right[16][16];
  const int column = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
  float sum = 0;
  for (int first = 0; first < side; first += 16) {
    left[y][x] = row < side && first + x < side ? a[row * side + first + x] : 0;
    right[y][x] = first + y < side && column < side ? b[(first + y) * side + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < side && column < side) product[row * side + column] = sum;
}

typedef struct {
  float x, y, z, mass, vx, vy, vz;
} body;

KERNEL void n_body(GLOBAL const body* before, GLOBAL body* after, int size, float softening, float step) {
  const int i = get_global_id(0);
  if (i >= size) return;
  body self = before[i];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < size; ++j) {
    const float dx = before[j].x - self.x, dy = before[j].y - self.y, dz = before[j].z - self.z;
    const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening);
    const float pull = before[j].mass * inverse * inverse * inverse;
    ax += dx * pull, ay += dy * pull, az += dz * pull;
  }
  self.vx += ax * step, self.vy += ay * step, self.vz += az * step;
  self.x += self.vx * step, self.y += self.vy * step, self.z += self.vz * step;
  after[i] = self;
}

KERNEL void mandelbrot(GLOBAL int* steps, int side, float left, float top, float pitch, int limit) {
  const int column = get_global_id(0), row = get_global_id(1);
  if (column >= side || row >= side) return;
  const float re = left + column * pitch, im = top + row * pitch;
  float x = 0, y = 0;
  int count = 0;
  for (; count < limit && x * x + y * y <= 4; ++count) {
    const float next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  steps[row * side + column] = count;
}

KERNEL void blur(GLOBAL const float* image, GLOBAL float* blurred, int side) {
  const float weights[] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
  const int column = get_global_id(0), row = get_global_id(1);
  if (column >= side || row >= side) return;
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 25; ++k) {
    const int y = min(max(row + k / 5 - 2, 0), side - 1), x = min(max(column + k % 5 - 2, 0), side - 1);
    sum += image[y * side + x] * (weights[k / 5] * weights[k % 5]);
  }
  blurred[row * side + column] = sum;
}
