// Doubles two complex numbers. Mesa 25.0's rusticl loses the first, as it does any small struct that a
// function returns in a loop. It stands alone, without the prelude.
typedef struct {
    float re, im;
} Pair;

Pair pair_of(float re, float im) {
    Pair pair = {re, im};
    return pair;
}

__kernel void trial(__global Pair *pairs) {
    Pair given[2], doubled[2];
    for (int i = 0; i < 2; i++) given[i] = pairs[i];
    for (int i = 0; i < 2; i++) doubled[i] = pair_of(2 * given[i].re, 2 * given[i].im);
    for (int i = 0; i < 2; i++) pairs[i] = doubled[i];
}
