// Draws an image beside the strength of its gradient and its Canny edges, with a colour for each connected
// edge. With no image it paints one.

#include <gpuarray.h>

#include <math.h>
#include <stdio.h>

enum { SIDE = 400, SHAPES = 14 };
#define GOLDEN_RATIO 1.618034

// Discs and squares on a spiral, over a slope, with noise.
static af_array paint(void) {
    af_array i = afx_range(afx_dims(SIDE, SIDE), 0, f32), j = afx_range(afx_dims(SIDE, SIDE), 1, f32);
    af_array image = afx_add(100, afx_div(i, 8));
    for (int k = 0; k < SHAPES; k++) {
        af_array down = afx_abs(afx_sub(i, SIDE / 2.0 + 44 * sqrt(k) * cos(2.4 * k)));
        af_array across = afx_abs(afx_sub(j, SIDE / 2.0 + 44 * sqrt(k) * sin(2.4 * k)));
        af_array distance = k % 2 ? afx_maxof(down, across) : afx_hypot(down, across);
        image = afx_select(afx_lt(distance, 18 + k * 7 % 15), k % 3 ? 190 + 4 * k : 60 - 4 * k, image);
    }
    return afx_clamp(afx_add(image, afx_mul(afx_randn(afx_dims(SIDE, SIDE), f32), 8)), 0, 255);
}

static af_array stretched(af_array x) { return afx_mul(x, 255 / fmax(afx_max_all(x), 1)); }

int main(int argc, char **argv) {
    if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
        fprintf(stderr, "usage: %s [PICTURE [IMAGE]]\n", argv[0]);
        return 2;
    }
    const char *output = argc > 1 ? argv[1] : "edges.png";

    afx_begin();
    af_array image = argc > 2 ? afx_load_image(argv[2], false) : paint();
    afx_pair gradient = afx_sobel_operator(image, 3);
    af_array grey = afx_join(1, stretched(image), stretched(afx_hypot(gradient.first, gradient.second)));
    af_array edges = afx_canny(image, AF_CANNY_THRESHOLD_MANUAL, 0.08f, 0.2f, 3, false);
    af_array labels = afx_regions(edges, AF_CONNECTIVITY_8, f32);
    af_array lit = afx_minof(labels, 1);
    af_array hsv = afx_join_many(2, afx_arrays(afx_mul(labels, GOLDEN_RATIO), afx_mul(lit, 0.7), lit));
    af_array picture = afx_join(1, afx_gray2rgb(grey, 1, 1, 1), afx_mul(afx_hsv2rgb(hsv), 255));
    afx_check(afx_error() ? afx_error() : af_save_image(output, picture));

    double count = afx_max_all(labels);
    if (afx_end()) {
        fprintf(stderr, "edges: %s\n", afx_error_message());
        return 1;
    }
    printf("%.0f connected edges; wrote %s\n", count, output);
    return 0;
}
