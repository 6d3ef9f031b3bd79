// What some drivers compile wrongly, with no error. It stands alone, without the prelude.
typedef struct {
    float re, im;
} Pair;

Pair pair_of(float re, float im) {
    Pair pair = {re, im};
    return pair;
}

// Doubles two complex numbers. Mesa 25.0's rusticl loses the first, as it does any small struct that a
// function returns in a loop.
__kernel void structs(__global Pair *pairs) {
    Pair given[2], doubled[2];
    for (int i = 0; i < 2; i++) given[i] = pairs[i];
    for (int i = 0; i < 2; i++) doubled[i] = pair_of(2 * given[i].re, 2 * given[i].im);
    for (int i = 0; i < 2; i++) pairs[i] = doubled[i];
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// Rounds a number down, and takes a remainder: see mended.cl. The index keeps them in a driver's vectors.
__kernel void doubles(__global double *all) {
    __global double *own = all + get_global_id(0);
    own[0] = floor(own[0]);
    own[1] = fmod(own[1], own[2]);
}
#endif
