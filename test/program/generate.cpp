// The outline of a program, and its steps that compute.
#include <algorithm>
#include <numeric>

#include "program/builder.h"

namespace {

// A shape with no elements if the two do not broadcast.
Dims broadcast(const Dims &a, const Dims &b) {
    Dims dims;
    for (int d = 0; d < AF_MAX_DIMS; d++) dims[d] = a[d] == 1 ? b[d] : b[d] == 1 || b[d] == a[d] ? a[d] : 0;
    return dims;
}

struct ReductionCalls {
    const char *name;
    af_err (*along)(af_array *, af_array, int);
    af_err (*all)(af_array *, af_array);
};

// In the order of Reduction.
const std::array<ReductionCalls, 9> reductions = {{
    {"sum", af_sum, af_sum_all_array},
    {"product", af_product, af_product_all_array},
    {"min", af_min, af_min_all_array},
    {"max", af_max, af_max_all_array},
    {"count", af_count, af_count_all_array},
    {"any_true", af_any_true, af_any_true_all_array},
    {"all_true", af_all_true, af_all_true_all_array},
    {"imin", [](af_array *out, af_array in, int axis) { return af_imin(out, out + 1, in, axis); }, nullptr},
    {"imax", [](af_array *out, af_array in, int axis) { return af_imax(out, out + 1, in, axis); }, nullptr},
}};

af_dtype reduced_type(Reduction kind, af_dtype type) {
    if (kind == Reduction::count) return u32;
    if (kind == Reduction::any_true || kind == Reduction::all_true) return b8;
    bool widens = kind == Reduction::sum || (kind == Reduction::product && type != b8);
    if (!widens || size_of(type) >= 4) return type;
    return type == f16 ? f32 : is_signed(type) ? s32 : u32;
}

Step eval_multiple(const std::vector<int> &arrays) {
    auto call = [count = arrays.size()](af_array *, const af_array *in) {
        return af_eval_multiple(int(count), std::vector<af_array>(in, in + count).data());
    };
    return {"eval_multiple", arrays, {}, call, nullptr};
}

// How often a program takes each kind of step, in the order of Builder::build(). Some cases of the planner
// take several steps of one kind in a row.
using Mix = std::array<int, 8>;
const std::array<Mix, 4> mixes = {{
    {28, 25, 11, 12, 7, 5, 6, 6},
    {28, 25, 11, 12, 7, 5, 6, 6},
    {10, 70, 8, 4, 2, 0, 3, 3},
    {20, 15, 30, 30, 2, 0, 0, 3},
}};

} // namespace

Program random_program(unsigned seed, const Types &types) { return Builder(seed, types).build(); }

Builder::Builder(unsigned seed, Types types) : engine(seed), types(std::move(types)) {
    main_type = chance(40) ? f32 : chance(30) ? s32 : pick(this->types);
    // The largest are cut up between the CPU's threads, and between groups in a reduction.
    most_elements = chance(2) ? 300000 : chance(25) ? 20000 : chance(50) ? 4200 : 300;
    held_percent = pick(std::array{0, 0, 20, 100});
}

dim_t Builder::some_length(dim_t most) {
    for (;;) {
        dim_t edge = pick(std::array{4, 8, 16, 32, 64, 256, 256, 1024, 1024, 4096, 4096, 16384, 65536});
        dim_t length = chance(25) ? 1 + below(7) : chance(20) ? 1 + below(most) : edge - 1 + below(3);
        if (length <= most) return length;
    }
}

int Builder::some_axis(int x) {
    for (;;) {
        auto axis = int(below(AF_MAX_DIMS));
        if (dims_of(x)[axis] > 1 || chance(8)) return axis;
    }
}

// Mostly the last result, which makes chains; otherwise an earlier one, which makes shared nodes.
int Builder::recent() { return chance(70) ? live.back() : pick(live); }

// Something that broadcasts with x: an array at hand, a shifted x as in a stencil, or a new one of `type`.
int Builder::partner(int x, af_dtype type) {
    Dims dims = dims_of(x);
    for (int tries = chance(55) ? 4 : 0; tries > 0; tries--) {
        int other = pick(live);
        dim_t count = broadcast(dims, dims_of(other)).count();
        if (count && count <= std::max(most_elements, dims.count()) && (other != x || chance(30)))
            return other;
    }
    if (chance(20)) return chance(50) ? shift(x) : flip(x);
    Dims own = dims;
    if (chance(50))
        for (int d = 0; d < AF_MAX_DIMS; d++) {
            if (dims[d] == 1 && chance(25))
                own[d] = dims[d] = some_length(std::max<dim_t>(most_elements / dims.count(), 1));
            else if (chance(50))
                own[d] = 1;
        }
    return source(type, own);
}

int Builder::declare(af_dtype type, Dims dims) {
    live.push_back(int(program.variables.size()));
    program.variables.push_back({type, dims, chance(held_percent)});
    return live.back();
}

int Builder::add(std::string text, std::vector<int> in, af_dtype type, Dims dims, Operation call,
                 Reference reference) {
    int result = declare(type, dims);
    program.steps.push_back(
        {std::move(text), std::move(in), {result}, std::move(call), std::move(reference)});
    return result;
}

int Builder::add_in_place(std::string text, std::vector<int> in, Operation call, Reference reference) {
    int x = in[0];
    live.erase(std::find(live.begin(), live.end(), x));
    int result =
        add(std::move(text), std::move(in), type_of(x), dims_of(x), std::move(call), std::move(reference));
    program.steps.back().in_place = true;
    return result;
}

int Builder::source(af_dtype type, Dims dims) {
    if (chance(12)) return constant(type, dims, double(below(40)) / (is_floating(type) ? 4 : 1));
    if (chance(12)) return position(type, dims);
    if (chance(18)) return random(type, dims);
    unsigned seed = engine();
    if (chance(8)) return data(random_bits(type, dims, seed));
    return data(chance(30) ? random_integers(type, dims, seed) : random_tensor(type, dims, seed));
}

int Builder::data(const Tensor &tensor) {
    Form form = pick(std::array{Form::packed, Form::packed, Form::offset, Form::strided});
    int result = add(
        text(name_of(form), " data"), {}, tensor.type, tensor.dims,
        [=](af_array *out, const af_array *) { return af_retain_array(out, Array(tensor, form)); },
        [=](const Inputs &, size_t, const Dims &at) { return Ball{tensor.at(at)}; });
    program.steps.back().on_host = true;
    return result;
}

int Builder::constant(af_dtype type, Dims dims, double value) {
    // A b8 constant keeps its byte, but a Tensor holds only 0 and 1.
    if (type == b8) value = int(value) % 2;
    return add(
        text("constant ", value), {}, type, dims,
        [=](af_array *out, const af_array *) { return af_constant(out, value, 4, dims.data(), type); },
        [=](const Inputs &, size_t, const Dims &) { return Ball{value}; });
}

int Builder::position(af_dtype type, Dims dims) {
    if (type == b8 || is_complex(type) || chance(15))
        return add(
            "identity", {}, type, dims,
            [=](af_array *out, const af_array *) { return af_identity(out, 4, dims.data(), type); },
            [](const Inputs &, size_t, const Dims &at) { return Ball{Real(at[0] == at[1])}; });
    if (chance(50))
        return add(
            "iota", {}, type, dims,
            [=](af_array *out, const af_array *) {
                return af_iota(out, 4, dims.data(), 4, Dims(1).data(), type);
            },
            [=](const Inputs &, size_t, const Dims &at) { return Ball{Real(dims.place(at))}; });
    auto axis = int(below(ndims(dims)));
    return add(
        text("range along ", axis), {}, type, dims,
        [=](af_array *out, const af_array *) { return af_range(out, 4, dims.data(), axis, type); },
        [=](const Inputs &, size_t, const Dims &at) { return Ball{Real(at[axis])}; });
}

// random_test.cpp has the reference for these.
int Builder::random(af_dtype type, Dims dims, dim_t earlier_draws) {
    bool philox = chance(70), normal = is_floating(type) && chance(40);
    unsigned seed = engine();
    auto call = [=](af_array *out, const af_array *) {
        af_random_engine own = nullptr;
        EXPECT_OK(af_create_random_engine(&own, philox ? AF_RANDOM_ENGINE_PHILOX : AF_RANDOM_ENGINE_THREEFRY,
                                          seed));
        auto draw = normal ? af_random_normal : af_random_uniform;
        for (dim_t i = 0; i < earlier_draws; i++) EXPECT_OK(draw(Array().out(), 4, dims.data(), type, own));
        af_err error = draw(out, 4, dims.data(), type, own);
        EXPECT_OK(af_release_random_engine(own));
        return error;
    };
    int result = add(text(philox ? "philox " : "threefry ", normal ? "normal" : "uniform"), {}, type, dims,
                     call, nullptr);
    program.steps.back().portable = !normal;
    return result;
}

int Builder::convert(int x, af_dtype type) {
    af_dtype from = type_of(x);
    if (from == type) return x;
    if (is_complex(from) && !is_complex(type)) {
        auto call = [](af_array *out, const af_array *in) { return af_real(out, in[0]); };
        auto part = [](const Inputs &in, size_t, const Dims &at) {
            return Ball{in.at(0, at).value.real(), in.at(0, at).radius};
        };
        return convert(add("real", {x}, from == c32 ? f32 : f64, dims_of(x), call, part), type);
    }
    return add(
        "cast", {x}, type, dims_of(x),
        [=](af_array *out, const af_array *in) { return af_cast(out, in[0], type); },
        [=](const Inputs &in, size_t, const Dims &at) { return cast(from, type, in.at(0, at)); });
}

// Of x and `other`, or of x and whatever the function needs.
int Builder::arithmetic(int x, int other) {
    if (other < 0 && chance(75)) other = partner(x, chance(70) ? type_of(x) : some_type());
    af_dtype type = other < 0 ? type_of(x) : promote(type_of(x), type_of(other));
    const Function *f = nullptr;
    while (!f || !f->accepts(type) || (other >= 0) != (f->binary && f->binary != af_pow))
        f = &functions()[below(chance(50) ? 3 : dim_t(functions().size()))];
    if (f->binary == af_pow)
        other = constant(type, chance(50) ? dims_of(x) : Dims(1), pick(std::array{2., 1., .5, -1., 3.}));

    std::vector<int> operands = {x};
    if (other >= 0) operands.insert(operands.begin() + (f->binary == af_pow || chance(50)), other);
    return apply(*f, operands);
}

int Builder::apply(const Function &function, const std::vector<int> &operands) {
    const Function *f = &function;
    af_dtype first = type_of(operands.front()), last = type_of(operands.back());
    auto call = [f](af_array *out, const af_array *in) {
        return f->unary ? f->unary(out, in[0]) : f->binary(out, in[0], in[1], true);
    };
    auto reference = [=](const Inputs &in, size_t, const Dims &at) {
        return f->apply(first, in.at(0, at), last, f->unary ? Ball{} : in.at(1, at));
    };
    int result = add(f->name, operands, f->result(promote(first, last)),
                     broadcast(dims_of(operands.front()), dims_of(operands.back())), call, reference);
    program.steps.back().portable = f->epsilons == 0;
    return result;
}

int Builder::select(int x) {
    int other = convert(partner(x, type_of(x)), type_of(x));
    int condition = convert(arithmetic(x, other), b8);
    auto reference = [](const Inputs &in, size_t, const Dims &at) {
        Ball truth = in.at(1, at), chosen = in.at(truth.value != Value(0) ? 0 : 2, at);
        return truth.radius > 0 ? Ball{chosen.value, INFINITY} : chosen;
    };
    if (dims_of(condition) == dims_of(x) && chance(30))
        return add_in_place(
            "replace in place", {x, condition, other},
            [](af_array *, const af_array *in) { return af_replace(in[0], in[1], in[2]); }, reference);
    return add(
        "select by the second", {x, condition, other}, type_of(x), dims_of(condition),
        [](af_array *out, const af_array *in) { return af_select(out, in[1], in[0], in[2]); }, reference);
}

int Builder::reduction(int x) {
    auto kind = chance(40) || is_complex(type_of(x)) ? Reduction::sum : Reduction(below(reductions.size()));
    bool all = reductions.at(size_t(kind)).all && chance(20);
    return reduction(x, kind, some_axis(x), all);
}

int Builder::reduction(int x, Reduction kind, int axis, bool all) {
    ReductionCalls calls = reductions.at(size_t(kind));
    Dims dims = dims_of(x), result_dims = all ? Dims(1) : dims.with(axis, 1);
    af_dtype type = reduced_type(kind, type_of(x));
    auto call = [=](af_array *out, const af_array *in) {
        return all ? calls.all(out, in[0]) : calls.along(out, in[0], axis);
    };
    auto reference = [=](const Inputs &in, size_t output, const Dims &at) {
        // Past the last axis even a NaN stays.
        if (!all && axis >= ndims(dims) && (kind < Reduction::count || kind > Reduction::all_true))
            return output ? Ball{} : in.at(0, at);
        std::vector<Ball> line(all ? dims.count() : dims[axis]);
        for (dim_t i = 0; i < dim_t(line.size()); i++)
            line[i] = all ? in.at(0, i) : in.at(0, at.with(axis, i));
        return reduce(kind, type, line).at(output);
    };
    int result = add(all ? text(calls.name, " all") : text(calls.name, " along ", axis), {x}, type,
                     result_dims, call, reference);
    program.steps.back().reorders = true;
    if (calls.all) return result;
    int place = declare(u32, result_dims);
    program.steps.back().out.push_back(place);
    return chance(50) ? result : place;
}

// Of two matrices of one floating type, of which the left may be transposed first.
int Builder::product(int left, int right, bool transposed) {
    af_dtype type = type_of(left);
    dim_t inner = dims_of(right)[0];
    auto call = [=](af_array *out, const af_array *in) {
        return af_matmul(out, in[0], in[1], transposed ? AF_MAT_TRANS : AF_MAT_NONE, AF_MAT_NONE);
    };
    auto reference = [=, &times = function_named("mul")](const Inputs &in, size_t, const Dims &at) {
        std::vector<Ball> terms(inner);
        for (dim_t k = 0; k < inner; k++)
            terms[k] = times.apply(type, in.at(0, transposed ? Dims(k, at[0], 0, 0) : Dims(at[0], k, 0, 0)),
                                   in.at(1, Dims(k, at[1], 0, 0)));
        return reduce(Reduction::sum, type, terms)[0];
    };
    int result = add(transposed ? "matmul, transposing the first," : "matmul", {left, right}, type,
                     {dims_of(left)[transposed], dims_of(right)[1]}, call, reference);
    program.steps.back().reorders = true;
    return result;
}

// A reduction that is broadcast back, as in softmax.
int Builder::normalise(int x) {
    int reduced = reduction(chance(30) ? arithmetic(x, x) : x);
    if (chance(15)) reduced = reduction(reduced);
    if (chance(25)) reduced = arithmetic(reduced, constant(type_of(reduced), 1, 3));
    if (chance(25)) {
        Dims times;
        for (int d = 0; d < AF_MAX_DIMS; d++) times[d] = dims_of(x)[d] / dims_of(reduced)[d];
        reduced = tile(reduced, times);
    }
    return arithmetic(x, reduced);
}

void Builder::evaluate(int x) {
    Step step{"read", {x}, {}, nullptr, nullptr};
    step.reads = chance(30);
    if (!step.reads && chance(20)) {
        step.text = "get_device_ptr, unlock_array";
        step.on_host = true;
        step.call = [](af_array *, const af_array *in) {
            void *pointer = nullptr;
            EXPECT_OK(af_get_device_ptr(&pointer, in[0]));
            return af_unlock_array(in[0]);
        };
    } else if (!step.reads) {
        for (int other : live)
            if (type_of(other) == type_of(x) && dims_of(other) == dims_of(x) && chance(60))
                step.in.push_back(other);
        step = eval_multiple(step.in);
    }
    // What was evaluated is read later.
    for (int variable : step.in) program.variables[variable].held |= variable != x || x == live.back();
    program.steps.push_back(step);
}

// Several results, at times more than one kernel takes, that share x and its reductions.
void Builder::evaluate_together(int x) {
    std::vector<int> results;
    for (dim_t count = chance(10) && most_elements <= 4200 ? 20 : 2 + below(3); count > 0; count--) {
        int y = chance(30) ? normalise(x) : arithmetic(x, chance(50) ? x : shift(x));
        results.push_back(convert(y, type_of(x)));
        program.variables[results.back()].held = true;
    }
    program.steps.push_back(eval_multiple(results));
}

void Builder::evaluate_all(const std::vector<int> &arrays) {
    auto call = [count = arrays.size()](af_array *, const af_array *in) { return afx_eval_all(count, in); };
    program.steps.push_back({"eval_all", arrays, {}, call, nullptr});
}

Program Builder::build() {
    Dims dims(1);
    for (dim_t axes = pick(std::array{1, 2, 2, 2, 3, 3, 4}); axes > 0;) {
        dim_t &length = dims.at(below(chance(60) ? 2 : AF_MAX_DIMS));
        if (length > 1) continue;
        // Each axis to come is left some room.
        length = some_length(std::max<dim_t>(most_elements / dims.count() >> 2 * --axes, 1));
    }
    source(main_type, dims);
    // Long chains reach the limits at which the library cuts a graph.
    bool chain = chance(5) && most_elements <= 4200;
    Mix mix = pick(mixes);
    if (chain && chance(70)) mix = {{30, 2, 0, 4, 4, 2, 0, 0}};
    for (dim_t steps = chain ? 30 + below(120) : 2 + below(9); steps > 0; steps--) {
        int x = chain && chance(95) ? live.back() : recent();
        if (dims_of(x).count() == 1 && chance(50)) x = pick(live);
        size_t kind = 0;
        for (dim_t rest = below(std::accumulate(mix.begin(), mix.end(), 0)); rest >= mix.at(kind); kind++)
            rest -= mix.at(kind);
        switch (kind) {
        case 0: arithmetic(x); break;
        case 1: move(x); break;
        case 2: reduction(x); break;
        case 3: normalise(x); break;
        case 4: convert(x, chance(40) ? main_type : pick(types)); break;
        case 5: select(x); break;
        case 6: chance(85) ? assign(x) : overwrite(x); break;
        default: evaluate(x);
        }
    }
    if (chance(15)) evaluate_together(live.back());
    if (chance(10)) program.max_jit_len = int(1 + below(6));
    program.read_backwards = chance(60);
    return program;
}
