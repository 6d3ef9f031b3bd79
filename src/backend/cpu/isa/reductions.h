// Template: the reductions of the compute type GA_TYPE. `op` and `search` are constants once inlined, and
// only a search touches places.
GA_FN OP(found) OP(combine)(ga_op op, bool search, OP(found) a, OP(found) b) {
    if (search) return op == ga_op_min ? OP(find_min)(a, b) : OP(find_max)(a, b);
    T value = op == ga_op_add   ? OP(add)(a.value, b.value)
              : op == ga_op_mul ? OP(mul)(a.value, b.value)
              : op == ga_op_min ? OP(min)(a.value, b.value)
                                : OP(max)(a.value, b.value);
    return OP(find)(value, 0);
}

GA_FN OP(found) OP(get)(bool search, ga_found from, long i) {
    return OP(find)(((const T *)from.values)[i], search ? from.places[i] : 0);
}

GA_FN void OP(put)(bool search, ga_found to, long i, OP(found) found) {
    ((T *)to.values)[i] = found.value;
    if (search) to.places[i] = found.place;
}

GA_FN ga_found OP(skip)(bool search, ga_found from, long count) {
    return (ga_found){(T *)from.values + count, search ? from.places + count : NULL};
}

GA_FN void OP(clear)(ga_op op, bool search, ga_found group, T identity) {
    EACH_LANE OP(put)(search, group, i, OP(find)(identity, op == ga_op_max ? UINT32_MAX : 0));
}

#if FLOATING
#include "backend/cpu/isa/products.h"
#endif

// Only the first `count` lanes change.
GA_FN void OP(merge)(ga_op op, bool search, ga_found kept, ga_found offered, int count) {
#if FLOATING
    if (search && op == ga_op_mul) {
        OP(multiply)(kept, offered, count);
        return;
    }
#endif
    EACH_LANE {
        OP(found)
        old = OP(get)(search, kept, i), both = OP(combine)(op, search, old, OP(get)(search, offered, i));
        int inside = count == GROUP || i < count;
        OP(put)(search, kept, i, OP(find)(inside ? both.value : old.value, inside ? both.place : old.place));
    }
}

// Merges the elements of a row from `first` on into a group, as far as they go. `room` elements may be read
// from the row's start.
GA_FN void OP(merge_from)(ga_op op, bool search, ga_found group, ga_found row, int first, int width,
                          long room) {
    T values[GROUP];
    uint32_t places[GROUP];
    ga_found rest = OP(skip)(search, row, first);
    if (first + GROUP <= width) {
        OP(merge)(op, search, group, rest, GROUP);
        return;
    }
    if (first + GROUP > room) {
        rest.values = padded(values, rest.values, width - first, sizeof(T));
        if (search) rest.places = padded(places, rest.places, width - first, sizeof *places);
    }
    OP(merge)(op, search, group, rest, width % GROUP);
}

// Folds a row into one group. Native kernels count on this order, products in range aside: element i goes
// into lane i modulo GA_FOLDED_LANES, and those lanes' groups are then merged from first to last.
GA_FN void OP(fold_row)(ga_op op, bool search, ga_found out, ga_found row, int width, long room, T identity) {
    T values[GA_FOLDED_LANES];
    uint32_t places[GA_FOLDED_LANES];
    ga_found lanes = {values, places};
    OP(clear)(op, search, lanes, identity);
    int done = 0, used = width > GA_FOLDED_LANES && !(search && op == ga_op_mul) ? GA_FOLDED_LANES : GROUP;
#if FLOATING
    if (search && op == ga_op_mul) done = OP(multiply_plainly)(lanes, row, width);
#endif
    for (int k = GROUP; k < used; k += GROUP) OP(clear)(op, search, OP(skip)(search, lanes, k), identity);
    for (; used > GROUP && !search && done + GA_FOLDED_LANES <= width; done += GA_FOLDED_LANES) {
        GA_UNROLL
        for (int k = 0; k < GA_FOLDED_LANES; k += GROUP)
            OP(merge)(op, search, OP(skip)(search, lanes, k), OP(skip)(search, row, done + k), GROUP);
    }
    ROLLED for (; done < width; done += GROUP)
        OP(merge_from)(op, search, OP(skip)(search, lanes, done & (used - 1)), row, done, width, room);
    ROLLED for (int k = GROUP; k < used; k += GROUP)
        OP(merge)(op, search, lanes, OP(skip)(search, lanes, k), GROUP);
    EACH_LANE OP(put)(search, out, i, OP(get)(search, lanes, i));
}

// Combines the neighbours in two groups.
GA_FN void OP(halve)(ga_op op, bool search, ga_found to, ga_found from) {
    T values[GROUP];
    uint32_t places[GROUP];
    ga_found odd = {values, places};
    EACH_LANE {
        OP(found) first = OP(get)(search, from, 2 * i), second = OP(get)(search, from, 2 * i + 1);
        OP(put)(search, to, i, first);
        OP(put)(search, odd, i, second);
    }
    OP(merge)(op, search, to, odd, GROUP);
}

// The rows' groups lie side by side, so that combining neighbours fills whole vectors.
GA_FN void OP(fold_rows)(ga_op op, bool search, ga_found kept, ga_found offered, int width, int height,
                         T identity) {
    _Alignas(64) T values[2 * (GROUP + 1) * GROUP];
    _Alignas(64) uint32_t places[2 * (GROUP + 1) * GROUP];
    for (long top = 0; top < height; top += GROUP) {
        long groups = ga_min(GROUP, height - top);
        ga_found from = {values, places};
        ROLLED for (long y = top; y < top + groups; y++)
            OP(fold_row)(op, search, OP(skip)(search, from, (y - top) * GROUP),
                         OP(skip)(search, offered, y * width), width, (height - y) * width, identity);
        ROLLED for (int each = GROUP; each > 1; each /= 2) {
            if (groups % 2) OP(clear)(op, search, OP(skip)(search, from, groups++ * GROUP), identity);
            ga_found to = OP(skip)(search, from, groups * GROUP);
            groups /= 2;
            ROLLED for (long first = 0; first < groups * GROUP; first += GROUP)
                OP(halve)(op, search, OP(skip)(search, to, first), OP(skip)(search, from, 2 * first));
            from = to;
        }
        OP(merge)(op, search, OP(skip)(search, kept, top), from, GROUP);
    }
}

static void OP(fold)(ga_op op, ga_found kept, ga_found offered, int width, int height, const void *identity) {
    T start = *(const T *)identity;
    if (FLOATING && kept.places && op == ga_op_mul)
        OP(fold_rows)(ga_op_mul, true, kept, offered, width, height, start);
    else if (kept.places && op == ga_op_min)
        OP(fold_rows)(ga_op_min, true, kept, offered, width, height, start);
    else if (kept.places)
        OP(fold_rows)(ga_op_max, true, kept, offered, width, height, start);
    else if (op == ga_op_add)
        OP(fold_rows)(ga_op_add, false, kept, offered, width, height, start);
    else if (op == ga_op_mul)
        OP(fold_rows)(ga_op_mul, false, kept, offered, width, height, start);
    else if (op == ga_op_min)
        OP(fold_rows)(ga_op_min, false, kept, offered, width, height, start);
    else
        OP(fold_rows)(ga_op_max, false, kept, offered, width, height, start);
}

static void OP(search)(ga_op op, ga_found kept, ga_found offered, int groups, bool uniform) {
    for (; groups > 0; groups--) {
        if (FLOATING && op == ga_op_mul)
            OP(merge)(ga_op_mul, true, kept, offered, GROUP);
        else if (op == ga_op_min)
            OP(merge)(ga_op_min, true, kept, offered, GROUP);
        else
            OP(merge)(ga_op_max, true, kept, offered, GROUP);
        kept = OP(skip)(true, kept, GROUP);
        offered = (ga_found){(T *)offered.values + GROUP, offered.places + (uniform ? 0 : GROUP)};
    }
}

static const ga_reduction_loops OP(reductions) = {OP(search), OP(fold)};

#undef GA_TYPE
