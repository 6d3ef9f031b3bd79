// The random shapes, regions and expressions of which a scenario's actions are made.
#include <algorithm>
#include <numeric>

#include "program/builder.h"
#include "program/scenario.h"

void Actor::reseed(unsigned seed) {
    form.seed(seed);
    detail.seed(~seed);
}

Dims Actor::some_dims() {
    auto length = [&] { return chance(40) ? longest : 1 + below(longest); };
    if (chance(15)) return length() * (1 + below(8));
    if (chance(15)) return {length(), 1 + below(5), 1 + below(5)};
    return {length(), length()};
}

int Actor::some_axis(const Var &x) { return int(below(ndims(x->dims()))); }

Tensor Actor::some_data(af_dtype type, Dims dims) {
    return random_integers(type, dims, detail(), 0, modulus - 1);
}

Var Actor::source(af_dtype type, Dims dims) {
    if (chance(70)) return mirror.data(some_data(type, dims));
    if (chance(40)) return mirror.constant(type, dims, int(detail() % modulus));
    return bounded(mirror.range(type, dims, int(below(ndims(dims)))));
}

Var Actor::some_held() {
    Var &x = held.at(below(held.size()));
    // Drawn in any case, so that leaving out an earlier action changes no later choice.
    unsigned seed = form();
    if (!x) {
        auto saved = std::pair(form, detail);
        reseed(seed);
        af_dtype type = some_type();
        x = source(type, some_dims());
        mirror.log("hold " + x->name);
        std::tie(form, detail) = saved;
    }
    return x;
}

void Actor::hold(const Var &x) {
    Var &place = held.at(below(held.size()));
    if (std::count(held.begin(), held.end(), x)) return;
    mirror.log("hold " + x->name + (place ? ", not " + place->name : ""));
    place = x;
}

// The step is made shorter if it would not fit.
Key Actor::spaced_key(dim_t whole, dim_t length, dim_t step) {
    dim_t gap = length > 1 ? std::min(std::abs(step), (whole - 1) / (length - 1)) : 1;
    dim_t first = dim_t(detail() % (whole - (length - 1) * gap));
    Key key;
    for (dim_t i = 0; i < length; i++) key.positions.push_back(first + i * gap);
    if (step < 0) std::reverse(key.positions.begin(), key.positions.end());
    return key;
}

Key Actor::some_key(dim_t whole, dim_t length) {
    // The library checks an array's positions on the device.
    if (!chance(10) || !setting.computes)
        return spaced_key(whole, length, chance(65) ? 1 : std::array{2, 2, 3, -1, -1, -2}.at(below(6)));
    Key key;
    key.positions.resize(whole);
    std::iota(key.positions.begin(), key.positions.end(), 0);
    std::shuffle(key.positions.begin(), key.positions.end(), detail);
    key.positions.resize(length);
    key.array = mirror.data(generate(s32, length, [&](dim_t i) { return Real(key.positions[i]); }));
    return key;
}

Region Actor::some_region(const Var &x) {
    Dims whole = chance(12) ? Dims(x->dims().count()) : x->dims();
    Region region;
    for (int d = 0; d < ndims(whole); d++) {
        dim_t n = whole[d], any = 1 + below(n);
        dim_t length = std::array<dim_t, 7>{n, n, 1, n - 1, n - 2, n / 2, any}.at(below(7));
        region.keys.push_back(some_key(n, std::max<dim_t>(length, 1)));
    }
    return region;
}

// It has the other's shape, and may be the same, overlap it or lie apart.
Region Actor::region_like(const Var &x, const Region &other) {
    Region region = other;
    for (size_t d = 0; d < region.keys.size(); d++)
        if (chance(60))
            region.keys[d] =
                some_key(region.keys.size() == 1 ? x->dims().count() : x->dims()[d], other.dims()[d]);
    return region;
}

// Of a matrix.
Region Actor::some_view(const Var &x) {
    dim_t rows = 1 + below(x->dims()[0]), columns = 1 + below(x->dims()[1]);
    return {{spaced_key(x->dims()[0], rows, 1), spaced_key(x->dims()[1], columns, chance(75) ? 1 : 2)}};
}

// In a loop the calls do not depend on the values, so that each round makes the same ones.
Var Actor::bounded(const Var &x) {
    const std::vector<Value> &values = x->expected.values;
    bool large =
        std::any_of(values.begin(), values.end(), [](const Value &v) { return v.real() >= modulus; });
    return large || in_loop ? mirror.modulo(x, modulus) : x;
}

// Some of x's elements, in this type and shape.
Var Actor::fitted(Var x, af_dtype type, Dims dims) {
    if (x->dims() != dims && x->dims().count() == dims.count()) x = mirror.reshape(x, dims);
    if (x->dims() == dims) return mirror.cast(x, type);
    Region part, start;
    Dims times;
    for (int d = 0; d < AF_MAX_DIMS; d++) {
        dim_t length = std::min(dims[d], x->dims()[d]);
        if (d < ndims(x->dims())) part.keys.push_back(some_key(x->dims()[d], length));
        if (d < ndims(dims)) start.keys.push_back(spaced_key(dims[d], dims[d], 1));
        times[d] = (dims[d] + length - 1) / length;
    }
    x = mirror.index(x, part);
    if (x->dims() != dims) x = mirror.tile(x, times);
    if (x->dims() != dims) x = mirror.index(x, start);
    return mirror.cast(x, type);
}

// An element-wise result of x's type and shape.
Var Actor::combined(const Var &x, const Var &other) {
    Var y = chance(25) ? mirror.constant(x->type(), x->dims(), int(1 + detail() % 9))
                       : fitted(other, x->type(), x->dims());
    if (chance(10)) return mirror.where_less(x, y, mirror.shift(y, some_axis(x), 1));
    return bounded(mirror.binary(chance(60) ? Mirror::Binary::add : Mirror::Binary(below(4)), x, y));
}

// A result that can be fused with x.
Var Actor::derived(const Var &x) {
    int axis = some_axis(x);
    switch (below(7)) {
    case 0: return mirror.shift(x, axis, int(detail() % 5) - 2);
    case 1: return mirror.transpose(x);
    case 2: return combined(x, bounded(mirror.sum(x, axis)));
    case 3: return bounded(mirror.sum(x, axis));
    case 4: return mirror.cast(x, some_type());
    case 5: return mirror.index(x, some_region(x));
    default: return combined(x, x);
    }
}

// A result of a join, a scan, a sort, a product or an FFT.
Var Actor::opaque(const Var &x) {
    int axis = some_axis(x);
    Dims dims = x->dims();
    switch (below(setting.computes ? 5 : 3)) {
    case 0: {
        std::vector<Var> parts(2 + below(3));
        for (Var &part : parts)
            part = fitted(chance(50) ? x : combined(x, x), x->type(),
                          dims.with(axis, 1 + below(dims[axis]) / 2));
        if (dims[axis] <= longest && chance(50)) parts[below(dim_t(parts.size()))] = x;
        return mirror.join(axis, parts);
    }
    case 1: return bounded(mirror.accumulate(x, axis));
    case 2: return mirror.sort(x, axis);
    case 3: {
        dim_t inner = std::min(dims[1], longest);
        Var left = fitted(x, f32, {dims[0], inner});
        return bounded(mirror.matmul(left, fitted(x, f32, {inner, 1 + below(std::min<dim_t>(longest, 16))})));
    }
    default: return mirror.transform_twice(mirror.cast(x, f32));
    }
}

// One assignment to x, most often of a value that reads x.
void Actor::update(const Var &x, const Var &other) {
    Region region = some_region(x);
    Var value =
        chance(70) ? mirror.index(x, region_like(x, region)) : fitted(other, x->type(), region.dims());
    if (chance(35)) value = combined(value, mirror.index(x, region_like(x, region)));
    if (chance(25)) value = combined(value, other);
    if (chance(8)) value = fitted(chance(50) ? opaque(value) : derived(value), x->type(), region.dims());
    mirror.assign(x, region, value);
}
