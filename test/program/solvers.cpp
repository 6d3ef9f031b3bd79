// Programs in the patterns that the planner fuses across updates, joins, scatters and rounds. Single random
// steps would hardly ever form those.
#include <algorithm>
#include <numeric>

#include "program/builder.h"

Program random_solver(unsigned seed, unsigned variant, const Types &types) {
    return Builder(seed, types).build_solver(variant);
}

// Arithmetic. It keeps its first operand's type, and mostly adds or subtracts, which hides no wrong element.

// Mostly the same in every round.
int Builder::coefficient(af_dtype type) {
    dim_t fixed = below(7), value = 1 + (chance(8) || drifts() ? dim_t(detail() % 7) : fixed);
    return constant(type, 1, double(value) / (is_floating(type) ? 4 : 1));
}

int Builder::mix(int x, int other) {
    af_dtype type = type_of(x);
    if (chance(10)) return convert(arithmetic(x, other), type);
    const char *name = promote(type, type_of(other)) == b8 ? "eq" : chance(50) ? "add" : "sub";
    return convert(apply(function_named(name), {x, other}), type);
}

int Builder::work_on(int x) {
    af_dtype type = type_of(x);
    if (is_floating(type) && !is_complex(type) && chance(8)) return apply(function_named("tanh"), {x});
    if (type == b8 || is_complex(type) || chance(40)) return mix(x, coefficient(type));
    return apply(function_named("mul"), {x, coefficient(type)});
}

// A reduction with one result.
Reduction Builder::some_fold(int x) {
    return chance(60) || is_complex(type_of(x)) ? Reduction::sum : Reduction(below(dim_t(Reduction::imin)));
}

// Mixes in one of its own reductions.
int Builder::spread_back(int x) {
    Reduction kind = chance(60) || is_complex(type_of(x)) ? Reduction::sum : Reduction::max;
    int axis = some_axis(x), reduced = reduction(chance(30) ? work_on(x) : x, kind, axis, chance(15));
    return mix(x, chance(30) ? work_on(reduced) : reduced);
}

// Stencils.

// Axes that are too short stay whole.
Builder::Selection Builder::interior_of(const Dims &dims, dim_t width) {
    Selection s = all_of(dims);
    for (int d = 0; d < AF_MAX_DIMS; d++)
        if (dims[d] > 2 * width && chance(90)) s = s.along(d, width, dims[d] - 2 * width);
    return s;
}

int Builder::stencil(int x, const Selection &centre, dim_t reach) {
    int sum = slice(x, centre);
    for (int d = 0; d < AF_MAX_DIMS; d++)
        for (dim_t by : {-reach, reach}) {
            dim_t first = centre.begin[d] + by, last = first + (centre.dims[d] - 1) * centre.step[d];
            if (first >= 0 && last < dims_of(x)[d] && chance(70))
                sum = mix(sum, slice(x, centre.along(d, first, centre.dims[d], centre.step[d])));
        }
    return chance(50) ? work_on(sum) : sum;
}

int Builder::periodic_stencil(int x) {
    int sum = x;
    for (dim_t count = 1 + below(3); count > 0; count--) sum = mix(sum, shift(x));
    return sum;
}

// Each edge is a constant, or is made from its neighbour, the opposite side or itself.
int Builder::with_edges(int x, dim_t width) {
    const Dims dims = dims_of(x);
    const dim_t usual = below(4), first_axis = below(AF_MAX_DIMS);
    for (int side = 0; side < 2 * AF_MAX_DIMS; side++) {
        auto axis = int((first_axis + side / 2) % AF_MAX_DIMS);
        if (dims[axis] < 2 * width || chance(15)) continue;
        const Selection face = chance(80) ? all_of(dims) : interior_of(dims, width);
        auto layer = [&](dim_t depth) {
            return face.along(axis, side % 2 ? dims[axis] - width - depth : depth, width);
        };
        const dim_t kind = chance(70) ? usual : below(4);
        int value = kind == 3 ? constant(type_of(x), layer(0).dims, double(below(9)))
                              : slice(x, layer(std::array{width, dims[axis] - 2 * width, dim_t(0)}.at(kind)));
        if (kind == 2 || chance(15)) value = chance(85) ? work_on(value) : spread_back(value);
        x = assign(x, layer(0), value);
    }
    return x;
}

void Builder::bounded_step(Fields &fields) {
    int &x = fields[0], from = chance(60) ? x : fields.back();
    dim_t width = 1 + chance(25);
    if (chance(35)) {
        x = mix(x, chance(50) ? periodic_stencil(from) : chance(80) ? work_on(from) : spread_back(from));
    } else {
        Selection inner = interior_of(dims_of(x), width);
        int value = convert(stencil(from, inner, 1 + below(width)), type_of(x));
        x = assign(x, inner, chance(8) ? spread_back(value) : value);
    }
    x = with_edges(x, width);
}

// The old array is read afterwards too.
void Builder::large_update(Fields &fields) {
    int &x = fields[0];
    Selection most = chance(50) ? interior_of(dims_of(x), 1 + below(3)) : some_selection(dims_of(x));
    int base = chance(70) ? share(x) : constant(type_of(x), dims_of(x), 1);
    int value = convert(work_on(slice(fields.back(), most)), type_of(x));
    int updated = assign(base, most, value);
    if (fields.size() > 1) fields.back() = mix(fields.back(), x);
    x = fields.size() > 1 ? updated : mix(updated, x);
}

// Two fields are updated in turn, each from the other's neighbours.
void Builder::coupled_updates(Fields &fields) {
    Selection inner = interior_of(dims_of(fields[0]), 1);
    const bool local = chance(50);
    for (size_t i = 0; i < fields.size() + 1; i++) {
        int &x = fields[i % fields.size()], other = fields[(i + 1) % fields.size()];
        if (chance(20)) inner = interior_of(dims_of(x), 1);
        int change = local ? work_on(slice(other, inner)) : stencil(other, inner, 1);
        x = assign(x, inner, chance(80) ? mix(slice(x, inner), change) : convert(change, type_of(x)));
    }
}

// One value goes into an update of each field, and into nothing else.
void Builder::shared_flux(Fields &fields) {
    const Selection inner = interior_of(dims_of(fields[0]), below(2));
    int flux = mix(slice(fields[0], inner), work_on(slice(fields.back(), inner)));
    for (size_t i = 0; i < std::max<size_t>(fields.size(), 2); i++) {
        int &x = fields[i % fields.size()];
        x = assign(x, inner, chance(80) ? mix(slice(x, inner), flux) : convert(flux, type_of(x)));
    }
}

void Builder::red_black(Fields &fields) {
    int &x = fields[0];
    const Dims dims = dims_of(x);
    for (int parities : {0, 3, 1, 2}) {
        Selection points = all_of(dims);
        for (int d = 0; d < 2; d++) {
            dim_t first = 1 + (parities >> d & 1);
            if (dims[d] > 3) points = points.along(d, first, (dims[d] - first) / 2, 2);
        }
        int value = stencil(x, points, 1);
        x = assign(x, points, chance(50) ? mix(value, slice(fields.back(), points)) : value);
    }
}

void Builder::stencil_of_stencil(Fields &fields) {
    int &x = fields[0], y = fields.back();
    bool periodic = chance(35);
    for (dim_t depth = 2 + chance(25); depth > 0; depth--)
        y = periodic ? periodic_stencil(y) : stencil(y, interior_of(dims_of(y), 1), 1);
    Selection centre = all_of(dims_of(y));
    for (int d = 0; d < AF_MAX_DIMS; d++) centre.begin[d] = (dims_of(x)[d] - dims_of(y)[d]) / 2;
    x = periodic ? mix(x, y) : assign(x, centre, mix(slice(x, centre), y));
}

// Joins.

// An axis, and a number of parts that divides its length.
std::pair<int, dim_t> Builder::some_seam(int x) {
    constexpr dim_t most_parts = 18; // a few more than one kernel stores
    int axis = some_axis(x);
    std::vector<dim_t> divisors;
    for (dim_t parts = 2; parts <= most_parts; parts++)
        if (dims_of(x)[axis] % parts == 0) divisors.push_back(parts);
    return {axis, divisors.empty() ? 1 : chance(50) ? divisors[0] : pick(divisors)};
}

std::vector<int> Builder::parts_of(int x, int axis, dim_t count) {
    std::vector<int> parts(count);
    dim_t length = dims_of(x)[axis] / count;
    for (dim_t k = 0; k < count; k++) parts[k] = slice(x, all_of(dims_of(x)).along(axis, k * length, length));
    return parts;
}

// As Runge and Kutta's, on a state whose components lie along one axis.
void Builder::stages(Fields &fields) {
    int &x = fields[0], trial = x, sum = x;
    auto [axis, count] = some_seam(x);
    for (dim_t left = 1 + below(count > 4 ? 2 : 4); left > 0; left--) {
        const std::vector<int> parts = parts_of(trial, axis, count);
        std::vector<int> rates = parts;
        for (int &rate : rates)
            if (chance(90)) rate = chance(95) ? mix(rate, pick(parts)) : spread_back(rate);
        int slope = join(axis, rates);
        if (chance(10)) slope = chance(40) ? shift(slope) : chance(50) ? flip(slope) : spread_back(slope);
        sum = mix(sum, slope);
        if (left > 1) trial = mix(x, work_on(slope));
    }
    x = sum;
}

// As a lattice Boltzmann step: parts relax towards what they have in common, and each then moves its own way.
void Builder::streaming(Fields &fields) {
    auto [axis, count] = some_seam(fields[0]);
    const bool joined = fields.size() == 1 || chance(50);
    std::vector<int> parts = joined ? parts_of(fields[0], axis, count) : fields;
    int common = joined && count == dims_of(fields[0])[axis] && chance(30)
                     ? reduction(fields[0], some_fold(fields[0]), axis)
                     : std::accumulate(parts.begin() + 1, parts.end(), parts[0],
                                       [&](int a, int b) { return mix(a, b); });
    common = work_on(common);
    for (int &part : parts) {
        part = mix(part, common);
        if (chance(85)) part = shift(part);
    }
    if (joined)
        fields[0] = join(axis, parts);
    else
        fields = parts;
}

// Updates of a few elements.

// Each line, or element, of the fields is made from the one before it. The next round goes on from there.
void Builder::recurrence(Fields &fields) {
    const Dims dims = dims_of(fields[0]);
    const int axis = some_axis(fields[0]);
    const dim_t length = 2 + below(chance(10) ? 20 : 4), direction = chance(70) ? 1 : -1;
    const Selection rest = chance(20) ? all_of(Dims(1)) : chance(75) ? all_of(dims) : some_selection(dims);
    const bool again = chance(15); // one line is written over and over
    const std::mt19937 body = engine;
    for (dim_t i = round * length; i < (round + 1) * length; i++) {
        engine = body;
        auto line = [&](dim_t back) {
            dim_t position = direction * ((again ? 1 : i + 1) - back) % dims[axis];
            return rest.along(axis, position < 0 ? position + dims[axis] : position, 1);
        };
        for (int &x : fields) {
            int previous = slice(x, line(1)), other = pick(fields);
            int value = mix(previous, slice(other, line(below(3))));
            x = assign(x, line(0), chance(95) ? value : spread_back(value));
        }
    }
}

// The key may be computed, and may read the array that is updated.
void Builder::keyed_update(Fields &fields) {
    int &x = fields[0];
    const Dims dims = dims_of(x);
    const int axis = std::min(some_axis(x), ndims(dims) - 1);
    std::vector<dim_t> positions(dims[axis]);
    std::iota(positions.begin(), positions.end(), 0);
    std::shuffle(positions.begin(), positions.end(), detail);
    positions.resize(chance(30) ? dims[axis] : 1 + below(dims[axis]));
    const auto count = dim_t(positions.size());
    const bool repeats = chance(50);
    if (repeats)
        for (dim_t &position : positions) position = position / 3 * 3;
    int key = data(
        generate(pick(std::array{s32, s32, u32, s64}), count, [&](dim_t i) { return Real(positions[i]); }));
    if (chance(25)) {
        int own = convert(reshape(slice(x, all_of(Dims(1)).along(axis, 0, count)), count), s32);
        key = apply(function_named("add"), {key, apply(function_named("sub"), {own, own})});
    }
    int value = slice(pick(fields), all_of(dims).along(axis, 0, count));
    if (chance(70)) value = chance(70) ? work_on(value) : chance(50) ? spread_back(value) : shift(value);
    if (chance(15)) {
        auto [seam, parts] = some_seam(value);
        std::vector<int> pieces = parts_of(value, seam, parts);
        for (int &piece : pieces) piece = work_on(piece);
        value = join(seam, pieces);
    }
    x = (this->*(repeats ? &Builder::scatter : &Builder::assign_by_key))(x, axis, key, positions,
                                                                         convert(value, type_of(x)));
}

// Reductions.

// The fields' first elements are points, with coordinates along one axis. Each gets a sum over all the
// others.
void Builder::all_pairs(Fields &fields) {
    int &x = fields[0];
    const Dims dims = dims_of(x);
    const int across = int(below(2)), along = 1 - across;
    const Selection corner = all_of(Dims(1)
                                        .with(across, std::min(dims[across], 2 + below(4)))
                                        .with(along, std::min(dims[along], 2 + below(80))));
    const Dims turn = Dims(0, 1, 2, 3).with(along, 2).with(2, along);
    int points = slice(x, corner), difference = mix(points, reorder(points, turn));
    int squares = is_floating(type_of(x)) ? apply(function_named("mul"), {difference, difference})
                                          : work_on(difference);
    int weight = work_on(reduction(squares, some_fold(x), across));
    int force = convert(reduction(mix(difference, weight), Reduction::sum, 2), type_of(x));
    x = dims_of(force) == dims ? mix(x, force) : assign(x, corner, force);
}

void Builder::normalisation(Fields &fields) {
    int &x = fields[0];
    const Dims dims = dims_of(x);
    const bool flat = chance(50);
    int y = flat ? reshape(x, dims.count()) : x;
    for (dim_t count = 1 + below(3); count > 0; count--) y = spread_back(y);
    x = flat ? reshape(y, dims) : y;
}

// A small matrix is applied to a corner of a field, as in a recurrent network.
void Builder::small_product(Fields &fields) {
    int &x = fields[0];
    const Dims dims = dims_of(x);
    const af_dtype type = is_floating(type_of(x)) && type_of(x) != f16 ? type_of(x) : f32;
    const Selection corner = all_of({std::min(dims[0], pick(std::array<dim_t, 4>{2, 3, 16, 70})),
                                     std::min(dims[1], pick(std::array<dim_t, 3>{1, 4, 70}))});
    const bool on_the_left = chance(70), transposed = on_the_left && chance(30);
    const dim_t order = corner.dims[!on_the_left];
    int matrix = source(type, {order, order}), y = convert(corner.dims == dims ? x : slice(x, corner), type);
    if (chance(50)) y = work_on(y);
    y = on_the_left ? product(matrix, y, transposed) : product(y, matrix, false);
    y = convert(chance(70) ? work_on(y) : y, type_of(x));
    x = corner.dims == dims ? y : assign(x, corner, y);
}

// Rounds.

void Builder::elementwise_step(Fields &fields) {
    const Fields old = fields;
    const bool in_turn = chance(50);
    if (chance(15)) parameters[0] = work_on(parameters[0]);
    for (int &x : fields) {
        if (fields.size() > 1 && chance(10)) continue;
        x = mix(x, pick(in_turn ? fields : old));
        if (chance(50)) x = work_on(x);
        if (chance(30)) x = mix(x, pick(parameters));
        if (chance(20)) x = mix(x, random(type_of(x), chance(80) ? dims_of(x) : Dims(1), round + drifts()));
    }
    if (chance(20)) std::rotate(fields.begin(), fields.end() - 1, fields.end());
}

void Builder::some_step(Fields &fields) {
    using Pattern = void (Builder::*)(Fields &);
    static const std::vector<Pattern> patterns = {
        &Builder::bounded_step,     &Builder::bounded_step,  &Builder::large_update,
        &Builder::coupled_updates,  &Builder::red_black,     &Builder::stencil_of_stencil,
        &Builder::stages,           &Builder::stages,        &Builder::streaming,
        &Builder::recurrence,       &Builder::keyed_update,  &Builder::keyed_update,
        &Builder::all_pairs,        &Builder::normalisation, &Builder::small_product,
        &Builder::elementwise_step, &Builder::shared_flux};
    for (dim_t count = 1 + chance(30); count > 0; count--) {
        (this->*pick(patterns))(fields);
        std::rotate(fields.begin(), fields.end() - chance(50), fields.end());
    }
}

// Every round makes the same calls. One may also read or hold a field, or keep it for the end.
void Builder::run_rounds(Fields &fields) {
    const dim_t elements = dims_of(fields[0]).count();
    const bool elementwise = chance(elements <= 3000 ? 25 : 50), sums = elementwise && chance(30);
    const dim_t rounds = 1 + below(!elementwise                    ? (elements <= 300 ? 4 : 2)
                                   : elements <= 300 && chance(20) ? 120
                                                                   : 20);
    const dim_t period = chance(70) ? rounds : 1 + below(rounds), watched = below(3 * rounds),
                watch = below(3);
    int total = sums ? source(some_type(), 1) : -1;
    Fields kept;
    const std::mt19937 body = engine;
    for (round = 0; round < rounds; round++) {
        engine = body;
        elementwise ? elementwise_step(fields) : some_step(fields);
        if (sums) total = mix(total, fields[0]);
        if (round == watched && watch == 0) {
            program.steps.push_back({"read", {fields[0]}, {}, nullptr, nullptr});
            program.steps.back().reads = true;
        }
        if (round == watched && watch == 1) share(fields[0]);
        if (round == watched && watch == 2) kept.push_back(elementwise ? fields[0] : share(fields[0]));
        if (round % period == period - 1 && round < rounds - 1) evaluate_all(fields);
    }
    if (sums) kept.push_back(total);
    for (int x : kept) fields.back() = mix(fields.back(), x);
}

Program Builder::build_solver(unsigned variant) {
    detail.seed(engine() + variant);
    // The largest are cut up between the CPU's threads, and their buffers are worth reusing.
    most_elements = chance(1) ? 100000 : chance(20) ? 3000 : 300;
    held_percent = pick(std::array{0, 0, 0, 0, 0, 2, 10, 100});
    const unsigned drift = pick(std::array{2, 10, 40});
    drift_percent = variant ? drift : 0;
    Dims dims(1);
    for (dim_t axes = pick(std::array{1, 2, 2, 2, 2, 3, 3}), d = 0; d < axes; d++) {
        dim_t most = std::max<dim_t>(most_elements / dims.count() >> 2 * (axes - 1 - d), 4);
        dims[d] = chance(50) ? std::min(most, pick(std::array<dim_t, 9>{2, 3, 3, 4, 8, 9, 12, 16, 17}))
                             : 3 + below(most - 2);
    }
    Fields fields(pick(std::array{1, 1, 2, 2, 3, 4}));
    for (int &x : fields) x = source(some_type(), dims);
    for (int axis : {0, 1})
        parameters.push_back(source(main_type, dims.with(axis, chance(70) ? 1 : dims[axis])));
    for (dim_t loops = 1 + chance(30); loops > 0; loops--) run_rounds(fields);

    // The fields are read whole, or only by what is made of them.
    if (chance(20))
        fields = {std::accumulate(fields.begin() + 1, fields.end(), fields[0],
                                  [&](int a, int b) { return mix(a, b); })};
    if (chance(20)) {
        for (int &x : fields) x = chance(50) ? move(x) : reduction(x);
    }
    for (int x : fields) program.variables[x].held = true;
    if (chance(60)) evaluate_all(fields);
    if (chance(5)) program.max_jit_len = int(1 + below(30));
    // Reading every step's result so would take too long.
    program.short_of_memory = chance(14) && held_percent < 100;
    program.read_backwards = chance(60);
    return program;
}
