// A long window's element of some rank, in constant time for each place (Suomela, 2014). The line is cut into
// blocks as long as the window, and each is sorted. The window then leaves one block as it enters the next.
#include "ops/signal/kernels/ranks.h"

// The elements of a block that are in the window, as a sorted ring of positions, in which `length` stands for
// the end. `lower` of them come before `cursor`.
typedef struct {
    GA_GLOBAL const T *keys;
    GA_GLOBAL ga_s32 *next, *previous;
    ga_s32 length, cursor, lower;
} OP(ring);

GA_FN OP(ring) OP(full_ring)(GA_GLOBAL const T *keys, GA_GLOBAL const ga_u32 *order, GA_GLOBAL ga_s32 *links,
                             ga_s32 length) {
    OP(ring) r = {keys, links, links + length + 1, length, length, 0};
    ga_s32 last = length;
    for (ga_s32 k = 0; k <= length; k++) {
        ga_s32 at = k < length ? (ga_s32)order[k] : length;
        r.next[last] = at;
        r.previous[at] = last;
        last = at;
    }
    return r;
}

// It keeps its own links, so that elements can be put back in the opposite order.
GA_FN void OP(take_out)(const OP(ring) * r, ga_s32 at) {
    r->next[r->previous[at]] = r->next[at];
    r->previous[r->next[at]] = r->previous[at];
}

// The sort is stable, so positions settle ties.
GA_FN int OP(is_lower)(const OP(ring) * r, ga_s32 at) {
    return r->cursor == r->length || r->keys[at] < r->keys[r->cursor] ||
           (r->keys[at] == r->keys[r->cursor] && at < r->cursor);
}

// One fewer is lower afterwards, unless none was.
GA_FN void OP(leave)(OP(ring) * r, ga_s32 at) {
    int lower = OP(is_lower)(r, at);
    OP(take_out)(r, at);
    if (r->cursor == at) r->cursor = r->next[at];
    if (!lower && r->lower) r->cursor = r->previous[r->cursor];
    r->lower -= r->lower > 0;
}

// As many are lower afterwards.
GA_FN void OP(enter)(OP(ring) * r, ga_s32 at) {
    r->next[r->previous[at]] = r->previous[r->next[at]] = at;
    if (OP(is_lower)(r, at)) r->cursor = r->previous[r->cursor];
}

GA_FN int OP(comes_first)(const OP(ring) * a, const OP(ring) * b) {
    return b->cursor == b->length || (a->cursor != a->length && a->keys[a->cursor] <= b->keys[b->cursor]);
}

GA_FN T OP(greatest_key)(const OP(ring) * r, T least) {
    ga_s32 last = r->previous[r->length];
    return last != r->length && r->keys[last] > least ? r->keys[last] : least;
}

// The windows that start in one block. Each line of `keys` has a block more than `blocks`, and `order` has
// the positions of each block's sorted keys. A window with a NaN gives that.
GA_FN void OP(sliding_rank)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL ga_s32 *links, GA_GLOBAL const T *keys,
                            GA_GLOBAL const ga_u32 *order, ga_s64 rows, ga_s64 blocks, ga_s64 window,
                            ga_s64 offset, ga_s64 negative_flip, ga_s64 rank) {
    ga_s64 line = i / blocks, row = (i - line * blocks) * window, start = (i + line) * window;
    ga_s32 length = (ga_s32)window;
    links += 4 * (window + 1) * i;
    OP(ring) left = OP(full_ring)(keys + start, order + start, links, length);
    OP(ring)
    right = OP(full_ring)(keys + start + window, order + start + window, links + 2 * (window + 1), length);
    left.cursor = (ga_s32)order[start + rank];
    left.lower = (ga_s32)rank;
    for (ga_s32 at = length; at--;) OP(take_out)(&right, at);

    T last_number = OP(last_number)(offset, negative_flip);
    for (ga_s32 at = 0; at < length && row + at < rows; at++) {
        T key = OP(comes_first)(&left, &right) ? left.keys[left.cursor] : right.keys[right.cursor];
        T greatest = OP(greatest_key)(&left, OP(greatest_key)(&right, last_number));
        out[line * rows + row + at] =
            OP(from_key)(greatest > last_number ? greatest : key, offset, negative_flip);
        OP(leave)(&left, at);
        OP(enter)(&right, at);
        if (left.lower + right.lower == rank) continue;
        if (OP(comes_first)(&left, &right))
            left.cursor = left.next[left.cursor], left.lower++;
        else
            right.cursor = right.next[right.cursor], right.lower++;
    }
}
