// Each kind of fusion across updates, joins and scatters, on a small program: its values, its launches and
// what it writes. A mirror (program/mirror.h) computes what the values should be.
#include <cmath>
#include <numeric>
#include <utility>

#include "program/mirror.h"
#include "support/calls.h"

namespace {

constexpr dim_t rows = 20, columns = 14, cells = rows * columns, inner_cells = (rows - 2) * (columns - 2);
// It keeps the elements small, so that sums and products are exact.
constexpr int modulus = 97;
// Elements, from which a result may take over the buffer of an input.
constexpr dim_t worth_reusing = 1 << 16;

Key span(dim_t first, dim_t count, dim_t step = 1) {
    Key key;
    for (dim_t i = 0; i < count; i++) key.positions.push_back(first + i * step);
    return key;
}

// All but `width` elements at each end of each axis.
Region interior(const Var &x, dim_t width = 1) {
    Region region;
    for (dim_t length : x->dims())
        if (length > 1) region.keys.push_back(span(width, length - 2 * width));
    return region;
}

Region layer(const Var &x, size_t axis, dim_t first, dim_t count = 1) {
    Region region = interior(x, 0);
    region.keys.at(axis) = span(first, count);
    return region;
}

// The arrays that a program's steps replace or update, and the calls that they share.
class Solver : public Mirror {
  public:
    Solver(Style style, const Shapes &shapes) : call(style) {
        scoped = style != Style::plain;
        for (Dims dims : shapes)
            state.push_back(data(random_integers(f32, dims, state.size(), 0, modulus - 1)));
    }

    Var add(const Var &a, const Var &b) { return binary(Binary::add, a, b); }
    Var bounded(const Var &x) { return modulo(x, modulus); }
    Var blend(const Var &a, const Var &b) { return bounded(add(a, b)); }

    // The sum of the neighbours along each axis.
    Var stencil(const Var &x, const Region &centre) {
        Var sum;
        for (size_t d = 0; d < centre.keys.size(); d++)
            for (dim_t by : {-1, 1}) {
                Region moved = centre;
                for (dim_t &position : moved.keys[d].positions) position += by;
                sum = sum ? add(sum, index(x, moved)) : index(x, moved);
            }
        return sum;
    }

    void relax(const Var &x, const Region &region) { assign(x, region, bounded(stencil(x, region))); }

    // From the layers next to them, or else with a constant.
    void set_edges(const Var &x, dim_t width, bool copied) {
        for (size_t axis = 0; axis < interior(x).keys.size(); axis++)
            for (dim_t first : {dim_t(0), x->dims()[axis] - width}) {
                Region edge = layer(x, axis, first, width),
                       next = layer(x, axis, first ? first - width : width, width);
                assign(x, edge, copied ? index(x, next) : constant(f32, edge.dims(), 5));
            }
    }

    std::vector<Var> layers(const Var &x, size_t axis) {
        std::vector<Var> parts(x->dims()[axis]);
        for (size_t k = 0; k < parts.size(); k++) parts[k] = index(x, layer(x, axis, dim_t(k)));
        return parts;
    }

    // Each part takes in the sum of them all, and moves by an amount of its own.
    std::vector<Var> streamed(std::vector<Var> parts) {
        Var density = parts[0];
        for (size_t k = 1; k < parts.size(); k++) density = add(density, parts[k]);
        for (size_t k = 0; k < parts.size(); k++)
            parts[k] = shift(blend(parts[k], density), int(k % 2), k < 2 ? 1 : -1);
        return parts;
    }

    void end_round() {
        std::vector<Handle> handles;
        for (const Var &x : state) handles.emplace_back(x->handle, [](af_array) {});
        call.carry(handles);
        round++;
    }

    void evaluate() {
        std::vector<af_array> handles(state.size());
        std::transform(state.begin(), state.end(), handles.begin(), [](const Var &x) { return x->handle; });
        EXPECT_OK(afx_eval_all(handles.size(), handles.data()));
    }

    void expect_values() const {
        for (const Var &x : state) EXPECT_SAME(x->handle, x->expected);
    }

    Calls call;
    std::vector<Var> state;
    dim_t round = 0;
};

// Steps.

void edges_after_an_interior(Solver &s) {
    s.relax(s.state[0], interior(s.state[0]));
    s.set_edges(s.state[0], 1, true);
}

void wide_edges_after_an_interior(Solver &s) {
    s.relax(s.state[0], interior(s.state[0], 2));
    s.set_edges(s.state[0], 2, true);
}

void constant_edges_of_an_expression(Solver &s) {
    s.state[0] = s.blend(s.state[0], s.shift(s.state[0], 1, 1));
    s.set_edges(s.state[0], 1, false);
}

void most_of_an_array(Solver &s) { s.relax(s.state[0], interior(s.state[0])); }

void midpoint_rule(Solver &s) {
    auto slope = [&](const Var &x) {
        std::vector<Var> v = s.layers(x, 0);
        return s.join(0, {s.add(v[0], v[1]), s.binary(Mirror::Binary::mul, v[0], v[2]), s.add(v[1], v[2])});
    };
    s.state[0] = s.blend(s.state[0], slope(s.blend(s.state[0], slope(s.state[0]))));
}

void parts_that_share_work(Solver &s) {
    std::vector<Var> v = s.layers(s.state[0], 2);
    Var common = s.binary(Mirror::Binary::mul, v[0], v[1]);
    s.state[0] = s.join(2, {s.blend(v[0], common), s.blend(v[1], common)});
}

void streaming_into_a_join(Solver &s) { s.state[0] = s.join(2, s.streamed(s.layers(s.state[0], 2))); }
void streaming_apart(Solver &s) { s.state = s.streamed(s.state); }

constexpr dim_t links = 6; // of a recurrence, in one round

// Each round begins somewhere else.
void recurrence(Solver &s) {
    const Var &x = s.state[0], &terms = s.state[1];
    const size_t axis = interior(x).keys.size() - 1;
    const dim_t first = 1 + s.round % (x->dims()[axis] - links);
    for (dim_t i = first; i < first + links; i++)
        s.assign(x, layer(x, axis, i),
                 s.blend(s.index(x, layer(x, axis, i - 1)), s.index(terms, layer(x, axis, i))));
}

void coupled_fields(Solver &s) {
    const Region inner = interior(s.state[0]);
    for (size_t i : {0, 1, 0})
        s.assign(s.state[i], inner, s.blend(s.index(s.state[i], inner), s.index(s.state[1 - i], inner)));
}

void shared_flux(Solver &s) {
    const Region inner = interior(s.state[0]);
    Var flux = s.binary(Mirror::Binary::mul, s.index(s.state[0], inner), s.index(s.state[1], inner));
    for (const Var &x : s.state) s.assign(x, inner, s.blend(s.index(x, inner), flux));
}

void red_and_black(Solver &s) {
    for (auto [row, column] : {std::pair(1, 1), {2, 2}, {1, 2}, {2, 1}})
        s.relax(s.state[0], {{span(row, rows / 2 - 1, 2), span(column, columns / 2 - 1, 2)}});
}

void unrelated_arrays(Solver &s) {
    for (Var &x : s.state) x = s.blend(x, s.shift(x, 0, 1));
}

void stencil_of_a_stencil(Solver &s) {
    const Var &x = s.state[0];
    Var flux = s.add(s.index(x, layer(x, 0, 0, rows - 1)), s.index(x, layer(x, 0, 1, rows - 1)));
    Var value = s.blend(s.index(flux, layer(x, 0, 0, rows - 2)), s.index(flux, layer(x, 0, 1, rows - 2)));
    s.assign(s.state[1], layer(x, 0, 1, rows - 2), value);
    std::swap(s.state[0], s.state[1]);
}

void assignment_by_a_key(Solver &s) {
    Key key = span(s.round % 7, rows, 3);
    key.array = s.data(generate(s32, rows, [&](dim_t i) { return Real(key.positions[i]); }));
    s.assign(s.state[0], {{key}}, s.blend(s.state[1], s.shift(s.state[1], 0, 1)));
}

struct Case {
    const char *name;
    void (*step)(Solver &);
    Shapes shapes;
    int launches;
    dim_t written; // elements
    // A compiled kernel may have only 1 KiB of arguments, which is too little for many pieces.
    int more_if_compiled = 0;

    int most_launches() const {
        return launches + (active_backend() == AF_BACKEND_CPU ? 0 : more_if_compiled);
    }
};

const Dims grid(rows, columns);
const std::vector<Case> cases = {
    {"EdgesAfterAnInterior", edges_after_an_interior, {grid}, 1, cells, 1},
    {"FacesAfterAnInterior", edges_after_an_interior, {{12, 11, 10}}, 1, dim_t(12) * 11 * 10, 4},
    {"WideEdgesAfterAnInterior", wide_edges_after_an_interior, {grid}, 1, cells, 1},
    {"ConstantEdgesOfAnExpression", constant_edges_of_an_expression, {grid}, 1, cells},
    {"MostOfAnArray", most_of_an_array, {grid}, 1, cells},
    {"MidpointRule", midpoint_rule, {{3, cells}}, 1, 3 * cells},
    {"PartsThatShareWork", parts_that_share_work, {grid.with(2, 2)}, 1, 2 * cells},
    {"StreamingIntoAJoin", streaming_into_a_join, {grid.with(2, 4)}, 1, 4 * cells},
    {"StreamingApart", streaming_apart, Shapes(4, grid), 1, 4 * cells},
    {"RecurrenceOverColumns", recurrence, {grid, grid}, 1, rows *links},
    {"RecurrenceOverElements", recurrence, {rows, rows}, 1, links},
    {"CoupledFields", coupled_fields, {grid, grid}, 1, 2 * inner_cells},
    {"SharedFlux", shared_flux, {grid, grid}, 1, 2 * inner_cells},
    {"RedAndBlack", red_and_black, {grid}, 2, inner_cells},
    {"UnrelatedArrays", unrelated_arrays, {grid, rows, {3, 4, 5}}, 1, cells + rows + 60},
    {"StencilOfAStencil", stencil_of_a_stencil, {grid, grid}, 1, (rows - 2) * columns},
    {"AssignmentByAKey", assignment_by_a_key, {cells, rows}, 1, rows},
};

class Steps : public testing::TestWithParam<std::tuple<size_t, Style>> {
  protected:
    const Case &program = cases.at(std::get<0>(GetParam()));
    Solver solver{std::get<1>(GetParam()), program.shapes};

    void run(int rounds) {
        for (int i = 0; i < rounds; i++) {
            program.step(solver);
            solver.end_round();
        }
    }
};

INSTANTIATE_TEST_SUITE_P(
    WholePrograms, Steps,
    testing::Combine(testing::Range(size_t(0), cases.size()), testing::Values(Style::plain, Style::carried)),
    [](const testing::TestParamInfo<Steps::ParamType> &info) {
        return cases[std::get<0>(info.param)].name + ("_" + style_name({std::get<1>(info.param), 0}));
    });

TEST_P(Steps, WriteOnlyTheirResults) {
    Meter meter;
    run(1);
    solver.evaluate();
    EXPECT_LE(meter.launched(), program.most_launches());
    EXPECT_EQ(meter.written(), program.written * sizeof(float));
    solver.expect_values();
}

TEST_P(Steps, PlanNothingInASteadyLoop) {
    if (!thorough()) GTEST_SKIP() << "several rounds in one schedule make many new kernels";
    constexpr int rounds = 150;
    run(rounds);
    Meter meter;
    run(rounds);
    EXPECT_EQ(meter.misses(), 0);
    EXPECT_GT(meter.hits(), 0);
    // The rounds that were pending at the start run too. Without afx_carry, each trim may fall inside a
    // round.
    const size_t split_rounds = solver.scoped ? 0 : meter.hits();
    EXPECT_LE(meter.launched(), program.most_launches() * (rounds + rounds / 8) + 2 * split_rounds);
    solver.expect_values();
}

// Programs with fractions.

using Fractions = testing::TestWithParam<Style>;
INSTANTIATE_TEST_SUITE_P(WholePrograms, Fractions, testing::Values(Style::plain, Style::scoped), style_name);

TEST_P(Fractions, ForcesBetweenAllPairsStoreOnlyTheirSums) {
    constexpr dim_t points = 150;
    constexpr double softening = 0.125;
    const Tensor positions = random_tensor(f32, {points, 1, 3}, 1, 0, 1);
    Calls call(GetParam());
    Handle x = call.data(positions), d = call(af_sub, call(af_transpose, x, false), x, true);
    Handle squares = call.plus(call(af_sum, call(af_mul, d, d, true), 2), softening);
    Handle forces =
        call(af_sum, call(af_mul, d, call(af_pow, squares, call.constant(-1.5, 1), true), true), 1);
    d = squares = nullptr;
    Meter meter;
    ASSERT_OK(af_eval(forces.get()));
    EXPECT_LE(meter.launched(), 2); // a second may combine partial sums
    EXPECT_EQ(meter.written(), positions.size() * sizeof(float));

    Tensor expected = generate(f32, positions.dims, [&](dim_t place) {
        Real sum = 0;
        for (dim_t i = place % points, j = 0; j < points; j++) {
            auto along = [&](dim_t axis) {
                return (positions[j + axis * points] - positions[i + axis * points]).real();
            };
            Real square = along(0) * along(0) + along(1) * along(1) + along(2) * along(2);
            sum += along(place / points) * std::pow(square + softening, -1.5L);
        }
        return sum;
    });
    // No term is over 4, and each is off by a few roundings.
    EXPECT_SAME(forces.get(), expected, {8, 4 * points});
}

// The rounds are work enough to be worth a kernel of their own, but not at the price of failing.
TEST_P(Fractions, ALoopOverAllPairsRunsWhereItsStateWouldNotFit) {
    constexpr dim_t points = 300;
    constexpr int rounds = 24;
    const Tensor positions = random_tensor(f32, points, 1, 0, 1);
    Calls call(GetParam());
    Handle x = call.data(positions), d = call(af_add, x, call(af_transpose, x, false), true);
    for (int i = 0; i < rounds; i++) d = call(af_sqrt, call.plus(d, 0.5));
    Handle sums = call(af_sum, d, 1);
    d = nullptr;
    ASSERT_OK(af_device_gc());
    ASSERT_OK(afx_set_memory_limit(points * points * sizeof(float) / 2));
    EXPECT_OK(af_eval(sums.get()));
    ASSERT_OK(afx_set_memory_limit(0));
    // Every element has come to the fixed point.
    EXPECT_SAME(sums.get(), filled(points, points * (1 + std::sqrt(3.0L)) / 2), {16});
}

TEST_P(Fractions, NormalisingOneColumnIsOneKernel) {
    constexpr dim_t length = 768;
    constexpr double epsilon = 0x1p-16;
    const Tensor values = random_tensor(f32, length, 1, -1, 1), gains = random_tensor(f32, length, 2, -1, 1);
    Calls call(GetParam());
    Handle x = call.data(values), centred = call(af_sub, x, call(af_mean, x, 0), true);
    Handle variance = call(af_mean, call(af_mul, centred, centred, true), 0);
    Handle y = call(af_div, centred, call(af_sqrt, call.plus(variance, epsilon)), true);
    y = call.plus(call(af_mul, y, call.data(gains), true), 1);
    centred = variance = nullptr;
    Meter meter;
    ASSERT_OK(af_eval(y.get()));
    EXPECT_EQ(meter.launched(), 1);

    Real mean = std::accumulate(values.values.begin(), values.values.end(), Value(0)).real() / length,
         squares = 0;
    for (const Value &value : values.values) squares += std::norm(value - mean);
    EXPECT_SAME(y.get(),
                generate(f32, length,
                         [&](dim_t i) {
                             return (values[i] - mean) / std::sqrt(squares / length + epsilon) * gains[i] +
                                    Real(1);
                         }),
                {16, 1});
}

size_t pool_bytes() {
    size_t bytes = 0;
    EXPECT_OK(af_device_mem_info(&bytes, nullptr, nullptr, nullptr));
    return bytes;
}

// Written out, a kernel would hold 32 of these rounds.
TEST(WholePrograms, ACountedLoopHoldsManyRounds) {
    constexpr int rounds = 1000;
    Solver s(Style::plain, {grid, grid});
    Meter meter;
    for (int i = 0; i < rounds; i++) s.state[0] = s.blend(s.state[0], s.state[1]);
    s.evaluate();
    EXPECT_LE(meter.launched(), rounds / 100);
    s.expect_values();
}

// The start is still held, so the only buffer to take over is that of the input which every round reads.
TEST(WholePrograms, ACountedLoopMayOverwriteWhatEveryRoundReads) {
    Solver s(Style::plain, Shapes(2, worth_reusing));
    Var step = s.state[0], x = s.state[1], start = x;
    for (int i = 0; i < 20; i++) x = s.blend(x, step);
    s.state = {x};
    step = nullptr;
    Meter meter;
    s.evaluate();
    EXPECT_EQ(meter.launched(), 1);
    s.state.push_back(start);
    s.expect_values();
}

// The casts change no bit, so each state is simply the last value of another.
TEST(WholePrograms, ACountedLoopChangesAllItsStateAtOnce) {
    constexpr int rounds = 20;
    Calls call(Style::plain);
    Handle a = call.data(column(s32, {1, 2})), b = call.data(column(u32, {3, 4}));
    std::array<int, 2> x = {1, 2}, y = {3, 4};
    for (int i = 0; i < rounds; i++) {
        Handle sum = call(af_cast, call(af_add, a, call(af_cast, b, s32), true), u32);
        a = call(af_cast, b, s32);
        b = sum;
        for (int k = 0; k < 2; k++) x[k] = std::exchange(y[k], x[k] + y[k]);
    }
    const af_array both[] = {a.get(), b.get()};
    ASSERT_OK(afx_eval_all(2, both));
    EXPECT_SAME(a.get(), column(s32, {Real(x[0]), Real(x[1])}));
    EXPECT_SAME(b.get(), column(u32, {Real(y[0]), Real(y[1])}));
}

TEST(WholePrograms, AChainThatReplacesEveryElementTakesOverItsBase) {
    constexpr dim_t side = 256;
    Solver s(Style::plain, Shapes(2, Dims(side, side)));
    ASSERT_OK(af_device_gc());
    const size_t before = pool_bytes();
    s.assign(s.state[0], interior(s.state[0]), s.stencil(s.state[1], interior(s.state[1])));
    s.set_edges(s.state[0], 1, true);
    s.evaluate();
    EXPECT_EQ(pool_bytes(), before);
    s.expect_values();
}

TEST(WholePrograms, SeveralResultsTakeOverTheirInputsBuffers) {
    Solver s(Style::plain, Shapes(2, worth_reusing));
    ASSERT_OK(af_device_gc());
    const size_t before = pool_bytes();
    s.state = {s.add(s.state[0], s.state[1]), s.binary(Mirror::Binary::mul, s.state[0], s.state[1])};
    Meter meter;
    s.evaluate();
    EXPECT_EQ(meter.launched(), 1);
    EXPECT_EQ(pool_bytes(), before);
    s.expect_values();
}

} // namespace
