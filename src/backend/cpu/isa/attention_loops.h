// Template: one task of a pass of attention, for GA_TYPE. Its matrices are rows of `lanes` elements.
#include "backend/cpu/isa/panel_product.h"
#include "kernels/attention/scores.h"

// Gives each own token a lane, and fills the rest with zeros.
static void OP(spread)(T *out, const T *tokens, dim_t stride, int count, dim_t features, int lanes) {
    if (count < lanes) memset(out, 0, features * lanes * sizeof(T));
    for (int lane = 0; lane < count; lane++)
        for (dim_t f = 0; f < features; f++) out[f * lanes + lane] = tokens[lane * stride + f];
}

// It may go on to the end of a group.
static void OP(exponentiate)(T *values, int count) {
    ga_cpu_loops()->ops[GA_TYPE][ga_op_exp](values, values, NULL, NULL, (int)ga_div_up(count, GROUP), 0);
}

// Turns scores into weights, and rescales what the earlier tiles gave.
GA_FN void OP(soften)(T *restrict scores, int count, T *restrict decay, T *restrict tops, T *restrict totals,
                      T *restrict sums, dim_t features, int lanes) {
    EACH_OF(lanes) decay[i] = tops[i];
    for (int j = 0; j < count; j++)
        EACH_OF(lanes) tops[i] = scores[j * lanes + i] > tops[i] ? scores[j * lanes + i] : tops[i];
    for (int j = 0; j < count; j++) EACH_OF(lanes) scores[j * lanes + i] -= tops[i];
    EACH_OF(lanes) decay[i] -= tops[i];
    OP(exponentiate)(scores, count * lanes);
    OP(exponentiate)(decay, lanes);
    EACH_OF(lanes) totals[i] *= decay[i];
    for (int j = 0; j < count; j++) EACH_OF(lanes) totals[i] += scores[j * lanes + i];
    for (dim_t f = 0; f < features; f++) EACH_OF(lanes) sums[f * lanes + i] *= decay[i];
}

// Subtracts from each of a tile's values the statistic of its query.
GA_FN void OP(less_statistic)(T *restrict values, int count, const T *statistics, bool own_keys,
                              const ga_attention_share *s, int begin, int lanes) {
    T own[WIDE * VECTOR_LANES] = {0};
    statistics += s->statistics;
    if (!own_keys) memcpy(own, statistics + s->first, (s->last - s->first + 1) * sizeof(T));
    for (int j = 0; j < count; j++) {
        T other = own_keys ? statistics[begin + j] : 0;
        EACH_OF(lanes) values[j * lanes + i] -= own[i] + other;
    }
}

GA_FN void OP(attend_in)(const ga_attention_job *job, dim_t share, T *room, int lanes) {
    const ga_attention_sizes n = *job->sizes;
    const bool own_keys = ga_owns_keys(job->pass), sums_seconds = ga_sums_seconds(job->pass);
    const ga_attention_share s = ga_share_of(&n, own_keys, share, lanes, GA_HOST_TILE);
    const int owns = s.last - s.first + 1;
    const dim_t features = job->out.dims[0];
    const T scale = OP(from_number)(n.scale);
    T *weights = room, *seconds = weights + GA_HOST_TILE * lanes, *decay = seconds + GA_HOST_TILE * lanes;
    T *own = decay + GA_DECAY_ROWS * lanes, *own_second = own + n.features * lanes;
    T *sums = own_second + n.second_features * lanes, tops[WIDE * VECTOR_LANES], totals[WIDE * VECTOR_LANES];

    OP(spread)
    (own, ga_element(&job->own, s.own + s.first * n.own.token), n.own.token, owns, n.features, lanes);
    if (!sums_seconds) {
        OP(spread)
        (own_second, ga_element(&job->own_second, s.own_second + s.first * n.own_second.token),
         n.own_second.token, owns, n.second_features, lanes);
    }
    memset(sums, 0, features * lanes * sizeof(T));
    memset(decay, 0, GA_DECAY_ROWS * sizeof(T) * lanes);
    EACH_OF(lanes) tops[i] = OP(least_score)(), totals[i] = 0;

    for (int begin = s.begin; begin < s.end; begin += GA_HOST_TILE) {
        int count = ga_lesser(GA_HOST_TILE, s.end - begin);
        OP(factor) other = {ga_element(&job->other, s.other + begin * n.other.token), n.other.token, 1};
        OP(factor)
        other_second = {ga_element(&job->other_second, s.other_second + begin * n.other_second.token),
                        n.other_second.token, 1};
        memset(weights, 0, (sums_seconds ? 1 : 2) * sizeof(T) * GA_HOST_TILE * lanes);
        OP(add_product)(weights, other, own, count, n.features, lanes);
        EACH_OF(count * lanes) weights[i] *= scale;
        if (job->mask_kind || !ga_all_meet(&n, s.first, s.last, begin, count)) {
            const char *mask = ga_element(&job->mask, 0);
            for (int j = 0; j < count; j++)
                for (int i = 0; i < owns; i++)
                    weights[j * lanes + i] = OP(masked_score)(weights[j * lanes + i], &n, s.first + i,
                                                              begin + j, job->mask_kind, mask, s.mask);
        }
        if (job->pass == GA_TO_RESULT) {
            OP(soften)(weights, count, decay, tops, totals, sums, features, lanes);
        } else {
            OP(less_statistic)(weights, count, ga_element(&job->log_sums, 0), own_keys, &s, begin, lanes);
            OP(exponentiate)(weights, count * lanes);
        }
        if (!sums_seconds) {
            OP(add_product)(seconds, other_second, own_second, count, n.second_features, lanes);
            OP(less_statistic)(seconds, count, ga_element(&job->means, 0), own_keys, &s, begin, lanes);
            EACH_OF(count * lanes) weights[i] *= seconds[i];
        }
        OP(factor) summed = sums_seconds ? other_second : other;
        OP(add_product)
        (sums, (OP(factor)){summed.first, 1, summed.row_stride}, weights, features, count, lanes);
    }

    T *out = ga_element(&job->out, (s.results + s.first) * features);
    T *log_sums = ga_element(&job->out_log_sums, s.results + s.first);
    for (int i = 0; i < owns; i++) {
        T factor = log_sums ? OP(normaliser)(totals[i]) : 1;
        if (log_sums) log_sums[i] = tops[i] + OP(log)(totals[i]);
        for (dim_t f = 0; f < features; f++) out[i * features + f] = sums[f * lanes + i] * factor;
    }
}

static void OP(attend)(const ga_attention_job *job, dim_t share, bool many, void *room) {
    if (many)
        OP(attend_in)(job, share, room, WIDE * VECTOR_LANES);
    else
        OP(attend_in)(job, share, room, VECTOR_LANES);
}

static const ga_attention_loops OP(attention) = {{VECTOR_LANES, WIDE *VECTOR_LANES}, OP(attend)};

#undef GA_TYPE
