// The two equations that each of `count` pairs sets a homography whose last element is 1: eight coefficients
// and the right side. `pairs` has columns x, y, u and v; `frame` has their four centres and then four scales.
GA_FN void OP(homography_equations)(ga_s64 i, GA_GLOBAL T *equations, GA_GLOBAL const T *pairs,
                                    GA_GLOBAL const T *frame, ga_s64 count) {
    T from[3] = {(pairs[i] - frame[0]) / frame[4], (pairs[i + count] - frame[1]) / frame[5], 1};
    for (int axis = 0; axis < 2; axis++) {
        GA_GLOBAL T *equation = equations + (2 * i + axis) * 9;
        T to = (pairs[i + (2 + axis) * count] - frame[2 + axis]) / frame[6 + axis];
        for (int k = 0; k < 6; k++) equation[k] = k / 3 == axis ? from[k % 3] : 0;
        equation[6] = -to * from[0];
        equation[7] = -to * from[1];
        equation[8] = to;
    }
}
