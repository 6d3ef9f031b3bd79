// A query and the points that it is compared with. The coordinates of each lie `queries` or `count` apart.
typedef struct {
    GA_GLOBAL const T *query;
    GA_GLOBAL const T *train;
    ga_s64 queries, count, length;
    int squared;
} OP(points);

// A *key* is a point's place, with its distance in a form that cannot leave its range.
#define GA_IS_REAL_f32 1
#define GA_IS_REAL_f64 1
#if GA_JOIN(GA_IS_REAL_, GA_TYPE)
#include "ops/vision/kernels/real_keys.h"
#else
#include "ops/vision/kernels/integer_keys.h"
#endif

// Puts a key in place of the first of a heap, which is the farthest.
GA_FN void OP(replace_farthest)(GA_GLOBAL OP(key) * heap, ga_s64 size, OP(key) key) {
    ga_s64 at = 0;
    for (ga_s64 child = 1; child < size; at = child, child = 2 * at + 1) {
        if (child + 1 < size && OP(precedes)(heap[child], heap[child + 1])) child++;
        if (!OP(precedes)(key, heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = key;
}

GA_FN void OP(offer)(GA_GLOBAL OP(key) * heap, ga_s64 size, OP(key) key) {
    if (OP(precedes)(key, heap[0])) OP(replace_farthest)(heap, size, key);
}

// Finds the k neighbours of a query afresh, if those in `least` and `index` may be wrong because a distance
// left its type's range. Those hold a block of queries, from `first` on.
//
// An item takes one query and one share of the points, and keeps the nearest in a heap of its own. The items
// of share 0 run in a later launch than the others, and merge their heaps. `wraps` is for integers.
GA_FN void OP(reorder_nearest)(ga_s64 i, GA_GLOBAL T *least, GA_GLOBAL ga_u32 *index,
                               GA_GLOBAL OP(key) * heaps, GA_GLOBAL const T *query, GA_GLOBAL const T *train,
                               GA_GLOBAL const ga_b8 *wraps, ga_s64 queries, ga_s64 count, ga_s64 length,
                               ga_s64 squared, ga_s64 k, ga_s64 first, ga_s64 block, ga_s64 shares,
                               ga_s64 first_share) {
    ga_s64 column = i % block, share = first_share + i / block;
    OP(points) points = {query + first + column, train, queries, count, length, (int)squared};
    least += column * k, index += column * k;
    if (!OP(is_doubtful)(points, least, index, k, wraps)) return;

    GA_GLOBAL OP(key) *heap = heaps + (column * shares + share) * k;
    for (ga_s64 j = 0; j < k; j++) heap[j] = OP(last_key)();
    for (ga_s64 place = share * count / shares, end = (share + 1) * count / shares; place < end; place++)
        OP(offer)(heap, k, OP(key_of)(points, (ga_u32)place));
    if (share) return;

    for (ga_s64 j = k; j < shares * k; j++) OP(offer)(heap, k, heap[j]);
    for (ga_s64 j = k - 1; j >= 0; j--) {
        least[j] = OP(distance_of)(heap[0]);
        index[j] = heap[0].place;
        OP(replace_farthest)(heap, j, heap[j]);
    }
}
