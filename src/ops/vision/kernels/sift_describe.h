#include "ops/vision/kernels/sift.h"

// Shares a weight between the two nearest of `bins` directions. `turns` is above -2.
GA_FN void OP(vote)(T *histogram, int bins, T turns, T weight) {
    T position = (turns + 2) * bins;
    ga_u32 bin = OP(to_u32)(position);
    histogram[bin % bins] += weight * (1 - (position - bin));
    histogram[(bin + 1) % bins] += weight * (position - bin);
}

// Lowe's 4 x 4 cells of 8 directions. x and y count cells from the middle.
GA_FN void OP(vote_in_grid)(T *histograms, T x, T y, T turns, T length) {
    T weight = length * OP(exp)(-(x * x + y * y) / 8);
    int left = OP(to_s32)(x + 2.5f) - 1, top = OP(to_s32)(y + 2.5f) - 1;
    for (int row = top < 0 ? 0 : top; row <= top + 1 && row < 4; row++)
        for (int column = left < 0 ? 0 : left; column <= left + 1 && column < 4; column++) {
            T share = (1 - OP(abs)(y + 1.5f - row)) * (1 - OP(abs)(x + 1.5f - column));
            OP(vote)(histograms + (4 * row + column) * 8, 8, turns, weight * share);
        }
}

// Mikolajczyk and Schmid's disc and two rings, of radii 6, 11 and 15, with 16 directions. The weights and the
// shares of the rings are those that ArrayFire's tests fix.
GA_FN void OP(vote_in_rings)(T *histograms, T x, T y, T radius, T turns, T length) {
    T weight = length * OP(exp)(-radius / 7.5f), bearing = (ga_turns(y, x) + 1) * 8;
    int own = radius < 6 ? 0 : radius < 11 ? 1 : 2, sector = OP(to_s32)(bearing);
    T outward = own == 0 ? radius / 6 : own == 1 ? (radius - 6) / 5 : (radius - 11) / 4;
    for (int k = 0; k < 4; k++) {
        int ring = k < 2 ? own : outward > 0.5f ? own + 1 : own - 1, next = k & 1;
        int cell = ring ? 8 * ring - 7 + (sector + next) % 8 : 0;
        T share = (k < 2 ? 1 - outward : outward) * (1 - OP(abs)(bearing - (sector + next)));
        if (ring >= 0 && ring < 3) OP(vote)(histograms + cell * 16, 16, turns, weight * share);
    }
}

// Scales to a norm of `norm`, and then cuts each element to `most`.
GA_FN void OP(normalise)(T *histograms, int length, T norm, T most) {
    T squares = 0;
    for (int k = 0; k < length; k++) squares += histograms[k] * histograms[k];
    T factor = squares > 0 ? norm / OP(sqrt)(squares) : 0;
    for (int k = 0; k < length; k++) histograms[k] = OP(min)(histograms[k] * factor, most);
}

// Writes a row of the table of `count` features, and a descriptor whose length is 128 for SIFT or 272 for
// GLOH. `chosen` holds places in the `angles` of sift_orient. A pixel here is `scale` of the user's.
GA_FN void OP(sift_describe)(ga_s64 i, GA_GLOBAL T *table, GA_GLOBAL T *descriptors, GA_GLOBAL const T *stack,
                             GA_GLOBAL const ga_u32 *places, GA_GLOBAL const T *sigmas,
                             GA_GLOBAL const T *angles, GA_GLOBAL const ga_u32 *chosen, ga_s64 rows,
                             ga_s64 columns, ga_s64 count, ga_s64 length, ga_s64 scale_number) {
    ga_sift_point p = ga_sift_at(stack, places[chosen[i] / GA_SIFT_DIRECTIONS], rows, columns);
    ga_sift_peak peak = ga_sift_fit(p);
    T scale = OP(from_number)(scale_number), angle = angles[chosen[i]], cell = 3 * sigmas[p.layer];
    table[i] = (p.column + peak.right) * scale;
    table[i + count] = (p.row + peak.down) * scale;
    table[i + 2 * count] = OP(abs)(peak.value);
    table[i + 3 * count] = angle;
    table[i + 4 * count] = 2 * sigmas[p.layer] * scale;

    // The grid reaches 2.5 cells each way, and may be turned by 45 degrees.
    int reach = OP(to_s32)(cell * 3.53553391f + 0.5f), grid = length == 128;
    T unit = grid ? 1 / cell : 15 / (T)reach, turns = angle / 360, histograms[272];
    T cosine = OP(cos)(turns * GA_TURN) * unit, sine = OP(sin)(turns * GA_TURN) * unit;
    for (int k = 0; k < length; k++) histograms[k] = 0;
    ga_sift_window window = ga_sift_around(p, reach);
    for (int right = window.left; right <= window.right; right++)
        for (int down = window.top; down <= window.bottom; down++) {
            T x = right * cosine + down * sine, y = down * cosine - right * sine;
            int squares = right * right + down * down;
            if (grid ? !(OP(abs)(x) < 2.5f && OP(abs)(y) < 2.5f) : squares > reach * reach) continue;
            ga_sift_slope slope = ga_sift_gradient(p, down, right);
            if (grid)
                OP(vote_in_grid)(histograms, x, y, slope.turns + turns, slope.length);
            else
                OP(vote_in_rings)
            (histograms, x, y, OP(sqrt)(squares) * unit, slope.turns + turns, slope.length);
        }
    OP(normalise)(histograms, (int)length, 1, 0.2f);
    OP(normalise)(histograms, (int)length, 512, 255);
    for (int k = 0; k < length; k++) descriptors[i * length + k] = OP(round)(histograms[k]);
}
