// A pass of attention on tensor cores, for CUDA and f16 or bf16: see pass.h and fragments.h. Each warp keeps
// 16 own tokens and their sums in registers, while the group copies tiles ahead. Takes FEATURES,
// SECOND_FEATURES and TILE.
#include "kernels/attention/kernel.h"

#include "kernels/attention/fragments.h"

#define PANELS(features) (((features) + GA_PANEL - 1) / GA_PANEL)
#define STEPS(features) (((features) + GA_FRAGMENT - 1) / GA_FRAGMENT)
enum {
    ROWS = GA_WARPS * GA_FRAGMENT,
    SUMMED = SUMS_SECONDS ? SECOND_FEATURES : FEATURES,
    SUM_BLOCKS = PANELS(SUMMED) * BLOCK,
    TILE_BLOCKS = TILE / BLOCK,
    SECOND_OFFSET = PANELS(FEATURES) * PANEL_BYTES,
    STAGE_BYTES = SECOND_OFFSET + PANELS(SECOND_FEATURES) * PANEL_BYTES,
    // Two groups share a multiprocessor, so that one's softmax overlaps the other's products, if a thread's
    // matrices take at most so many of its 128 registers.
    MATRIX_REGISTERS = 80,
    RESIDENT = SUMS_SECONDS && (STEPS(FEATURES) + SUM_BLOCKS + TILE_BLOCKS) * 4 <= MATRIX_REGISTERS ? 2 : 1,
};

#define LOG2_E 1.44269504f
// A maximum is left as it is until a weight would pass 2 to this power, as raising it rescales all the sums.
#define SLACK 8.0f

typedef struct {
    const stored *first;
    int stride, end;
    bool whole_pieces; // each token is made of aligned ones
} tokens;

GA_FN tokens tokens_at(const stored *first, ga_s64 stride, int end, int features) {
    return {first, (int)stride, end,
            ((ga_u64)first | (stride | features) * sizeof(stored)) % PIECE_BYTES == 0};
}

// Two features from an even one, or zeros outside the tokens.
GA_FN ga_u32 load_pair(const tokens &from, int features, int token, int feature) {
    if (token >= from.end || feature >= features) return 0;
    const stored *at = from.first + (ga_s64)token * from.stride + feature;
    if (from.whole_pieces) return *(const ga_u32 *)at;
    return at[0] | (feature + 1 < features ? (ga_u32)at[1] << 16 : 0);
}

template <int COUNT> GA_FN void load_own(ga_u32 (*own)[4], const tokens &from, int token) {
    GA_FOR (step, STEPS(COUNT))
        GA_FOR (word, 4) {
            int feature = step * GA_FRAGMENT + word / 2 * BLOCK + COLUMN;
            own[step][word] = load_pair(from, COUNT, token + word % 2 * BLOCK, feature);
        }
}

// A thread copies one piece of every DOWN tokens, in each panel.
enum { DOWN = GA_GROUP_SIZE / BLOCK };
#define COPIED_TOKEN ((int)((ga_u32)GA_THREAD / BLOCK))
#define COPIED_PIECE ((int)((ga_u32)GA_THREAD % BLOCK))

// The others, with where the thread's next piece of them lies.
struct source : tokens {
    const stored *next;
};

GA_FN source source_at(const stored *first, ga_s64 stride, const ga_attention_share &s, int features) {
    return {tokens_at(first, stride, s.end, features),
            first + (s.begin + COPIED_TOKEN) * stride + COPIED_PIECE * BLOCK};
}

// Starts to copy the next tile. What lies outside the tokens is 0.
template <int COUNT> GA_FN void fetch(ga_u32 tile, source &from, int begin) {
    const int row = COPIED_TOKEN, piece = COPIED_PIECE;
    if (TILE < DOWN && row >= TILE) return;
    if (from.whole_pieces) {
        GA_FOR (r, (TILE + DOWN - 1) / DOWN) {
            GA_FOR (panel, PANELS(COUNT)) {
                bool inside = row < from.end - begin - r * DOWN && panel * GA_PANEL + piece * BLOCK < COUNT;
                asm volatile("{ .reg .pred outside; setp.eq.b32 outside, %2, 0;"
                             "  cp.async.cg.shared.global [%0], [%1], 16, outside; }" ::"r"(
                                 piece_at(0, row, piece) + tile + r * DOWN * ROW_BYTES + panel * PANEL_BYTES),
                             "l"(from.next + panel * GA_PANEL), "r"((int)inside)
                             : "memory");
            }
            from.next += (ga_s64)from.stride * (TILE < DOWN ? TILE : DOWN);
        }
        return;
    }
    _Pragma("unroll 1") for (int token = row; token < TILE; token += DOWN)
        _Pragma("unroll 1") for (int p = piece; p < PANELS(COUNT) * BLOCK; p += BLOCK) GA_FOR (word, 4) {
        ga_u32 pair = load_pair(from, COUNT, begin + token, p * BLOCK + 2 * word);
        asm volatile("st.shared.b32 [%0], %1;" ::"r"(piece_at(tile, token, p) + 4 * word), "r"(pair)
                     : "memory");
    }
}

GA_FN void fetch_stage(ga_u32 stage, source &other, source &second, int begin) {
    if (begin < other.end) {
        fetch<FEATURES>(stage, other, begin);
        fetch<SECOND_FEATURES>(stage + SECOND_OFFSET, second, begin);
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
}

GA_FN float power_of_two(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

// Over the four threads that have a row.
GA_FN float fold_row(float x, bool adds) {
    GA_FOR (bit, 2) {
        float other = __shfl_xor_sync(~0u, x, 1 << bit);
        x = adds ? x + other : fmaxf(x, other);
    }
    return x;
}

// Turns a tile's scores into weights. `rate` turns their differences into powers of two.
GA_FN void soften(float (*scores)[4], float (*sums)[4], float tops[2], float totals[2], float rate) {
    float highest[2] = {tops[0], tops[1]};
    GA_FOR (b, TILE_BLOCKS)
        GA_FOR (e, 4) highest[e / 2] = fmaxf(highest[e / 2], scores[b][e]);
    if (__any_sync(~0u, fmaxf(highest[0] - tops[0], highest[1] - tops[1]) * rate > SLACK))
        GA_FOR (half, 2) {
            float top = fold_row(highest[half], false), decay = power_of_two((tops[half] - top) * rate);
            tops[half] = top, totals[half] *= decay;
            GA_FOR (b, SUM_BLOCKS)
                GA_FOR (e, 2) sums[b][2 * half + e] *= decay;
        }
    GA_FOR (b, TILE_BLOCKS)
        GA_FOR (e, 4) totals[e / 2] += scores[b][e] = power_of_two((scores[b][e] - tops[e / 2]) * rate);
}

GA_FN void store_pair(given *token, int feature, float low, float high) {
    if (feature >= SUMMED) return;
    if (SUMMED % 2) {
        token[feature] = NARROW(low);
        if (feature + 1 < SUMMED) token[feature + 1] = NARROW(high);
    } else if (sizeof(given) == sizeof(float)) {
        *(float2 *)(token + feature) = make_float2(low, high);
    } else {
        *(ga_u32 *)(token + feature) = pair_of(low, high);
    }
}

GA_KERNEL_FOR(RESIDENT)(PARAMETERS) {
    __shared__ __align__(TILE_ALIGNMENT) char room[GA_STAGES * STAGE_BYTES];
    const ga_u32 stages = (ga_u32)__cvta_generic_to_shared(room);
    const ga_attention_sizes n = {SIZES(AS_VALUE)};
    const ga_attention_share s = ga_share_of(&n, OWN_KEYS, GA_GROUP, ROWS, TILE);
    source other = source_at(GA_FIRST(other) + s.other, n.other.token, s, FEATURES);
    source other_second =
        source_at(GA_FIRST(other_second) + s.other_second, n.other_second.token, s, SECOND_FEATURES);
    GA_FOR (ahead, GA_STAGES - 1)
        fetch_stage(stages + ahead * STAGE_BYTES, other, other_second, s.begin + ahead * TILE);

    // Through a shuffle, from which the compiler knows that a warp's threads agree.
    const int warp = __shfl_sync(~0u, GA_WARP_NUMBER, 0), token = s.first + warp * GA_FRAGMENT + ROW;
    const int first = s.first + warp / TEAM * TEAM * GA_FRAGMENT;
    const int last = ga_lesser(first + TEAM * GA_FRAGMENT - 1, s.last);
    ga_u32 own[STEPS(FEATURES)][4], own_second[STEPS(SECOND_FEATURES)][4];
    load_own<FEATURES>(own, tokens_at(GA_FIRST(own) + s.own, n.own.token, s.last + 1, FEATURES), token);
    if (!SUMS_SECONDS)
        load_own<SECOND_FEATURES>(
            own_second,
            tokens_at(GA_FIRST(own_second) + s.own_second, n.own_second.token, s.last + 1, SECOND_FEATURES),
            token);

    // Without a mask, scores stay unscaled.
    const float scale = ga_from_number_f32(n.scale), unit = MASK ? 1 : scale;
    float sums[SUM_BLOCKS][4] = {}, totals[2] = {}, tops[2] = {ga_least_score_f32(), ga_least_score_f32()};
    for (int begin = s.begin, turn = 0; begin < s.end;
         begin += TILE, turn = turn == GA_STAGES - 1 ? 0 : turn + 1) {
        const ga_u32 tile = stages + turn * STAGE_BYTES, second_tile = tile + SECOND_OFFSET;
        asm volatile("cp.async.wait_group %0;" ::"n"(GA_STAGES - 2) : "memory");
        publish_tile();
        GA_BARRIER();
        fetch_stage(turn ? tile - STAGE_BYTES : stages + (GA_STAGES - 1) * STAGE_BYTES, other, other_second,
                    begin + (GA_STAGES - 1) * TILE);
        if (first > last || begin >= ga_end_of_met(&n, last) || begin + TILE <= ga_first_met(&n, first))
            continue;

        float weights[TILE_BLOCKS][4], seconds[TILE_BLOCKS][4];
        begin_products();
        GA_FOR (step, STEPS(FEATURES)) add_dots(weights, own[step], tile, step);
        if (!SUMS_SECONDS)
            GA_FOR (step, STEPS(SECOND_FEATURES)) add_dots(seconds, own_second[step], second_tile, step);
        end_products();
        settle(weights);
        if (!SUMS_SECONDS) settle(seconds);

        const bool all_meet = ga_all_meet(&n, first, last, begin, TILE);
        // The usual case needs no test, and only two addresses.
        if (MASK && !OWN_KEYS && all_meet && n.mask_other == 1)
            GA_FOR (half, 2) {
                ga_s64 row = s.mask + ga_lesser(token + half * BLOCK, last) * n.mask.token + begin + COLUMN;
                GA_FOR (b, TILE_BLOCKS)
                    GA_FOR (e, 2)
                        weights[b][2 * half + e] =
                            ga_under_mask_f32(weights[b][2 * half + e] * scale, MASK,
                                              FIRST_OF_MASK + row * MASK_BYTES, b * BLOCK + e);
            }
        else if (MASK || !all_meet)
            GA_FOR (b, TILE_BLOCKS)
                GA_FOR (e, 4)
                    weights[b][e] = ga_masked_score_f32(
                        MASK ? weights[b][e] * scale : weights[b][e], &n, token + e / 2 * BLOCK,
                        begin + b * BLOCK + COLUMN + e % 2, MASK, FIRST_OF_MASK, s.mask);
        if (PASS == GA_TO_RESULT)
            soften(weights, sums, tops, totals, unit * LOG2_E);
        else
            GA_FOR (b, TILE_BLOCKS)
                GA_FOR (e, 4) {
                    ga_s64 query =
                        query_of(&n, &s, token + e / 2 * BLOCK, begin + b * BLOCK + COLUMN + e % 2);
                    weights[b][e] = power_of_two((weights[b][e] * unit - GA_FIRST(log_sums)[query]) * LOG2_E);
                    if (!SUMS_SECONDS) weights[b][e] *= seconds[b][e] - GA_FIRST(means)[query];
                }

        ga_u32 rounded[TILE / GA_FRAGMENT][4];
        GA_FOR (b, TILE_BLOCKS)
            GA_FOR (half, 2) {
                rounded[b / 2][b % 2 * 2 + half] = pair_of(weights[b][2 * half], weights[b][2 * half + 1]);
                asm volatile("" : "+r"(rounded[b / 2][b % 2 * 2 + half]));
            }
        settle(sums);
        begin_products();
        GA_FOR (step, TILE / GA_FRAGMENT)
            add_weighted<SUM_BLOCKS>(sums, rounded[step], SUMS_SECONDS ? second_tile : tile, step);
        end_products();
        settle(sums);
    }

    GA_FOR (half, 2) {
        float total = fold_row(totals[half], true),
              factor = PASS == GA_TO_RESULT ? ga_normaliser_f32(total) : 1;
        ga_s64 result = s.results + token + half * BLOCK;
        if (token + half * BLOCK > s.last) continue;
        if (PASS == GA_TO_RESULT && !COLUMN) GA_FIRST(out_log_sums)[result] = tops[half] * unit + logf(total);
        GA_FOR (b, SUM_BLOCKS)
            store_pair(GA_FIRST(out) + result * SUMMED, b * BLOCK + COLUMN, sums[b][2 * half] * factor,
                       sums[b][2 * half + 1] * factor);
    }
}
