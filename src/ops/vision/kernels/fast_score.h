// Whether 16 bits round a circle have `arc`, which is 9 to 16, set in a row.
GA_FN int OP(has_arc)(ga_u32 circle, int arc) {
    ga_u32 runs = circle | circle << 16;
    for (int length = 1; length < 8; length *= 2) runs &= runs >> length;
    return (runs & runs >> (arc - 8)) != 0;
}

// How much brighter than the centre the k-th pixel round its circle is.
GA_FN T OP(round_circle)(GA_GLOBAL const T *centre, ga_s64 rows, int k) {
    const int down[16] = {-3, -3, -2, -1, 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3};
    return centre[down[k] + down[(k + 4) & 15] * rows] - *centre;
}

// The FAST score of pixel first + i, or 0 if it is no corner.
GA_FN void OP(fast_score)(ga_s64 i, GA_GLOBAL T *scores, GA_GLOBAL const T *image, ga_s64 rows, ga_s64 first,
                          ga_s64 arc, ga_s64 threshold_number) {
    GA_GLOBAL const T *centre = image + first + i;
    T threshold = OP(from_number)(threshold_number), above = 0, below = 0;
    scores[i] = 0;
    // An arc of over half the circle holds one of any two opposite pixels. Most centres fail this at once.
    ga_u32 brighter = 1, darker = 1;
    GA_UNROLL
    for (int pair = 0; pair < 4; pair++) {
        int k = pair % 2 * 4 + pair / 2 * 2;
        T a = OP(round_circle)(centre, rows, k), b = OP(round_circle)(centre, rows, k + 8);
        brighter &= (a > threshold) | (b > threshold);
        darker &= (a < -threshold) | (b < -threshold);
        if (!(brighter | darker)) return;
    }

    brighter = darker = 0;
    GA_UNROLL
    for (int k = 0; k < 16; k++) {
        T difference = OP(round_circle)(centre, rows, k);
        T over = difference - threshold, under = -difference - threshold;
        brighter |= (ga_u32)(over > 0) << k;
        darker |= (ga_u32)(under > 0) << k;
        above += over > 0 ? over : 0;
        below += under > 0 ? under : 0;
    }
    if (OP(has_arc)(brighter, (int)arc) || OP(has_arc)(darker, (int)arc)) scores[i] = OP(max)(above, below);
}
