#include "program/mirror.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>

#include "program/builder.h"

namespace {

template <class Element> Tensor tabulate(af_dtype type, Dims dims, const Element &element) {
    Tensor tensor(type, dims);
    for (dim_t i = 0; i < tensor.size(); i++) tensor[i] = element(i);
    return tensor;
}

// The result's element at some coordinates is x's at others.
template <class From> Tensor moved(const Tensor &x, Dims dims, const From &from) {
    return tabulate(x.type, dims, [&](dim_t i) { return x.at(from(dims.coordinates(i))); });
}

// Replaces each line along the axis by the first `length` elements of what `change` makes of it.
template <class Change> Tensor by_lines(const Tensor &x, int axis, dim_t length, const Change &change) {
    Tensor result(x.type, x.dims.with(axis, length));
    Dims lines = x.dims.with(axis, 1);
    std::vector<Real> line(x.dims[axis]);
    for (dim_t i = 0; i < lines.count(); i++) {
        Dims at = lines.coordinates(i);
        for (dim_t k = 0; k < x.dims[axis]; k++) line[k] = x.at(at.with(axis, k)).real();
        change(line);
        for (dim_t k = 0; k < length; k++) result.at(at.with(axis, k)) = line[k];
    }
    return result;
}

Tensor product(const Tensor &a, const Tensor &b) {
    dim_t rows = a.dims[0], inner = a.dims[1];
    return tabulate(a.type, {rows, b.dims[1]}, [&](dim_t i) {
        Real sum = 0;
        for (dim_t k = 0; k < inner; k++)
            sum += a[i % rows + k * rows].real() * b[k + i / rows * inner].real();
        return sum;
    });
}

// A region, as the library takes it.
struct Indices {
    std::vector<af_seq> sequences;
    std::vector<af_index_t> general;
    std::string words;

    explicit Indices(const Region &region) {
        for (const Key &key : region.keys) {
            const std::vector<dim_t> &at = key.positions;
            dim_t step = at.size() > 1 ? at[1] - at[0] : 1;
            af_index_t index{{key.array ? key.array->handle : nullptr}, !key.array, false};
            if (!key.array) {
                index.idx.seq = {double(at.front()), double(at.back()), double(step)};
                sequences.push_back(index.idx.seq);
            }
            general.push_back(index);
            words += words.empty() ? "(" : ", ";
            words += key.array ? key.array->name
                               : text(at.front(), "..", at.back(), step == 1 ? "" : text(" by ", step));
        }
        words += ")";
    }

    bool regular() const { return sequences.size() == general.size(); }
    af_err read(af_array *out, af_array in) const {
        return regular() ? af_index(out, in, sequences.size(), sequences.data())
                         : af_index_gen(out, in, dim_t(general.size()), general.data());
    }
    af_err write(af_array *out, af_array lhs, af_array rhs) const {
        return regular() ? af_assign_seq(out, lhs, sequences.size(), sequences.data(), rhs)
                         : af_assign_gen(out, lhs, dim_t(general.size()), general.data(), rhs);
    }
};

template <class T> void decode(Tensor &tensor, const std::vector<unsigned char> &bytes) {
    const T *elements = reinterpret_cast<const T *>(bytes.data());
    for (dim_t i = 0; i < tensor.size(); i++) tensor[i] = Real(elements[i]);
}

} // namespace

Mirrored::~Mirrored() {
    if (handle && !scoped) {
        EXPECT_OK(af_release_array(handle));
    }
}

Dims Region::dims() const {
    Dims dims(1);
    for (size_t d = 0; d < keys.size(); d++) dims[d] = dim_t(keys[d].positions.size());
    return dims;
}

std::vector<dim_t> Region::places(const Dims &whole) const {
    std::vector<dim_t> places = {0};
    dim_t stride = 1;
    for (size_t d = 0; d < keys.size(); stride *= whole[d++]) {
        std::vector<dim_t> more;
        for (dim_t position : keys[d].positions)
            for (dim_t place : places) more.push_back(place + position * stride);
        places = std::move(more);
    }
    return places;
}

Tensor gather(const Tensor &from, const Region &region) {
    std::vector<dim_t> places = region.places(from.dims);
    return tabulate(from.type, region.dims(), [&](dim_t i) { return from[places[i]]; });
}

void scatter(Tensor &into, const Region &region, const Tensor &values) {
    std::vector<dim_t> places = region.places(into.dims);
    for (dim_t i = 0; i < values.size(); i++) into[places[i]] = values[i];
}

void Mirror::log(const std::string &line) {
    trace.push_back(line);
    if (prints) std::cout << "  " + line + "\n" << std::flush;
}

void Mirror::call(const std::string &words, const std::function<af_err()> &function) {
    log(words);
    af_err error = function();
    if (!error) return;
    std::string message = last_error();
    if (message.empty()) message = afx_error_message();
    if (!errors_allowed) throw Fault(text("The last call gave error ", error, ": ", message));
    log(text("  gave error ", error));
    throw Refusal();
}

Var Mirror::make(const std::string &words, Tensor expected,
                 const std::function<af_err(af_array *)> &function) {
    Var x = std::make_shared<Mirrored>();
    x->name = text(prefix, made++);
    x->expected = std::move(expected);
    call(text(x->name, ": ", name_of(x->type()), x->dims(), " = ", words), [&] {
        af_err error = function(&x->handle);
        if (error || !scoped) return error;
        x->scoped = true;
        x->handle = afx_take(error, &x->handle);
        return afx_error();
    });
    return x;
}

// Not download(), for which an error is always a failure.
Tensor Mirror::read(const Var &x) {
    Tensor tensor(x->type(), x->dims());
    Dims dims;
    af_dtype type = f32;
    std::vector<unsigned char> bytes(tensor.size() * size_of(tensor.type));
    call("read " + x->name, [&] {
        af_err error = af_get_dims(&dims.at(0), &dims[1], &dims[2], &dims[3], x->handle);
        if (!error) error = af_get_type(&type, x->handle);
        if (!error && (dims != tensor.dims || type != tensor.type))
            throw Fault(text(x->name, " is ", name_of(type), dims));
        return error ? error : af_get_data_ptr(bytes.data(), x->handle);
    });
    switch (type) {
    case f32: decode<float>(tensor, bytes); break;
    case f64: decode<double>(tensor, bytes); break;
    case s32: decode<int>(tensor, bytes); break;
    case u32: decode<unsigned>(tensor, bytes); break;
    case s64: decode<long long>(tensor, bytes); break;
    case b8: decode<unsigned char>(tensor, bytes); break;
    default: throw Fault(text("A mirror does not read ", name_of(type)));
    }
    return tensor;
}

void Mirror::compare(const std::string &what, const Tensor &actual, const Tensor &expected,
                     Tolerance tolerance) const {
    if (!compares || actual.values == expected.values) return;
    if (auto result = same(actual, expected, tolerance); !result)
        throw Fault(what + " is wrong: " + result.message());
}

Var Mirror::data(const Tensor &tensor) {
    std::vector<unsigned char> bytes = tensor.bytes();
    return make("data", tensor, [&](af_array *out) {
        return af_create_array(out, bytes.data(), AF_MAX_DIMS, tensor.dims.data(), tensor.type);
    });
}

Var Mirror::constant(af_dtype type, Dims dims, int value) {
    return make(text(value), tabulate(type, dims, [=](dim_t) { return value; }),
                [&](af_array *out) { return af_constant(out, value, AF_MAX_DIMS, dims.data(), type); });
}

Var Mirror::range(af_dtype type, Dims dims, int axis) {
    return make(text("range along ", axis),
                tabulate(type, dims, [&](dim_t i) { return Real(dims.coordinates(i)[axis]); }),
                [&](af_array *out) { return af_range(out, AF_MAX_DIMS, dims.data(), axis, type); });
}

Var Mirror::retain(const Var &x) {
    return make("retain " + x->name, x->expected,
                [&](af_array *out) { return af_retain_array(out, x->handle); });
}

Var Mirror::keep(const Var &x) {
    bool was_scoped = std::exchange(scoped, false);
    Var kept = make("afx_keep " + x->name, x->expected, [&](af_array *out) {
        *out = afx_keep(x->handle);
        return afx_error();
    });
    scoped = was_scoped;
    return kept;
}

Var Mirror::cast(const Var &x, af_dtype type) {
    if (x->type() == type) return x;
    Tensor expected = x->expected;
    expected.type = type;
    return make("cast " + x->name, expected, [&](af_array *out) { return af_cast(out, x->handle, type); });
}

Var Mirror::binary(Binary kind, const Var &a, const Var &b) {
    static const struct {
        const char *name;
        decltype(&af_add) function;
        Real (*of)(Real, Real);
    } rules[] = {
        {"+", af_add, [](Real x, Real y) { return x + y; }},
        {"*", af_mul, [](Real x, Real y) { return x * y; }},
        {"min", af_minof, [](Real x, Real y) { return std::min(x, y); }},
        {"max", af_maxof, [](Real x, Real y) { return std::max(x, y); }},
    };
    const auto &rule = rules[int(kind)];
    auto element = [&](dim_t i) { return rule.of(a->expected[i].real(), b->expected[i].real()); };
    return make(text(a->name, ' ', rule.name, ' ', b->name), tabulate(a->type(), a->dims(), element),
                [&](af_array *out) { return rule.function(out, a->handle, b->handle, false); });
}

Var Mirror::modulo(const Var &x, int divisor) {
    Var by = constant(x->type(), 1, divisor);
    auto element = [&](dim_t i) { return int(double(x->expected[i].real())) % divisor; };
    return make(text(x->name, " mod ", by->name), tabulate(x->type(), x->dims(), element),
                [&](af_array *out) { return af_mod(out, x->handle, by->handle, true); });
}

Var Mirror::where_less(const Var &a, const Var &b, const Var &otherwise) {
    auto is_less = [&](dim_t i) { return int(a->expected[i].real() < b->expected[i].real()); };
    Var less = make(a->name + " < " + b->name, tabulate(b8, a->dims(), is_less),
                    [&](af_array *out) { return af_lt(out, a->handle, b->handle, false); });
    return make(
        text(less->name, " ? ", a->name, " : ", otherwise->name),
        tabulate(a->type(), a->dims(), [&](dim_t i) { return (is_less(i) ? a : otherwise)->expected[i]; }),
        [&](af_array *out) { return af_select(out, less->handle, a->handle, otherwise->handle); });
}

Var Mirror::index(const Var &x, const Region &region) {
    Indices indices(region);
    return make(x->name + indices.words, gather(x->expected, region),
                [&](af_array *out) { return indices.read(out, x->handle); });
}

Var Mirror::reshape(const Var &x, Dims dims) {
    Tensor expected = x->expected;
    expected.dims = dims;
    return make("moddims " + x->name, expected,
                [&](af_array *out) { return af_moddims(out, x->handle, AF_MAX_DIMS, dims.data()); });
}

Var Mirror::tile(const Var &x, Dims times) {
    Dims dims = x->dims();
    for (int d = 0; d < AF_MAX_DIMS; d++) dims[d] *= times[d];
    auto from = [&](Dims at) {
        for (int d = 0; d < AF_MAX_DIMS; d++) at[d] %= x->dims()[d];
        return at;
    };
    return make("tile " + x->name, moved(x->expected, dims, from), [&](af_array *out) {
        return af_tile(out, x->handle, times[0], times[1], times[2], times[3]);
    });
}

Var Mirror::shift(const Var &x, int axis, int by) {
    dim_t length = x->dims()[axis];
    Dims steps = Dims(0, 0, 0, 0).with(axis, by);
    auto from = [&](Dims at) { return at.with(axis, ((at[axis] - by) % length + length) % length); };
    return make(
        text("shift ", x->name, " by ", by, " along ", axis), moved(x->expected, x->dims(), from),
        [&](af_array *out) { return af_shift(out, x->handle, steps[0], steps[1], steps[2], steps[3]); });
}

Var Mirror::transpose(const Var &x) {
    auto swapped = [](Dims at) { return Dims(at[1], at[0], at[2], at[3]); };
    return make("transpose " + x->name, moved(x->expected, swapped(x->dims()), swapped),
                [&](af_array *out) { return af_transpose(out, x->handle, false); });
}

Var Mirror::join(int axis, const std::vector<Var> &parts) {
    std::string words = text("join along ", axis, " of");
    std::vector<af_array> handles;
    Dims dims = parts[0]->dims().with(axis, 0);
    for (const Var &part : parts) {
        words += " " + part->name;
        handles.push_back(part->handle);
        dims[axis] += part->dims()[axis];
    }
    auto element = [&](dim_t i) {
        Dims at = dims.coordinates(i);
        size_t k = 0;
        for (; at[axis] >= parts[k]->dims()[axis]; k++) at[axis] -= parts[k]->dims()[axis];
        return parts[k]->expected.at(at);
    };
    return make(words, tabulate(parts[0]->type(), dims, element),
                [&](af_array *out) { return af_join_many(out, axis, handles.size(), handles.data()); });
}

Var Mirror::sum(const Var &x, int axis) {
    auto total = [](std::vector<Real> &line) {
        line[0] = std::accumulate(line.begin(), line.end(), Real(0));
    };
    return make(text("sum ", x->name, " along ", axis), by_lines(x->expected, axis, 1, total),
                [&](af_array *out) { return af_sum(out, x->handle, axis); });
}

Var Mirror::accumulate(const Var &x, int axis) {
    auto totals = [](std::vector<Real> &line) { std::partial_sum(line.begin(), line.end(), line.begin()); };
    return make(text("accum ", x->name, " along ", axis),
                by_lines(x->expected, axis, x->dims()[axis], totals),
                [&](af_array *out) { return af_accum(out, x->handle, axis); });
}

Var Mirror::sort(const Var &x, int axis) {
    auto order = [](std::vector<Real> &line) { std::sort(line.begin(), line.end()); };
    return make(text("sort ", x->name, " along ", axis), by_lines(x->expected, axis, x->dims()[axis], order),
                [&](af_array *out) { return af_sort(out, x->handle, axis, true); });
}

Var Mirror::matmul(const Var &a, const Var &b) {
    return make(
        text("matmul ", a->name, ", ", b->name), product(a->expected, b->expected),
        [&](af_array *out) { return af_matmul(out, a->handle, b->handle, AF_MAT_NONE, AF_MAT_NONE); });
}

// The transforms are not exact, but their error is far below the half that rounding removes.
Var Mirror::transform_twice(const Var &x) {
    dim_t length = x->dims()[0];
    auto from = [&](Dims at) { return at.with(0, (length - at[0]) % length); };
    return make(text("round(abs(fft(fft(", x->name, ") / ", length, ")))"),
                moved(x->expected, x->dims(), from), [&](af_array *out) {
                    Array once, twice, size;
                    af_err error = af_fft(once.out(), x->handle, 1.0 / double(length), 0);
                    if (!error) error = af_fft(twice.out(), once, 1, 0);
                    if (!error) error = af_abs(size.out(), twice);
                    return error ? error : af_round(out, size);
                });
}

Var Mirror::assigned(const Var &x, const Region &region, const Var &value) {
    Indices indices(region);
    Tensor expected = x->expected;
    scatter(expected, region, value->expected);
    return make(text(x->name, " with ", indices.words, " = ", value->name), expected,
                [&](af_array *out) { return indices.write(out, x->handle, value->handle); });
}

void Mirror::assign(const Var &x, const Region &region, const Var &value) {
    Indices indices(region);
    call(text(x->name, indices.words, " = ", value->name),
         [&] { return indices.write(&x->handle, x->handle, value->handle); });
    scatter(x->expected, region, Tensor(value->expected)); // a copy, as the value may be x itself
}

void Mirror::write(const Var &x, const Tensor &tensor) {
    std::vector<unsigned char> bytes = tensor.bytes();
    call("af_write_array " + x->name,
         [&] { return af_write_array(x->handle, bytes.data(), bytes.size(), afHost); });
    x->expected = tensor;
}

void Mirror::gemm(const Var &target, const Var &a, const Var &b, bool adds) {
    std::vector<unsigned char> alpha = column(a->type(), {1}).bytes(),
                               beta = column(a->type(), {Real(adds)}).bytes();
    call(text("af_gemm ", target->name, adds ? " += " : " = ", a->name, " x ", b->name), [&] {
        return af_gemm(&target->handle, AF_MAT_NONE, AF_MAT_NONE, alpha.data(), a->handle, b->handle,
                       beta.data());
    });
    Tensor result = product(a->expected, b->expected);
    for (dim_t i = 0; adds && i < result.size(); i++) result[i] += target->expected[i];
    target->expected = result;
}

void Mirror::interpolate(const Var &target, const Var &samples) {
    Var positions = range(samples->type(), samples->dims(), 0);
    call(text("af_approx1_v2 ", target->name, " = ", samples->name, " at ", positions->name), [&] {
        return af_approx1_v2(&target->handle, samples->handle, positions->handle, AF_INTERP_NEAREST, 0);
    });
    target->expected = samples->expected;
}
