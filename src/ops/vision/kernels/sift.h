// What SIFT's items share. They read one octave: a stack of images, each more blurred than the last. A place
// counts from the start of the second, since the first only serves as a neighbour.
#ifndef GA_SIFT
#define GA_SIFT

#include "kernels/prelude.h"

#define GA_SIFT_BORDER 5
#define GA_SIFT_DIRECTIONS 36
#define GA_TURN 6.28318531f

typedef struct {
    GA_GLOBAL const float *pixel;
    ga_s64 row, column, layer, rows, columns;
} ga_sift_point;

GA_FN ga_sift_point ga_sift_at(GA_GLOBAL const float *stack, ga_u32 place, ga_s64 rows, ga_s64 columns) {
    ga_u32 line = place / (ga_u32)rows, layer = line / (ga_u32)columns;
    ga_sift_point p = {
        stack + rows * columns + place, place - line * rows, line - layer * columns, layer, rows, columns};
    return p;
}

// The offsets from a point, up to `reach` each way, at which the image has a gradient.
typedef struct {
    int top, bottom, left, right;
} ga_sift_window;

GA_FN int ga_sift_room(ga_s64 room, int reach) { return room < reach ? (int)room : reach; }

GA_FN ga_sift_window ga_sift_around(ga_sift_point p, int reach) {
    ga_sift_window window = {-ga_sift_room(p.row - 1, reach), ga_sift_room(p.rows - 2 - p.row, reach),
                             -ga_sift_room(p.column - 1, reach),
                             ga_sift_room(p.columns - 2 - p.column, reach)};
    return window;
}

// The difference of Gaussians near a point.
GA_FN float ga_sift_difference(ga_sift_point p, int down, int right, int coarser) {
    GA_GLOBAL const float *at = p.pixel + down + (right + coarser * p.columns) * p.rows;
    return at[p.rows * p.columns] - *at;
}

// Where a quadratic through the differences peaks, its value there, and its curvatures.
typedef struct {
    float down, right, value, trace, determinant;
} ga_sift_peak;

GA_FN ga_sift_peak ga_sift_fit(ga_sift_point p) {
    float d[3][3];
    GA_UNROLL
    for (int k = 0; k < 9; k++) d[k / 3][k % 3] = ga_sift_difference(p, k % 3 - 1, k / 3 - 1, 0);
    float x = (d[2][1] - d[0][1]) / 2, xx = d[2][1] + d[0][1] - 2 * d[1][1];
    float y = (d[1][2] - d[1][0]) / 2, yy = d[1][2] + d[1][0] - 2 * d[1][1];
    float xy = (d[2][2] - d[2][0] - d[0][2] + d[0][0]) / 4;
    // ArrayFire's results, which its tests fix, leave the cross term out of x and the scale as it is.
    float right = -x / xx, down = -(y + xy * right) / (yy - xy * xy / xx);
    ga_sift_peak peak = {down, right, d[1][1] + (x * right + y * down) / 2, xx + yy, xx * yy - xy * xy};
    return peak;
}

// atan2 in turns, within 1e-7, at a fraction of the C library's cost and the same on every device.
GA_FN float ga_turns(float y, float x) {
    float across = GA_FLOAT_MATH(fabs)(x), up = GA_FLOAT_MATH(fabs)(y);
    float least = up < across ? up : across, most = up > across ? up : across;
    float t = least / (most > 1e-37f ? most : 1e-37f), u = t * t, v = u * u;
    // A minimax fit from 0 to 1.
    float low = 0.159154837f - 0.0530461209f * u + (0.031745945f - 0.0221362701f * u) * v;
    float high = 0.0153460297f - 0.00889871723f * u + (0.00347959339f - 0.000645303116f * u) * v;
    // Reflections in the diagonal and the two axes, with no branch for the processor to guess.
    float octant = GA_FLOAT_MATH(copysign)(0.125f - t * (low + high * (v * v)), up - across);
    return GA_FLOAT_MATH(copysign)(0.25f - GA_FLOAT_MATH(copysign)(0.125f - octant, x), y);
}

// The length of the gradient near a point, and its direction in turns from x towards -y.
typedef struct {
    float length, turns;
} ga_sift_slope;

GA_FN ga_sift_slope ga_sift_gradient(ga_sift_point p, int down, int right) {
    GA_GLOBAL const float *at = p.pixel + down + right * p.rows;
    float x = at[p.rows] - at[-p.rows], up = at[-1] - at[1];
    ga_sift_slope slope = {GA_FLOAT_MATH(sqrt)(x * x + up * up), ga_turns(up, x)};
    return slope;
}

#endif
