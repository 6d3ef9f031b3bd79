#include "ops/image/kernels/streak.h"

// A bin from 0 to `last`, by arithmetic in the type of ga_real_holding(), which the two numbers carry.
GA_FN int OP(guess_bin)(T value, ga_s64 origin, ga_s64 density, ga_s64 last) {
#ifndef GA_NO_DOUBLES
    if (sizeof(T) > sizeof(float) || (T)0.5F == 0) {
        double place = ((double)value - GA_BITS_DOUBLE(origin)) * GA_BITS_DOUBLE(density);
        place = place > 0 ? place : 0;
        return (int)(place < (double)last ? place : (double)last);
    }
#endif
    float place = ((float)value - GA_BITS_FLOAT((ga_u32)origin)) * GA_BITS_FLOAT((ga_u32)density);
    place = place > 0 ? place : 0;
    return (int)(place < (float)last ? place : (float)last);
}

// As tally, but it finds the bins itself, and NaN is in none. A value's bin is among `choices` from the guess
// on, and a binary search of their lower edges finds it.
GA_FN void OP(tally_values)(ga_s64 i, GA_GLOBAL ga_u32 *counts, GA_GLOBAL const T *values,
                            GA_GLOBAL const T *edges, ga_s64 pixels, ga_s64 bins, ga_s64 span, ga_s64 spans,
                            ga_s64 sharers, ga_s64 origin, ga_s64 density, ga_s64 last_guess,
                            ga_s64 choices) {
    ga_s64 histogram = i / sharers, first = histogram % spans * span, k = first + i % sharers;
    ga_s64 end = first + span < pixels ? first + span : pixels;
    counts += histogram * bins;
    values += histogram / spans * pixels;
    // A CPU makes a batch of guesses in vectors, so that no count waits for one.
    enum { BATCH = 128 };
    for (; sharers == 1 && choices == 2 && k + BATCH <= end; k += BATCH) {
        int guesses[BATCH];
        for (int j = 0; j < BATCH; j++)
            guesses[j] = OP(guess_bin)(values[k + j], origin, density, last_guess);
        for (int j = 0; j < BATCH; j++) {
            ga_s64 bin = guesses[j];
            if (!OP(is_nan)(values[k + j])) counts[bin + (values[k + j] >= edges[bin + 1])]++;
        }
    }
    ga_streak streak = {0, 0};
    for (; k < end; k += sharers) {
        T value = values[k];
        if (OP(is_nan)(value)) continue;
        ga_s64 bin = OP(guess_bin)(value, origin, density, last_guess);
        for (ga_s64 left = choices; left > 1; left -= left / 2)
            bin += (value >= edges[bin + left / 2]) * (left / 2);
        if (sharers == 1)
            counts[bin]++;
        else
            streak = ga_count_in(counts, streak, bin);
    }
    ga_end_streak(counts, streak);
}
