// An array has one value. A floating-point reduction may round in many ways, but whatever is made from it,
// in whichever kernel and order, must agree to the bit with what is read from it.
#include <algorithm>

#include "program/builder.h"
#include "program/scenario.h"

namespace {

// A result made from the reduction, and what it must be for given values of that.
struct Route {
    Var array;
    std::function<Tensor(const Tensor &)> expected;
};

Real largest(const Tensor &tensor) {
    Real most = tensor[0].real();
    for (const Value &value : tensor.values) most = std::max(most, value.real());
    return most;
}

std::vector<Route> routes_from(Mirror &mirror, const Var &s) {
    const af_dtype type = s->type();
    const Dims dims = s->dims();
    auto pair = [&](const char *words, decltype(&af_eq) function, af_dtype result, const Var &other) {
        return mirror.make(text(s->name, words, other->name), Tensor(result, dims),
                           [&](af_array *out) { return function(out, s->handle, other->handle, true); });
    };
    Var flat = mirror.reshape(s, dims.count());
    Var most = mirror.make("max " + flat->name, Tensor(type, 1),
                           [&](af_array *out) { return af_max(out, flat->handle, 0); });
    Var returned = mirror.transpose(mirror.shift(mirror.transpose(mirror.shift(s, 0, 1)), 1, -1));
    auto unchanged = [](const Tensor &values) { return values; };
    return {
        {most, [=](const Tensor &values) { return column(type, {largest(values)}); }},
        {pair(" == ", af_eq, b8, most),
         [=](const Tensor &values) {
             Real top = largest(values);
             return generate(b8, dims, [&](dim_t i) { return int(values[i].real() == top); });
         }},
        {pair(" - ", af_sub, type, returned), [=](const Tensor &) { return Tensor(type, dims); }},
        {mirror.binary(Mirror::Binary::max, s, returned), unchanged},
        {mirror.tile(s, {1, 1, 1, 3}),
         [=](const Tensor &values) {
             return generate(type, dims.with(3, 3), [&](dim_t i) { return values[i % values.size()]; });
         }},
    };
}

} // namespace

void Actor::compare_reduction() {
    const af_dtype type = some_type() == f64 ? f64 : f32;
    const int axis = int(below(2));
    const dim_t length = std::array<dim_t, 8>{2, 3, 9, 16, 32, 33, 257, 5000}.at(below(8));
    const dim_t others = 1 + below(std::min<dim_t>(1000, 20000 / length));
    const Dims dims = Dims(others, others).with(axis, length);
    auto fractions = [&] { return mirror.data(random_tensor(type, dims, detail(), 0.1, 1)); };

    // With a product before it, which a kernel may contract; nested in another; and sliced.
    Var s = fractions();
    if (chance(50)) s = mirror.binary(Mirror::Binary::mul, s, fractions());
    if (chance(25))
        s = mirror.binary(Mirror::Binary::mul, s,
                          mirror.tile(mirror.sum(s, axis), Dims(1).with(axis, length)));
    s = mirror.sum(s, axis);
    if (chance(20) && others % 2 == 0) s = mirror.sum(mirror.reshape(s, {2, others / 2}), 0);
    if (chance(30)) s = mirror.index(s, some_region(s));

    // Each of at most two sums of positive terms is off by less than an epsilon a term.
    const Tensor reference(type, s->dims(), s->expected.values);
    const Tolerance tolerance{Real(2 * length + 4), 0};
    const Region part = some_region(s);
    auto unchanged = [](const Tensor &values) { return values; };
    std::vector<Route> routes = routes_from(mirror, s);
    routes.push_back({mirror.index(s, part), [&](const Tensor &values) { return gather(values, part); }});
    std::shuffle(routes.begin(), routes.end(), form);
    routes.resize(1 + below(dim_t(routes.size())));

    // The values themselves are read at any point: from the reduction, or with its own handle gone.
    Var witness = chance(60) ? s : mirror.binary(Mirror::Binary::min, s, s);
    s = nullptr;
    size_t turn = below(dim_t(routes.size()) + 1);
    routes.insert(routes.begin() + dim_t(turn), {witness, unchanged});
    routes.push_back({witness, unchanged});
    Tensors results;
    for (const Route &route : routes) results.push_back(mirror.read(route.array));

    mirror.compare(witness->name, results[turn], reference, tolerance);
    for (size_t i = 0; i < routes.size(); i++)
        mirror.compare(text(routes[i].array->name, ", by the values of ", witness->name, ","), results[i],
                       routes[i].expected(results[turn]));
}

// Here nothing else reads the sums, but one result has several copies of each, in different pieces or parts
// of its kernel. The mirror moves their numbers in place of their values, which tells the copies.
void Actor::compare_copies() {
    const dim_t length = std::array<dim_t, 6>{3, 4, 9, 33, 257, 1000}.at(below(6));
    const Dims dims(4 + below(5), 4 + below(3));
    const int axis = chance(50) ? 0 : 2;
    Var x = mirror.data(
        random_tensor(f32, axis ? dims.with(2, length) : Dims(length, dims[0], dims[1]), detail(), 0.1, 1));
    x = mirror.reshape(mirror.sum(x, axis), dims);
    x->expected = generate(f32, dims, [](dim_t i) { return Real(i); });
    for (dim_t count = 1 + below(3); count > 0; count--) {
        if (chance(60)) x = mirror.binary(Mirror::Binary::max, x, x);
        const int along = int(below(2));
        const Dims own = x->dims(), origin(0, 0, 0, 0), edge = own.with(along, 1);
        if (chance(40)) {
            x = mirror.join(along, {mirror.shift(x, along, int(below(2))), mirror.shift(x, 1 - along, 1)});
            continue;
        }
        for (dim_t end : {dim_t(0), own[along] - 1})
            mirror.assign(x, box(x, origin.with(along, end), edge),
                          mirror.index(x, box(x, origin.with(along, end ? end - 1 : 1), edge)));
    }
    const Tensor actual = mirror.read(x);
    std::vector<Value> sums(dims.count());
    auto sum_at = [&](dim_t i) -> Value & { return sums[size_t(x->expected[i].real())]; };
    for (dim_t i = 0; i < actual.size(); i++) sum_at(i) = actual[i];
    mirror.compare(x->name + ", by its own copies,", actual, generate(f32, actual.dims, sum_at));
}
