// Draws a Menger sponge by ray marching, with a kernel of its own. Each ray takes as many steps as it needs,
// which array expressions could do only by giving every ray the steps of the slowest.

#include <gpuarray.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char parameters[] =
    "s32 size, f32 turn, out f32 light[size, size], each row < size, each column < size";

// A ray advances by its distance from the sponge, until that is less than a pixel. Many steps mean a crevice.
static const char body[] =
    "f32 u = (column + 0.5f) / size - 0.5f, v = 0.5f - (row + 0.5f) / size;\n"
    "f32 c = cos(turn), s = sin(turn), forward = 1.04f + 0.48f * v, travelled = 0;\n"
    "f32 dx = c * u + s * forward, dy = 0.88f * v - 0.66f, dz = c * forward - s * u;\n"
    "f32 scale = 1 / sqrt(dx * dx + dy * dy + dz * dz);\n"
    "for (int steps = 0; steps < 100 && travelled < 8; steps++) {\n"
    "    f32 t = travelled * scale, x = t * dx - 4 * s, y = t * dy + 2.3f, z = t * dz - 4 * c;\n"
    "    f32 distance = max(fabs(x), max(fabs(y), fabs(z))) - 1, cells = 1;\n"
    "    for (int level = 0; level < 4; level++, cells *= 3) {\n"
    "        f32 a = fabs(x * cells - 2 * rint(0.5f * x * cells));\n"
    "        f32 b = fabs(y * cells - 2 * rint(0.5f * y * cells));\n"
    "        f32 d = fabs(z * cells - 2 * rint(0.5f * z * cells));\n"
    "        f32 middle = max(min(a, b), min(max(a, b), d));\n"
    "        distance = max(distance, (1 / 3.0f - middle) / cells);\n"
    "    }\n"
    "    if (distance * size < 0.25f * travelled) {\n"
    "        light(row, column) = 255 * exp(-0.035f * steps) * (0.85f + 0.15f * y);\n"
    "        break;\n"
    "    }\n"
    "    travelled += distance;\n"
    "}\n";

enum { FRAMES = 5, LARGEST = 16384 };

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    char *end = "";
    long size = argc > 2 ? strtol(argv[2], &end, 10) : 800;
    if (argc > 3 || (argc > 1 && argv[1][0] == '-') || *end || size < 1 || size > LARGEST) {
        fprintf(stderr, "usage: sponge [OUTPUT.png] [SIZE]    SIZE is 1 to %d pixels\n", LARGEST);
        return 2;
    }
    const char *output = argc > 1 ? argv[1] : "sponge.png";

    afx_begin();
    afx_kernel march = NULL;
    afx_check(afx_create_kernel(&march, "march", parameters, body));
    af_array light = afx_apply(march, size, 0.6); // the first run compiles it
    double mean = afx_mean_all(light), start = seconds();
    for (int frame = 0; frame < FRAMES; frame++) afx_eval(afx_apply(march, size, 0.6));
    afx_check(af_sync(-1));
    double each = (seconds() - start) / FRAMES;
    afx_save_image(output, light);
    afx_release_kernel(march);
    if (afx_end()) {
        fprintf(stderr, "sponge: %s\n", afx_error_message());
        return 1;
    }
    printf("%.3f ms a frame, with a mean brightness of %.1f; wrote %s\n", 1e3 * each, mean, output);
    return 0;
}
