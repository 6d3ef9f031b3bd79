// What the passes of attention share, on every backend.
//
// In a pass, each of one side's tokens, its *own*, goes through those of the *other* side a tile at a time. A
// pair's score is the dot product of their vectors, and gives a weight. The result is the weighted sum of one
// of the others' two vectors.
//
//     pass            own, other   their second vectors   weight                               sums
//     GA_TO_RESULT    q, k         none, v                p, the softmax of the scores         v
//     GA_TO_QUERIES   q, k         cotangent, v           p * (the seconds' product - mean)    k
//     GA_TO_KEYS      k, q         v, cotangent           the same                             q
//     GA_TO_VALUES    k, q         none, cotangent        p                                    cotangent
//
// The first keeps a running maximum and sum for the softmax, and the rest have p from that sum's logarithm.
// One thread makes each element of a result, so no sum depends on the order of threads.
#ifndef GA_ATTENTION_PASS_H
#define GA_ATTENTION_PASS_H

#include "kernels/prelude.h"

typedef enum { GA_TO_RESULT, GA_TO_QUERIES, GA_TO_KEYS, GA_TO_VALUES } ga_attention_pass;
#define ga_owns_keys(pass) ((pass) == GA_TO_KEYS || (pass) == GA_TO_VALUES)
#define ga_sums_seconds(pass) ((pass) == GA_TO_RESULT || (pass) == GA_TO_VALUES)

// Reals have the type that the pass computes in.
typedef enum {
    GA_NO_MASK,
    GA_MASK_OF_TRUTHS,
    GA_MASK_OF_HALVES,
    GA_MASK_OF_BFLOATS,
    GA_MASK_OF_REALS
} ga_mask_kind;

// For tensor_cores.cl: the side of a warp's matrices, the features in a row of 128 bytes, and the tiles that
// are in a group's memory or on their way there.
enum { GA_FRAGMENT = 16, GA_PANEL = 64, GA_STAGES = 3 };
// For tiled.cl: the elements that a thread reads at once, and all that a group's memory holds.
enum { GA_QUAD = 4 };
#define GA_TILED_ELEMENTS(rows, across)                                                                      \
    (((rows) + GA_QUAD * (across)) * GA_QUAD * ((across) + 1) + (rows) * (across))

// In elements. A token's features follow each other.
typedef struct {
    ga_s64 token, head, batch;
} ga_attention_strides;

// A kernel's numbers. Results are packed: features, own tokens, heads, batches, parts.
typedef struct ga_attention_sizes {
    ga_s64 owns, others;
    ga_s64 before, after; // own token i meets the others from i - before to i + after
    ga_s64 features, second_features;
    ga_s64 heads, batches;
    ga_s64 parts, slices; // into which the others are cut, and the result's features
    ga_s64 sharers;       // heads of queries for each of keys
    ga_s64 scale;         // see ga_real_number()
    ga_s64 mask_other;    // its stride along the others; mask.token is that along the own tokens
    ga_attention_strides own, other, own_second, other_second, mask;
} ga_attention_sizes;

// The work of a group, or of a task on the host.
typedef struct {
    int first, last; // its own tokens
    int begin, end;  // the others; `begin` starts a tile
    int slice;
    ga_s64 own, other, own_second, other_second, mask; // where its head starts in each
    ga_s64 statistics, results;                        // the same, in tokens
} ga_attention_share;

GA_FN ga_s64 ga_count_shares(const ga_attention_sizes *n, int rows) {
    return (n->owns + rows - 1) / rows * n->heads * n->batches * n->parts * n->slices;
}

GA_FN int ga_lesser(int a, int b) { return a < b ? a : b; }
GA_FN int ga_greater(int a, int b) { return a > b ? a : b; }

// The others that an own token meets start and end here.
GA_FN int ga_first_met(const ga_attention_sizes *n, int own) { return ga_greater(0, own - (int)n->before); }
GA_FN int ga_end_of_met(const ga_attention_sizes *n, int own) {
    return ga_lesser((int)n->others, own + (int)n->after + 1);
}
GA_FN int ga_meets(const ga_attention_sizes *n, int own, int other) {
    return (int)(other >= ga_first_met(n, own)) & (int)(other < ga_end_of_met(n, own));
}
// Whether the own tokens from `first` to `last` all meet each of a tile.
GA_FN int ga_all_meet(const ga_attention_sizes *n, int first, int last, int begin, int tile) {
    return begin >= ga_first_met(n, last) && begin + tile <= ga_end_of_met(n, first);
}

GA_FN ga_s64 ga_head_at(ga_attention_strides strides, ga_s64 head, ga_s64 batch) {
    return head * strides.head + batch * strides.batch;
}

// Shares are numbered so that, in a causal pass, the longest start first and the last to end are short. That
// goes for a band of heads at a time, so that what those read stays in the cache.
GA_FN ga_attention_share ga_share_of(const ga_attention_sizes *n, int own_keys, ga_s64 number, int rows,
                                     int tile) {
    const ga_s64 widest_band = 32;
    ga_s64 blocks = (n->owns + rows - 1) / rows, problems = n->heads * n->batches * n->parts * n->slices;
    ga_s64 bands = (problems + widest_band - 1) / widest_band, band = (problems + bands - 1) / bands;
    ga_s64 start = number / (band * blocks) * band, within = number - start * blocks;
    ga_s64 width = problems - start < band ? problems - start : band;
    ga_s64 block = own_keys ? within / width : blocks - 1 - within / width, problem = start + within % width;
    ga_s64 result = problem / n->slices, head = result % n->heads, batch = result / n->heads % n->batches;
    ga_s64 own_head = own_keys ? head / n->sharers : head, other_head = own_keys ? head : head / n->sharers;

    ga_attention_share s;
    s.first = (int)block * rows, s.last = ga_lesser(s.first + rows, (int)n->owns) - 1;
    int begin = ga_first_met(n, s.first) / tile, end = ga_end_of_met(n, s.last);
    int each = (ga_greater(0, (end + tile - 1) / tile - begin) + (int)n->parts - 1) / (int)n->parts;
    s.begin = (begin + (int)(result / n->heads / n->batches) * each) * tile;
    s.end = ga_lesser(end, s.begin + each * tile);
    s.slice = (int)(problem % n->slices);
    s.own = ga_head_at(n->own, own_head, batch), s.own_second = ga_head_at(n->own_second, own_head, batch);
    s.other = ga_head_at(n->other, other_head, batch);
    s.other_second = ga_head_at(n->other_second, other_head, batch);
    s.mask = ga_head_at(n->mask, head, batch);
    s.statistics = (batch * n->heads + head) * (own_keys ? n->others : n->owns);
    s.results = result * n->owns;
    return s;
}

#endif
