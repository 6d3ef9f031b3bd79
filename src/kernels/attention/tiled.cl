// A pass of attention in plain arithmetic: see pass.h. A group's threads form rows of ACROSS. Each has a quad
// of a tile's scores for EACH of its own tokens, and as many sums for each of CHUNKS runs of features.
#include "kernels/attention/kernel.h"
#include "kernels/quads.h"

// The tokens in a tile, and the features that are in the group's memory at a time.
#define WIDTH (QUAD * ACROSS)
#define DOWN (GA_GROUP_SIZE / ACROSS)
#define ROWS (DOWN * EACH)
// In quads. It is odd, so that neighbouring rows start in different banks.
#define PITCH (ACROSS + 1)
#define X GA_PAIRED_X(GA_THREAD, ACROSS)
#define Y GA_PAIRED_Y(GA_THREAD, ACROSS)

// Unrolled further, these would only compile for longer.
#if GA_GPU
#define STEPS(i) _Pragma("unroll 4") for (int i = 0; i < ACROSS; i++)
#else
#define STEPS(i) GA_FOR (i, ACROSS)
#endif

// Tokens in memory, up to `end`.
typedef struct {
    GA_GLOBAL const stored *first;
    ga_s64 stride;
    int end, features;
} tokens;

GA_FN void put(GA_LOCAL quad *tile, int row, int column, T value) {
    ((GA_LOCAL T *)tile)[row * PITCH * QUAD + column] = value;
}

// What lies outside the tokens is 0.
GA_FN void stage(GA_LOCAL quad *tile, int rows, tokens from, int token, int feature) {
    GA_FOR (r, (rows + DOWN - 1) / DOWN) {
        int row = Y + r * DOWN;
        GA_GLOBAL const stored *line = from.first + (token + row) * from.stride + feature + X;
        if (rows % DOWN == 0 || row < rows)
            GA_FOR (c, QUAD) {
                int inside = token + row < from.end && feature + X + c * ACROSS < from.features;
                put(tile, row, X + c * ACROSS, inside ? WIDEN(line[c * ACROSS]) : 0);
            }
    }
}

// The dot products of the own tokens from `first` with the tile's from `begin`.
GA_FN void multiply(T dots[EACH][QUAD], GA_LOCAL quad *left, GA_LOCAL quad *right, tokens own, int first,
                    tokens other, int begin) {
    GA_FOR (r, EACH)
        GA_FOR (c, QUAD) dots[r][c] = 0;
    for (int feature = 0; feature < own.features; feature += WIDTH) {
        GA_BARRIER();
        stage(left, ROWS, own, first, feature);
        stage(right, WIDTH, other, begin, feature);
        GA_BARRIER();
        if (first + Y < own.end) STEPS(step) {
                quad a[EACH];
                GA_FOR (r, EACH) a[r] = left[(Y + r * DOWN) * PITCH + step];
                GA_FOR (c, QUAD) {
                    quad b = right[(X + c * ACROSS) * PITCH + step];
                    GA_FOR (e, QUAD)
                        GA_FOR (r, EACH) dots[r][c] = fma(a[r].at[e], b.at[e], dots[r][c]);
                }
            }
    }
}

GA_FN void add_weighted(T sums[EACH][QUAD], GA_LOCAL const quad *weights, GA_LOCAL const quad *vectors) {
    STEPS(step) {
        quad a[EACH];
        GA_FOR (r, EACH) a[r] = weights[(Y + r * DOWN) * PITCH + step];
        GA_FOR (e, QUAD) {
            quad b = vectors[(step * QUAD + e) * PITCH + X];
            GA_FOR (r, EACH)
                GA_FOR (c, QUAD) sums[r][c] = fma(a[r].at[e], b.at[c], sums[r][c]);
        }
    }
}

// Gives each thread the sums or the maxima of its row's values. `board` is in use until the next barrier.
GA_FN void fold_rows(T values[EACH], GA_LOCAL T *board, int adds) {
    GA_FOR (r, EACH) board[(Y + r * DOWN) * ACROSS + X] = values[r];
    GA_BARRIER();
    GA_FOR (r, EACH)
        GA_FOR (x, ACROSS) {
            T next = board[(Y + r * DOWN) * ACROSS + x];
            values[r] = !x ? next : adds ? values[r] + next : fmax(values[r], next);
        }
}

GA_KERNEL(PARAMETERS) {
    GA_SHARED quad left[ROWS * PITCH], right[WIDTH * PITCH];
    GA_SHARED T board[ROWS * ACROSS] __attribute__((aligned(16)));
    const ga_attention_sizes n = {SIZES(AS_VALUE)};
    const ga_attention_share s = ga_share_of(&n, OWN_KEYS, GA_GROUP, ROWS, WIDTH);
    const tokens own = {GA_FIRST(own) + s.own, n.own.token, s.last + 1, (int)n.features};
    const tokens other = {GA_FIRST(other) + s.other, n.other.token, s.end, (int)n.features};
    const tokens own_second = {GA_FIRST(own_second) + s.own_second, n.own_second.token, s.last + 1,
                               (int)n.second_features};
    const tokens other_second = {GA_FIRST(other_second) + s.other_second, n.other_second.token, s.end,
                                 (int)n.second_features};
    const tokens summed = SUMS_SECONDS ? other_second : other;
    const int first_feature = s.slice * CHUNKS * WIDTH;
    const T scale = OP(from_number)(n.scale);

    T sums[CHUNKS][EACH][QUAD], tops[EACH], totals[EACH];
    GA_FOR (r, EACH) {
        tops[r] = OP(least_score)(), totals[r] = 0;
        GA_FOR (chunk, CHUNKS)
            GA_FOR (c, QUAD) sums[chunk][r][c] = 0;
    }
    for (int begin = s.begin; begin < s.end; begin += WIDTH) {
        T weights[EACH][QUAD], seconds[EACH][QUAD];
        multiply(weights, left, right, own, s.first, other, begin);
        if (!SUMS_SECONDS) multiply(seconds, left, right, own_second, s.first, other_second, begin);
        GA_FOR (r, EACH)
            GA_FOR (c, QUAD) weights[r][c] *= scale;
        if (MASK || !ga_all_meet(&n, s.first, s.last, begin, WIDTH))
            GA_FOR (r, EACH)
                GA_FOR (c, QUAD)
                    weights[r][c] = OP(masked_score)(weights[r][c], &n, s.first + Y + r * DOWN,
                                                     begin + X + c * ACROSS, MASK, FIRST_OF_MASK, s.mask);

        // Either way there is a barrier, after which the tiles may be overwritten.
        if (PASS == GA_TO_RESULT) {
            T highest[EACH];
            GA_FOR (r, EACH)
                GA_FOR (c, QUAD) highest[r] = fmax(c ? highest[r] : tops[r], weights[r][c]);
            fold_rows(highest, board, 0);
            GA_FOR (r, EACH) {
                T decay = OP(exp)(tops[r] - highest[r]);
                tops[r] = highest[r], totals[r] *= decay;
                GA_FOR (chunk, CHUNKS)
                    GA_FOR (c, QUAD) sums[chunk][r][c] *= decay;
                GA_FOR (c, QUAD) totals[r] += weights[r][c] = OP(exp)(weights[r][c] - tops[r]);
            }
        } else {
            GA_FOR (r, EACH)
                GA_FOR (c, QUAD) {
                    ga_s64 query = query_of(&n, &s, s.first + Y + r * DOWN, begin + X + c * ACROSS);
                    weights[r][c] = OP(exp)(weights[r][c] - GA_FIRST(log_sums)[query]);
                    if (!SUMS_SECONDS) weights[r][c] *= seconds[r][c] - GA_FIRST(means)[query];
                }
            GA_BARRIER();
        }

        GA_FOR (r, EACH)
            GA_FOR (c, QUAD) put(left, Y + r * DOWN, X + c * ACROSS, weights[r][c]);
        GA_FOR (chunk, CHUNKS) {
            if (chunk) GA_BARRIER();
            stage(right, WIDTH, summed, begin, first_feature + chunk * WIDTH);
            GA_BARRIER();
            if (s.first + Y <= s.last) add_weighted(sums[chunk], left, right);
        }
    }

    if (PASS == GA_TO_RESULT) fold_rows(totals, board, 1);
    GA_FOR (r, EACH) {
        int token = s.first + Y + r * DOWN;
        if (token > s.last) continue;
        T factor = PASS == GA_TO_RESULT ? OP(normaliser)(totals[r]) : 1;
        if (PASS == GA_TO_RESULT && !X && !s.slice)
            GA_FIRST(out_log_sums)[s.results + token] = tops[r] + log(totals[r]);
        GA_FOR (chunk, CHUNKS)
            GA_FOR (c, QUAD) {
                int feature = first_feature + chunk * WIDTH + X * QUAD + c;
                if (feature < summed.features) GA_FIRST(out)
                [(s.results + token) * summed.features + feature] = NARROW(sums[chunk][r][c] * factor);
            }
    }
}
