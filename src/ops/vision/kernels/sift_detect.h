#include "ops/vision/kernels/sift.h"

GA_FN int OP(sift_inside)(ga_sift_point p, ga_s64 down, ga_s64 right) {
    return p.row + down >= GA_SIFT_BORDER && p.row + down < p.rows - GA_SIFT_BORDER &&
           p.column + right >= GA_SIFT_BORDER && p.column + right < p.columns - GA_SIFT_BORDER;
}

// Marks where each extremum of the differences of Gaussians settles, unless it is faint or lies on an edge.
// `found` starts as zeros. Several may settle on one place, which is then found once.
GA_FN void OP(sift_detect)(ga_s64 i, GA_GLOBAL ga_b8 *found, GA_GLOBAL const T *stack, ga_s64 rows,
                           ga_s64 columns, ga_s64 contrast_number, ga_s64 edge_number) {
    T contrast = OP(from_number)(contrast_number), edge = OP(from_number)(edge_number);
    T value = stack[i + 2 * rows * columns] - stack[i + rows * columns], sign = value < 0 ? -1 : 1;
    if (!(sign * value > contrast / 4)) return;
    ga_sift_point p = ga_sift_at(stack, (ga_u32)i, rows, columns);
    if (!OP(sift_inside)(p, 0, 0)) return;
    // Neighbours 0, 1 and 2 along an axis lie at 0, -1 and 1, so that the nearest are tried first.
    for (int layer = 0; layer < 3; layer++) {
        GA_UNROLL
        for (int k = 0; k < 9; k++) {
            T other = ga_sift_difference(p, (4 - k % 3) % 3 - 1, (4 - k / 3) % 3 - 1, (4 - layer) % 3 - 1);
            if ((k || layer) && !(sign * value > sign * other)) return;
        }
    }
    for (int step = 0; step < 5; step++) {
        ga_sift_peak peak = ga_sift_fit(p);
        if (OP(abs)(peak.down) < 0.5f && OP(abs)(peak.right) < 0.5f) {
            if (OP(abs)(peak.value) >= contrast &&
                peak.trace * peak.trace * edge < (edge + 1) * (edge + 1) * peak.determinant)
                found[i] = 1;
            return;
        }
        ga_s64 down = OP(to_s32)(OP(round)(peak.down)), right = OP(to_s32)(OP(round)(peak.right));
        if (!OP(sift_inside)(p, down, right)) return;
        i += down + right * rows;
        p = ga_sift_at(stack, (ga_u32)i, rows, columns);
    }
}
