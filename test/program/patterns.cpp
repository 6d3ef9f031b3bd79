// A scenario's share of the patterns in solvers.cpp, which here meet threads, locks and failures.
#include <numeric>

#include "program/builder.h"
#include "program/scenario.h"

// Now and then it lies elsewhere, which a schedule that was planned for this place must notice.
Region Actor::box(const Var &x, const Dims &begin, const Dims &dims) {
    Region region;
    for (int d = 0; d < ndims(x->dims()); d++) {
        Key key = spaced_key(x->dims()[d], dims[d], 1);
        if (detail() % 32) std::iota(key.positions.begin(), key.positions.end(), begin[d]);
        region.keys.push_back(key);
    }
    return region;
}

// Updates the interior, unless x has just been computed, and then the edges.
void Actor::set_edges(const Var &x, const Var &other) {
    const Dims dims = x->dims(), origin(0, 0, 0, 0);
    const dim_t width = 1 + chance(20);
    Dims begin = origin, inner = dims;
    for (int d = 0; d < AF_MAX_DIMS; d++)
        if (dims[d] > 2 * width) begin[d] = width, inner[d] -= 2 * width;
    if (other) {
        Var value = combined(mirror.index(x, box(x, origin, inner)), other);
        mirror.assign(x, box(x, begin, inner), value);
    }
    for (int side = 0; side < 2 * AF_MAX_DIMS; side++) {
        const int axis = side / 2;
        if (!begin[axis] || chance(20)) continue;
        const Dims edge = dims.with(axis, width);
        auto layer = [&](dim_t depth) {
            return box(x, origin.with(axis, side % 2 ? dims[axis] - width - depth : depth), edge);
        };
        Var value = chance(70) ? mirror.index(x, layer(width))
                               : mirror.constant(x->type(), edge, int(detail() % modulus));
        mirror.assign(x, layer(0), value);
    }
}

// Takes x apart along an axis, and joins what is made of the parts, which may be shifted.
Var Actor::rejoined(const Var &x) {
    const int axis = some_axis(x);
    dim_t count = 1 + below(9);
    while (x->dims()[axis] % count) count--;
    const Dims dims = x->dims().with(axis, x->dims()[axis] / count);
    std::vector<Var> parts(count);
    for (dim_t k = 0; k < count; k++)
        parts[k] = mirror.index(x, box(x, Dims(0, 0, 0, 0).with(axis, k * dims[axis]), dims));
    const Var common = combined(parts.front(), parts.back());
    const bool shifts = chance(40);
    for (Var &part : parts) {
        part = combined(part, common);
        if (shifts) part = mirror.shift(part, some_axis(part), int(below(3)) - 1);
    }
    return mirror.join(axis, parts);
}

// Makes a few lines in a row, each from the one before it.
void Actor::recur(const Var &x, const Var &other) {
    const int axis = some_axis(x);
    const dim_t length = x->dims()[axis], first = dim_t(detail() % length), end = first + 2 + below(4);
    auto line = [&](dim_t i) {
        return box(x, Dims(0, 0, 0, 0).with(axis, i % length), x->dims().with(axis, 1));
    };
    for (dim_t i = first; i < end; i++) {
        Var value = combined(mirror.index(x, line(i)), other);
        mirror.assign(x, line(i + 1), value);
    }
}

// One step of a solver, in place or into a new array.
void Actor::advance(Var &x, const Var &other) {
    switch (below(5)) {
    case 0: return set_edges(x, other);
    case 1: return set_edges(x = combined(x, other), nullptr);
    case 2: return recur(x, other);
    case 3: x = rejoined(x); return;
    default: x = combined(x, rejoined(x));
    }
}
