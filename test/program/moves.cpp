// The steps that move elements: views, index maps and assignment.
#include <algorithm>
#include <numeric>

#include "program/builder.h"

namespace {

dim_t modulo(dim_t i, dim_t n) { return (i % n + n) % n; }

bool inside(const Dims &at, const Dims &dims) {
    for (int d = 0; d < AF_MAX_DIMS; d++)
        if (at[d] < 0 || at[d] >= dims[d]) return false;
    return true;
}

// Makes a map of coordinates from one that takes an axis and a coordinate.
template <class Map> std::function<Dims(Dims)> each_axis(Map map) {
    return [map](Dims at) {
        for (int d = 0; d < AF_MAX_DIMS; d++) at[d] = map(d, at[d]);
        return at;
    };
}

} // namespace

std::array<af_seq, AF_MAX_DIMS> Builder::Selection::sequences() const {
    std::array<af_seq, AF_MAX_DIMS> list{};
    for (int d = 0; d < AF_MAX_DIMS; d++)
        list.at(d) = {double(begin[d]), double(begin[d] + (dims[d] - 1) * step[d]), double(step[d])};
    return list;
}

std::string Builder::Selection::text() const { return ::text(dims, " from ", begin, " by ", step); }

Builder::Selection Builder::Selection::along(int axis, dim_t first, dim_t length, dim_t by) const {
    return {begin.with(axis, first), step.with(axis, by), dims.with(axis, length)};
}

// Most often it moves a little, which is what turns places that were the same or apart into ones that
// overlap.
Builder::Selection Builder::drifted(Selection s, const Dims &dims) {
    if (detail() % 100 >= drift_percent) return s;
    for (int d = 0; d < AF_MAX_DIMS; d++) {
        dim_t span = (s.dims[d] - 1) * std::abs(s.step[d]), least = s.step[d] < 0 ? span : 0;
        dim_t begin = detail() % 3 ? s.begin[d] + dim_t(detail() % 3) - 1 : dim_t(detail() % dims[d]);
        s.begin[d] = std::clamp(begin, least, least + dims[d] - span - 1);
    }
    return s;
}

Builder::Selection Builder::some_selection(const Dims &dims) {
    Selection s = all_of(dims);
    for (int d = 0; d < AF_MAX_DIMS; d++) {
        if (dims[d] == 1 || chance(40)) continue;
        s.step[d] = pick(std::array{1, 1, 1, 1, 2, 3, -1, -2});
        dim_t most = (dims[d] - 1) / std::abs(s.step[d]) + 1;
        s.dims[d] = chance(60) ? std::max<dim_t>(most - below(3), 1) : some_length(most);
        dim_t span = (s.dims[d] - 1) * std::abs(s.step[d]);
        s.begin[d] = below(dims[d] - span) + (s.step[d] < 0 ? span : 0);
    }
    return s;
}

int Builder::add_map(std::string text, int x, Dims dims, Operation call,
                     const std::function<Dims(Dims)> &from) {
    auto reference = [from, own = dims_of(x)](const Inputs &in, size_t, const Dims &at) {
        Dims source = from(at);
        return inside(source, own) ? in.at(0, source) : Ball{};
    };
    return add(std::move(text), {x}, type_of(x), dims, std::move(call), reference);
}

int Builder::move(int x) {
    bool may_grow = dims_of(x).count() <= most_elements;
    switch (below(may_grow ? 14 : 10)) {
    case 0:
    case 1: return slice(x, some_selection(dims_of(x)));
    case 2: return flip(x);
    case 3: return shift(x);
    case 4:
    case 5: return reorder(x);
    case 6:
    case 7: return reshape(x);
    case 8: return lookup(x);
    case 9: return share(x);
    case 10: return pad(x);
    case 11: return join(x);
    default: {
        auto axis = int(below(AF_MAX_DIMS));
        dim_t times = some_length(std::max<dim_t>(most_elements / dims_of(x).count(), 2));
        return tile(x, Dims(chance(20) ? 2 : 1).with(axis, times));
    }
    }
}

int Builder::slice(int x, const Selection &wanted) {
    Selection s = drifted(wanted, dims_of(x));
    return add_map(
        "index " + s.text(), x, s.dims,
        [=](af_array *out, const af_array *in) { return af_index(out, in[0], 4, s.sequences().data()); },
        each_axis([=](int d, dim_t i) { return s.begin[d] + i * s.step[d]; }));
}

int Builder::flip(int x) {
    int axis = some_axis(x);
    Dims dims = dims_of(x);
    return add_map(
        text("flip along ", axis), x, dims,
        [=](af_array *out, const af_array *in) { return af_flip(out, in[0], axis); },
        each_axis([=](int d, dim_t i) { return d == axis ? dims[d] - 1 - i : i; }));
}

int Builder::shift(int x) {
    Dims dims = dims_of(x), by(0, 0, 0, 0);
    for (dim_t axes = 1 + below(2); axes > 0; axes--) {
        int axis = some_axis(x);
        by[axis] = chance(50) ? pick(std::array{-1, 1}) : below(4 * dims[axis]) - 2 * dims[axis];
    }
    return add_map(
        text("shift by ", by), x, dims,
        [=](af_array *out, const af_array *in) { return af_shift(out, in[0], by[0], by[1], by[2], by[3]); },
        each_axis([=](int d, dim_t i) { return modulo(i - by[d], dims[d]); }));
}

int Builder::tile(int x, Dims times) {
    Dims own = dims_of(x), dims;
    for (int d = 0; d < AF_MAX_DIMS; d++) dims[d] = own[d] * times[d];
    return add_map(
        text("tile ", times), x, dims,
        [=](af_array *out, const af_array *in) {
            return af_tile(out, in[0], times[0], times[1], times[2], times[3]);
        },
        each_axis([=](int d, dim_t i) { return i % own[d]; }));
}

int Builder::reorder(int x) {
    bool transpose = chance(50);
    Dims order(1, 0, 2, 3);
    for (int d = 1; d < AF_MAX_DIMS && !transpose; d++) std::swap(order[d], order[below(d + 1)]);
    return reorder(x, order, transpose);
}

int Builder::reorder(int x, Dims order, bool transpose) {
    Dims dims;
    for (int d = 0; d < AF_MAX_DIMS; d++) dims[d] = dims_of(x)[order[d]];
    auto call = [=](af_array *out, const af_array *in) {
        return transpose ? af_transpose(out, in[0], false)
                         : af_reorder(out, in[0], order[0], order[1], order[2], order[3]);
    };
    return add_map(text("reorder ", order), x, dims, call, [=](Dims at) {
        Dims from;
        for (int d = 0; d < AF_MAX_DIMS; d++) from[order[d]] = at[d];
        return from;
    });
}

// Deals the prime factors of the count out again, or merges two neighbouring axes.
int Builder::reshape(int x) {
    Dims own = dims_of(x), dims(1);
    if (chance(35)) {
        auto axis = int(below(AF_MAX_DIMS - 1));
        dims = own.with(axis, own[axis] * own[axis + 1]).with(axis + 1, 1);
    } else {
        dim_t axes = 1 + below(AF_MAX_DIMS);
        for (dim_t rest = own.count(), factor = 2; rest > 1; factor++)
            for (; rest % factor == 0; rest /= factor) dims[below(axes)] *= factor;
    }
    return reshape(x, dims);
}

int Builder::reshape(int x, Dims dims) {
    Dims own = dims_of(x);
    return add_map(
        "moddims", x, dims,
        [=](af_array *out, const af_array *in) { return af_moddims(out, in[0], 4, dims.data()); },
        [=](Dims at) { return own.coordinates(dims.place(at)); });
}

int Builder::pad(int x) {
    Dims own = dims_of(x), before(0, 0, 0, 0), after = before, dims;
    for (dim_t axes = 1 + below(2); axes > 0; axes--) {
        int axis = some_axis(x);
        before[axis] = below(std::min<dim_t>(own[axis], 4) + 1);
        after[axis] = below(std::min<dim_t>(own[axis], 4) + 1);
    }
    for (int d = 0; d < AF_MAX_DIMS; d++) dims[d] = before[d] + own[d] + after[d];
    auto border = af_border_type(below(4));
    auto call = [=](af_array *out, const af_array *in) {
        return af_pad(out, in[0], 4, before.data(), 4, after.data(), border);
    };
    return add_map(text("pad ", before, " before, with border ", border), x, dims, call,
                   each_axis([=](int d, dim_t i) {
                       i -= before[d];
                       if (border == AF_PAD_PERIODIC) return modulo(i, own[d]);
                       if (border == AF_PAD_CLAMP_TO_EDGE) return std::clamp<dim_t>(i, 0, own[d] - 1);
                       if (border == AF_PAD_SYM) return i < 0 ? -1 - i : i < own[d] ? i : 2 * own[d] - 1 - i;
                       return i;
                   }));
}

int Builder::lookup(int x) {
    int axis = some_axis(x);
    Dims own = dims_of(x);
    dim_t length = some_length(own[axis] + 1);
    int keys = data(random_integers(s32, length, engine(), 0, Real(own[axis] - 1)));
    if (chance(30)) keys = flip(keys);
    return add(
        text("lookup along ", axis), {x, keys}, type_of(x), own.with(axis, length),
        [=](af_array *out, const af_array *in) { return af_lookup(out, in[0], in[1], axis); },
        [=](const Inputs &in, size_t, const Dims &at) {
            return in.at(0, at.with(axis, dim_t(in.at(1, at[axis]).value.real())));
        });
}

int Builder::join(int x) {
    int axis = some_axis(x);
    Dims own = dims_of(x);
    int other = chance(50) ? flip(x) : source(type_of(x), own.with(axis, some_length(own[axis])));
    return join(axis, {x, other});
}

int Builder::join(int axis, const std::vector<int> &parts) {
    std::vector<dim_t> lengths(parts.size());
    std::transform(parts.begin(), parts.end(), lengths.begin(), [&](int x) { return dims_of(x)[axis]; });
    auto call = [=](af_array *out, const af_array *in) {
        return lengths.size() == 2 ? af_join(out, axis, in[0], in[1])
                                   : af_join_many(out, axis, lengths.size(), in);
    };
    auto reference = [=](const Inputs &in, size_t, Dims at) {
        size_t k = 0;
        for (; at[axis] >= lengths[k]; k++) at[axis] -= lengths[k];
        return in.at(k, at);
    };
    dim_t length = std::accumulate(lengths.begin(), lengths.end(), dim_t(0));
    return add(text("join along ", axis), parts, type_of(parts[0]), dims_of(parts[0]).with(axis, length),
               call, reference);
}

int Builder::share(int x) {
    bool copy = chance(30);
    return add_map(
        copy ? "copy" : "retain", x, dims_of(x),
        [=](af_array *out, const af_array *in) {
            return copy ? af_copy_array(out, in[0]) : af_retain_array(out, in[0]);
        },
        [](Dims at) { return at; });
}

int Builder::assign(int x) {
    Dims dims = dims_of(x);
    Selection to = some_selection(dims);
    int value = x;
    if (chance(40)) {
        value = source(is_complex(type_of(x)) ? type_of(x) : pick(without(types, {c32, c64})), to.dims);
    } else if (to.dims != dims || chance(70)) {
        // Another part of x, which may overlap the target.
        Selection from = to;
        for (int d = 0; d < AF_MAX_DIMS && chance(70); d++) {
            from.step[d] = 1;
            from.begin[d] = below(dims[d] - to.dims[d] + 1);
        }
        value = slice(x, from);
        if (chance(60))
            value = convert(chance(50) ? normalise(value) : arithmetic(value, flip(value)), type_of(x));
    }
    return assign(x, to, value);
}

int Builder::assign(int x, const Selection &wanted, int value) {
    Dims dims = dims_of(x);
    Selection to = drifted(wanted, dims);
    auto call = [=](af_array *out, const af_array *in) {
        return af_assign_seq(out, in[0], ndims(dims), to.sequences().data(), in[1]);
    };
    auto reference = [to, from = type_of(value), type = type_of(x)](const Inputs &in, size_t,
                                                                    const Dims &at) {
        Dims part;
        for (int d = 0; d < AF_MAX_DIMS; d++)
            part[d] = (at[d] - to.begin[d]) % to.step[d] ? -1 : (at[d] - to.begin[d]) / to.step[d];
        return inside(part, to.dims) ? cast(from, type, in.at(1, part)) : in.at(0, at);
    };
    return add_in_place("assign in place " + to.text(), {x, value}, call, reference);
}

// The key holds these positions along the axis, which all differ. The value has x's type.
int Builder::assign_by_key(int x, int axis, int key, const std::vector<dim_t> &positions, int value) {
    Dims dims = dims_of(x);
    std::vector<dim_t> sources(dims[axis], -1);
    for (size_t i = 0; i < positions.size(); i++) sources[positions[i]] = dim_t(i);
    auto call = [=](af_array *out, const af_array *in) {
        std::array<af_index_t, AF_MAX_DIMS> keys{};
        for (af_index_t &each : keys) each.idx.seq = af_span, each.isSeq = true;
        keys.at(axis) = {{in[1]}, false, false};
        return af_assign_gen(out, in[0], ndims(dims), keys.data(), in[2]);
    };
    auto reference = [=](const Inputs &in, size_t, const Dims &at) {
        return sources[at[axis]] < 0 ? in.at(0, at) : in.at(2, at.with(axis, sources[at[axis]]));
    };
    return add_in_place(text("assign in place by a key along ", axis), {x, key, value}, call, reference);
}

// Likewise, but the positions may repeat.
int Builder::scatter(int x, int axis, int key, const std::vector<dim_t> &positions, int value) {
    const af_dtype type = type_of(x);
    auto op = afx_scatter_op(below(AFX_SCATTER_ADD_ANY_ORDER + 1));
    bool extreme = op == AFX_SCATTER_MIN || op == AFX_SCATTER_MAX;
    if (extreme && is_complex(type)) op = AFX_SCATTER_ADD, extreme = false;
    const Reduction kind = op == AFX_SCATTER_MIN   ? Reduction::min
                           : extreme || type == b8 ? Reduction::max
                                                   : Reduction::sum;
    std::vector<std::vector<dim_t>> sources(dims_of(x)[axis]);
    for (size_t i = 0; i < positions.size(); i++) sources[positions[i]].push_back(dim_t(i));
    auto call = [=](af_array *out, const af_array *in) {
        return afx_scatter(out, in[0], in[1], in[2], op, axis);
    };
    auto reference = [=](const Inputs &in, size_t, const Dims &at) {
        std::vector<Ball> terms = {in.at(0, at)};
        for (dim_t source : sources[at[axis]]) terms.push_back(in.at(2, at.with(axis, source)));
        return op == AFX_SCATTER_SET || terms.size() == 1 ? terms.back() : reduce(kind, type, terms)[0];
    };
    key = reshape(key, Dims(1).with(axis, dim_t(positions.size())));
    int result =
        add_in_place(text("scatter in place by op ", op, " along ", axis), {x, key, value}, call, reference);
    program.steps.back().reorders = true;
    return result;
}

int Builder::overwrite(int x) {
    Dims dims = dims_of(x);
    dim_t count = 1 + below(dims.count());
    Tensor start = random_tensor(type_of(x), count, engine());
    auto call = [bytes = start.bytes()](af_array *, const af_array *in) {
        return af_write_array(in[0], bytes.data(), bytes.size(), afHost);
    };
    int result = add_in_place(text("write ", count, " elements"), {x}, call,
                              [=](const Inputs &in, size_t, const Dims &at) {
                                  return dims.place(at) < count ? Ball{start[dims.place(at)]} : in.at(0, at);
                              });
    program.steps.back().on_host = true;
    return result;
}
