// The ga_key_loops for the unsigned type KEY.
#include "kernels/sort/order.h"

#define NAMED(name) GA_JOIN(name##_, KEY)

// Maps the next BLOCK keys, or the `left` that remain and then copies of the first.
GA_FN void NAMED(map_block)(const ga_sort_job *job, KEY *restrict mapped, const KEY *keys, dim_t left) {
    KEY flip = job->flip, infinity = job->infinity;
    KEY padded[BLOCK];
    if (left < BLOCK) {
        for (int i = 0; i < BLOCK; i++) padded[i] = keys[0];
        keys = memcpy(padded, keys, left * sizeof *keys);
    }
    if (infinity)
        for (int i = 0; i < BLOCK; i++) mapped[i] = NAMED(order)(keys[i], flip, infinity);
    else
        for (int i = 0; i < BLOCK; i++) mapped[i] = NAMED(order)(keys[i], flip, 0);
}

GA_FN void NAMED(find_digits)(const ga_sort_job *job, uint32_t *restrict digits, const KEY *keys, dim_t left,
                              ga_digit by) {
    KEY mapped[BLOCK], low = by.low;
    NAMED(map_block)(job, mapped, keys, left);
    for (int i = 0; i < BLOCK; i++) digits[i] = (KEY)(mapped[i] - low) >> by.shift & by.mask;
}

static ga_key_range NAMED(measure)(const ga_sort_job *job, ga_elements from, dim_t begin, dim_t end) {
    KEY low = (KEY)-1, high = 0, mapped[BLOCK];
    for (; begin < end; begin += BLOCK) {
        NAMED(map_block)(job, mapped, (const KEY *)from.keys + begin, end - begin);
        for (int i = 0; i < BLOCK; i++) {
            low = mapped[i] < low ? mapped[i] : low;
            high = mapped[i] > high ? mapped[i] : high;
        }
    }
    return (ga_key_range){low, high};
}

GA_FN void NAMED(count_batch)(dim_t *counts, const uint32_t *digits, int length) {
    size_t batch[BATCH];
    GA_UNROLL
    for (int k = 0; k < length; k++) batch[k] = digits[k];
    GA_UNROLL
    for (int k = 0; k < length; k++) counts[batch[k]]++;
}

static void NAMED(count)(const ga_sort_job *job, dim_t *counts, ga_elements from, dim_t begin, dim_t end,
                         ga_digit by) {
    uint32_t digits[BLOCK];
    for (; begin < end; begin += BLOCK) {
        int length = (int)ga_min(end - begin, BLOCK), i = 0;
        NAMED(find_digits)(job, digits, (const KEY *)from.keys + begin, length, by);
        for (; i + BATCH <= length; i += BATCH) NAMED(count_batch)(counts, digits + i, BATCH);
        for (; i < length; i++) NAMED(count_batch)(counts, digits + i, 1);
    }
}

GA_FN void NAMED(move_batch)(dim_t *places, ga_elements to, ga_elements from, dim_t first,
                             const uint32_t *digits, int length) {
    size_t batch[BATCH];
    GA_UNROLL
    for (int k = 0; k < length; k++) batch[k] = digits[k];
    GA_UNROLL
    for (int k = 0; k < length; k++) batch[k] = places[batch[k]]++;
    GA_UNROLL
    for (int k = 0; k < length; k++) ((KEY *)to.keys)[batch[k]] = ((const KEY *)from.keys)[first + k];
    if (!to.positions) return;
    GA_UNROLL
    for (int k = 0; k < length; k++)
        to.positions[batch[k]] = from.positions ? from.positions[first + k] : first + k;
}

static void NAMED(move)(const ga_sort_job *job, dim_t *places, ga_elements to, ga_elements from, dim_t begin,
                        dim_t end, ga_digit by) {
    uint32_t digits[BLOCK];
    for (; begin < end; begin += BLOCK) {
        int length = (int)ga_min(end - begin, BLOCK), i = 0;
        NAMED(find_digits)(job, digits, (const KEY *)from.keys + begin, length, by);
        for (; i + BATCH <= length; i += BATCH)
            NAMED(move_batch)(places, to, from, begin + i, digits + i, BATCH);
        for (; i < length; i++) NAMED(move_batch)(places, to, from, begin + i, digits + i, 1);
    }
}

// Blocks overlap by one key.
static bool NAMED(is_sorted)(const ga_sort_job *job, ga_elements from, dim_t length) {
    KEY mapped[BLOCK];
    int falls = 0;
    for (dim_t begin = 0; begin < length && !falls; begin += BLOCK - 1) {
        int count = (int)ga_min(length - begin, BLOCK);
        NAMED(map_block)(job, mapped, (const KEY *)from.keys + begin, count);
        for (int i = 1; i < count; i++) falls |= mapped[i] < mapped[i - 1];
    }
    return !falls;
}

// Each element counts those that go before it, which needs no branch. A vector of them does so together.
static void NAMED(sort_short)(const ga_sort_job *job, ga_elements to, ga_elements from, int length) {
    enum { LANES = VECTOR_BYTES / sizeof(KEY) };
    _Static_assert(GA_SHORT_RUN % LANES == 0 && GA_SHORT_RUN <= UINT8_MAX, "any key's type holds a rank");
    typedef KEY vector __attribute__((vector_size(VECTOR_BYTES)));
    KEY keys[GA_SHORT_RUN], mapped[GA_SHORT_RUN];
    uint32_t positions[GA_SHORT_RUN];
    vector lanes;
    for (int i = 0; i < LANES; i++) lanes[i] = (KEY)i;
    memcpy(keys, from.keys, length * sizeof *keys);
    for (int i = 0; i < length; i++) mapped[i] = NAMED(order)(keys[i], job->flip, job->infinity);
    for (int i = 0; to.positions && i < length; i++)
        positions[i] = from.positions ? from.positions[i] : (uint32_t)i;
    for (int first = 0; first < length; first += LANES) {
        int count = (int)ga_min(length - first, LANES), other = 0;
        vector own, ranks = {0}; // a comparison that holds gives -1
        memcpy(&own, mapped + first, sizeof own);
        for (; other < first; other++) ranks -= (vector)(mapped[other] <= own);
        for (; other < first + count; other++)
            ranks -=
                (vector)((mapped[other] < own) | ((mapped[other] == own) & ((KEY)(other - first) < lanes)));
        for (; other < length; other++) ranks -= (vector)(mapped[other] < own);
        for (int i = 0; i < count; i++) ((KEY *)to.keys)[ranks[i]] = keys[first + i];
        for (int i = 0; to.positions && i < count; i++) to.positions[ranks[i]] = positions[first + i];
    }
}

static const ga_key_loops NAMED(loops) = {NAMED(measure), NAMED(count), NAMED(move), NAMED(is_sorted),
                                          NAMED(sort_short)};

#undef NAMED
#undef KEY
