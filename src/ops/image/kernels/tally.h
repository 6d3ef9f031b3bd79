#include "ops/image/kernels/streak.h"

// Counts bin numbers. Each `span` of an image's pixels has a histogram to itself, which `sharers` items fill.
GA_FN void OP(tally)(ga_s64 i, GA_GLOBAL ga_u32 *counts, GA_GLOBAL const ga_u32 *bin, ga_s64 pixels,
                     ga_s64 bins, ga_s64 span, ga_s64 spans, ga_s64 sharers) {
    ga_s64 histogram = i / sharers, first = histogram % spans * span;
    ga_s64 end = first + span < pixels ? first + span : pixels;
    counts += histogram * bins;
    bin += histogram / spans * pixels;
    ga_streak streak = {0, 0};
    if (sharers == 1)
        for (ga_s64 k = first; k < end; k++) counts[bin[k]]++;
    else
        for (ga_s64 k = first + i % sharers; k < end; k += sharers)
            streak = ga_count_in(counts, streak, bin[k]);
    ga_end_streak(counts, streak);
}
