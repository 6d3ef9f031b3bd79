#include "ops/vision/kernels/sift.h"

// For each point, and each bin of its histogram of gradients: the orientation in degrees if the bin is a high
// peak, and else -1.
GA_FN void OP(sift_orient)(ga_s64 i, GA_GLOBAL T *angles, GA_GLOBAL const T *stack,
                           GA_GLOBAL const ga_u32 *places, GA_GLOBAL const T *sigmas, ga_s64 rows,
                           ga_s64 columns) {
    const int bins = GA_SIFT_DIRECTIONS;
    ga_sift_point p = ga_sift_at(stack, places[i], rows, columns);
    T spread = 1.5f * sigmas[p.layer], histogram[GA_SIFT_DIRECTIONS], highest = 0;
    ga_sift_window window = ga_sift_around(p, OP(to_s32)(3 * spread + 0.5f));
    for (int b = 0; b < bins; b++) histogram[b] = 0;
    for (int right = window.left; right <= window.right; right++)
        for (int down = window.top; down <= window.bottom; down++) {
            ga_sift_slope slope = ga_sift_gradient(p, down, right);
            T weight = OP(exp)(-(T)(down * down + right * right) / (2 * spread * spread));
            histogram[OP(to_u32)((slope.turns + 0.5f) * bins + 0.5f) % bins] += weight * slope.length;
        }
    for (int pass = 0; pass < 2; pass++) {
        T first = histogram[0], before = histogram[bins - 1];
        for (int b = 0; b < bins; b++) {
            T here = histogram[b];
            histogram[b] = (before + 2 * here + (b + 1 < bins ? histogram[b + 1] : first)) / 4;
            before = here;
        }
    }
    for (int b = 0; b < bins; b++) highest = OP(max)(highest, histogram[b]);
    for (int b = 0; b < bins; b++) {
        T before = histogram[(b + bins - 1) % bins], here = histogram[b], after = histogram[(b + 1) % bins];
        T bin = b + (before - after) / (2 * (before - 2 * here + after)), angle = 360 - bin * (360 / (T)bins);
        int peak = here > before && here > after && here >= 0.8f * highest;
        angles[i * bins + b] = !peak ? -1 : angle >= 360 ? angle - 360 : angle;
    }
}
