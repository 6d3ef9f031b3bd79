// How a convolution through FFTs lies in blocks. See ops/signal/convolve_fft.c, which sends this to the
// device.
#ifndef GA_BLOCK_LAYOUT
#define GA_BLOCK_LAYOUT

#include "kernels/prelude.h"

// Every member is a ga_s64, so that the host and the devices lay it out alike.
typedef struct {
    // Along the three axes that may be convolved. Those that are not have lengths of 1.
    ga_s64 signal[3], taps[3];  // the operands' lengths
    ga_s64 first[3], wanted[3]; // the part of the whole convolution that is wanted
    ga_s64 block[3], fresh[3];  // a block's lengths, and those of the results that it gives
    ga_s64 start[3];            // where in the signal the first block starts
    ga_s64 blocks;              // of each signal; they lie along one axis

    // Along the axes of batches: the result's lengths, and the steps in whole signals and filters.
    ga_s64 batch[3], signal_step[3], filter_step[3];

    // How many taps may vouch for a small result, and the step between them, as coordinates that carry.
    ga_s64 probes, probe_step[3];
} ga_block_layout;

// How far along an axis a block lies from the first one.
GA_FN ga_s64 ga_block_shift(GA_GLOBAL const ga_block_layout *l, int axis, ga_s64 block) {
    return l->fresh[axis] < l->wanted[axis] ? block * l->fresh[axis] : 0;
}

#endif
