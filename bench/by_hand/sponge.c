// The kernel of examples/sponge.c without the library, to time that against: in C with OpenMP or, by
//     nvcc -x cu -O2 -arch=native bench/by_hand/sponge.c
// in CUDA. Its one argument is the picture's size.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __CUDACC__
#define ON_DEVICE __device__
#else
#define ON_DEVICE
#endif

enum { FRAMES = 5, THREADS = 256 };

static inline ON_DEVICE float least(float a, float b) { return b < a ? b : a; }
static inline ON_DEVICE float most(float a, float b) { return a < b ? b : a; }
static inline ON_DEVICE float folded(float x) { return fabsf(x - 2 * rintf(0.5f * x)); }

static inline ON_DEVICE float march(int row, int column, float size, float turn) {
    float u = ((float)column + 0.5f) / size - 0.5f, v = 0.5f - ((float)row + 0.5f) / size;
    float c = cosf(turn), s = sinf(turn), forward = 1.04f + 0.48f * v, travelled = 0;
    float dx = c * u + s * forward, dy = 0.88f * v - 0.66f, dz = c * forward - s * u;
    float scale = 1 / sqrtf(dx * dx + dy * dy + dz * dz);
    for (int steps = 0; steps < 100 && travelled < 8; steps++) {
        float t = travelled * scale, x = t * dx - 4 * s, y = t * dy + 2.3f, z = t * dz - 4 * c;
        float distance = most(fabsf(x), most(fabsf(y), fabsf(z))) - 1, cells = 1;
        for (int level = 0; level < 4; level++, cells *= 3) {
            float a = folded(x * cells), b = folded(y * cells), d = folded(z * cells);
            distance = most(distance, (1 / 3.0f - most(least(a, b), least(most(a, b), d))) / cells);
        }
        if (distance * size < 0.25f * travelled)
            return 255 * expf(-0.035f * (float)steps) * (0.85f + 0.15f * y);
        travelled += distance;
    }
    return 0;
}

#ifdef __CUDACC__
static __global__ void march_all(float *light, int size, float turn) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < size * size) light[i] = march(i % size, i / size, size, turn);
}

static void draw(float *light, int size, float turn, int frames) {
    static float *on_device;
    if (!on_device) cudaMalloc(&on_device, sizeof *light * size * size);
    for (int i = 0; i < frames; i++)
        march_all<<<(size * size + THREADS - 1) / THREADS, THREADS>>>(on_device, size, turn);
    if (frames == 1) cudaMemcpy(light, on_device, sizeof *light * size * size, cudaMemcpyDeviceToHost);
    cudaDeviceSynchronize();
}
#else
static void draw(float *light, int size, float turn, int frames) {
    for (int i = 0; i < frames; i++) {
#pragma omp parallel for schedule(dynamic)
        for (int column = 0; column < size; column++)
            for (int row = 0; row < size; row++)
                light[column * size + row] = march(row, column, (float)size, turn);
    }
}
#endif

int main(int argc, char **argv) {
    long size = argc > 1 ? strtol(argv[1], NULL, 10) : 800;
    float *light = size > 0 && size <= 16384 ? (float *)calloc(size * size, sizeof *light) : NULL;
    if (!light) return 2;
    volatile float turn = 0.6f; // which the example's compiler does not know either
    draw(light, (int)size, turn, 1);
    struct timespec start, end;
    timespec_get(&start, TIME_UTC);
    draw(light, (int)size, turn, FRAMES);
    timespec_get(&end, TIME_UTC);
    double sum = 0,
           ms = 1e3 * (double)(end.tv_sec - start.tv_sec) + 1e-6 * (double)(end.tv_nsec - start.tv_nsec);
    for (long i = 0; i < size * size; i++) sum += light[i];
    printf("%.3f ms a frame, with a mean brightness of %.1f\n", ms / FRAMES, sum / (double)(size * size));
    free(light);
    return 0;
}
