// afx_scatter against plain loops.
#include <cmath>
#include <cstring>
#include <limits>

#include "support/calls.h"

namespace {

constexpr afx_scatter_op SET = AFX_SCATTER_SET, ADD = AFX_SCATTER_ADD, MIN = AFX_SCATTER_MIN,
                         MAX = AFX_SCATTER_MAX, ANY_ORDER = AFX_SCATTER_ADD_ANY_ORDER;
constexpr Real INF = std::numeric_limits<Real>::infinity(), NOT_A_NUMBER = NAN;
constexpr Real HUGE_F32 = std::numeric_limits<float>::max(), TINY_F32 = 0x1p-149L;
// Elements of a base in which a few positions are sorted.
constexpr dim_t LARGE = 1 << 16;

Value combined(afx_scatter_op op, Value a, Value b) {
    if (op == MIN) return std::fmin(a.real(), b.real());
    if (op == MAX) return std::fmax(a.real(), b.real());
    return op == SET ? b : a + b;
}

Value broadcast_at(const Tensor &x, Dims at) {
    for (int d = 0; d < AF_MAX_DIMS; d++) at[d] %= x.dims[d];
    return x.at(at);
}

// Sums are rounded once, at the end.
Tensor reference(Tensor base, const Tensor &positions, const Tensor &values, afx_scatter_op op, int dim) {
    bool flat = dim == AFX_FLAT;
    Dims terms = flat ? positions.dims : base.dims.with(dim, std::max(positions.dims[dim], values.dims[dim]));
    dim_t length = flat ? base.size() : base.dims[dim];
    for (dim_t i = 0; i < terms.count(); i++) {
        Dims at = terms.coordinates(i);
        auto position = dim_t(broadcast_at(positions, at).real());
        if (position < -length || position >= length) continue;
        position = (position + length) % length;
        Value &element = flat ? base[position] : base.at(at.with(dim, position));
        element = combined(op, element, broadcast_at(values, at));
    }
    return {base.type, base.dims, base.values};
}

Tensor scattered(const Tensor &base, const Tensor &positions, const Tensor &values, afx_scatter_op op,
                 int dim = AFX_FLAT) {
    Array out;
    EXPECT_OK(afx_scatter(out.out(), Array(base), Array(positions), Array(values), op, dim));
    return download(out);
}

void expect_right(const Tensor &base, const Tensor &positions, const Tensor &values, afx_scatter_op op,
                  int dim = AFX_FLAT, Form form = Form::packed) {
    SCOPED_TRACE(testing::Message() << name_of(base.type) << " op " << op << " dim " << dim << " base "
                                    << base.dims << " positions " << positions.dims << " values "
                                    << values.dims);
    // A base in another library's memory is written to, as a locked one is.
    if (form == Form::foreign) form = Form::strided;
    check(form, {base, positions, values},
          [=](af_array *out, const af_array *in) { return afx_scatter(out, in[0], in[1], in[2], op, dim); },
          {reference(base, positions, values, op, dim)});
}

// Of either sign.
Tensor positions_in(dim_t length, Dims dims, af_dtype type = s32) {
    return random_integers(type, dims, 2, -Real(length), Real(length - 1));
}

// Ten places at each end get all the terms.
void expect_right_flat(af_dtype type, afx_scatter_op op, dim_t length, Form form = Form::packed) {
    expect_right(random_integers(type, length), positions_in(10, 100), random_integers(type, 100, 3), op,
                 AFX_FLAT, form);
}

std::vector<afx_scatter_op> ops_for(af_dtype type) {
    if (is_complex(type)) return {SET, ADD, ANY_ORDER};
    return {SET, ADD, MIN, MAX, ANY_ORDER};
}

bool has(af_dtype type) { return !sample({type}).empty(); }

TEST(Scatter, CombinesEveryType) {
    if (thorough()) {
        sweep(all_types(), {10, 37, LARGE}, [](af_dtype type, Dims dims, Form form) {
            for (afx_scatter_op op : ops_for(type)) expect_right_flat(type, op, dims[0], form);
        });
        return;
    }
    const std::pair<af_dtype, afx_scatter_op> cases[] = {
        {f32, SET}, {f32, ADD}, {f32, ANY_ORDER}, {f32, MIN}, {s32, MIN},
        {u32, MAX}, {s64, MAX}, {u8, ADD},        {f64, ADD}, {f64, ANY_ORDER}};
    for (auto [type, op] : cases)
        if (has(type)) expect_right_flat(type, op, 37);
    for (afx_scatter_op op : {SET, ADD}) expect_right_flat(f32, op, LARGE);
}

TEST(Scatter, BroadcastsAlongEachAxis) {
    if (!thorough()) {
        for (afx_scatter_op op : {SET, ADD})
            expect_right(random_integers(f32, {5, 4}), positions_in(4, {1, 9}), random_integers(f32, {5, 9}),
                         op, 1);
        return;
    }
    sweep({f32, s16, c64}, {{5, 4, 3, 2}, {1, 6}, 7, {4, LARGE / 2}},
          [](af_dtype type, Dims dims, Form form) {
              for (int dim = 0; dim < AF_MAX_DIMS; dim++) {
                  if (dims.count() > LARGE && dim != 1) continue;
                  Dims full = dims.with(dim, 9), line = Dims(1).with(dim, 9), across = dims.with(dim, 1);
                  const std::pair<Dims, Dims> shapes[] = {
                      {full, full},   {line, full},   {full, line},     {line, 1},
                      {across, full}, {full, across}, {across, across}, {full.with(3 - dim, 1), full}};
                  for (const auto &[positions, values] : shapes)
                      for (afx_scatter_op op : {SET, ADD})
                          expect_right(random_integers(type, dims),
                                       positions_in(std::min<dim_t>(dims[dim], 4), positions),
                                       random_integers(type, values, 3), op, dim, form);
              }
          });
}

TEST(Scatter, TakesFlatPositionsOfAnyShapeAndType) {
    if (!thorough()) GTEST_SKIP() << "af_assign_gen reads its positions with the same code";
    for (af_dtype type : sample(without(real_types(), {b8})))
        for (Dims values : {Dims(6, 5, 2), Dims(1, 5), Dims(1)})
            for (afx_scatter_op op : {SET, ADD})
                expect_right(random_integers(f32, {4, 3}), positions_in(12, {6, 5, 2}, type),
                             random_integers(f32, values, 3), op);
}

// A GPU spreads these over copies of the base.
TEST(Scatter, TakesManyTermsForFewPlaces) {
    Tensor positions = positions_in(3, 2000), values = random_integers(f32, 2000);
    for (afx_scatter_op op : {SET, ADD, ANY_ORDER})
        expect_right(random_integers(f32, 7), positions, values, op);
    expect_right(random_integers(f32, 7), positions, column(f32, {0.5}), ADD);
    if (!thorough()) return;
    for (af_dtype type : sample({f32, s64}))
        for (afx_scatter_op op : ops_for(type))
            expect_right(random_integers(type, {3, 4}), positions_in(4, {1, 2000}),
                         random_integers(type, {3, 2000}), op, 1);
}

TEST(Scatter, WrapsIntegersAsAdditionDoes) {
    EXPECT_SAME(scattered(column(u8, {200, 7}), column(s32, {0, 0}), column(u8, {100, 255}), ADD),
                column(u8, {43, 7}));
    if (!thorough()) return;
    EXPECT_SAME(scattered(column(s64, {0x1p62L, 1}), column(s32, {0, 0}), column(s64, {0x1p62L, 1}), ADD),
                column(s64, {-0x1p63L + 1, 1}));
    EXPECT_SAME(scattered(filled(2, 0, b8), filled(256, 0, s32), filled(256, 1, b8), ADD),
                column(b8, {1, 0}));
}

// Each row is an element and its terms.
Tensor combine_rows(const std::vector<std::vector<Real>> &rows, dim_t length, afx_scatter_op op,
                    Tensor *expected) {
    Tensor base(f32, length);
    std::vector<Value> positions, values;
    for (size_t i = 0; i < rows.size(); i++) {
        base[dim_t(i)] = rows[i][0];
        positions.insert(positions.end(), rows[i].size() - 1, Real(i));
        values.insert(values.end(), rows[i].begin() + 1, rows[i].end());
    }
    *expected = reference(base, column(s32, positions), column(f32, values), op, AFX_FLAT);
    return scattered(base, column(s32, positions), column(f32, values), op);
}

TEST(Scatter, TreatsSpecialValuesAsArithmeticDoes) {
    const Real specials[] = {0, -0.0L, 1, -3, TINY_F32, -5 * TINY_F32, INF, -INF, NOT_A_NUMBER};
    std::vector<std::vector<Real>> rows;
    for (Real a : specials) {
        rows.push_back({a});
        for (Real b : specials)
            for (Real c : specials) rows.push_back({a, b, c});
    }
    for (afx_scatter_op op : {ADD, ANY_ORDER, MIN, MAX})
        for (dim_t length : {dim_t(rows.size()), LARGE}) {
            if (!thorough() && op == MAX) continue;
            Tensor expected, actual = combine_rows(rows, length, op, &expected);
            EXPECT_SAME(actual, expected) << "op " << op << " length " << length;
        }
}

TEST(Scatter, SumsKeepZerosSignsAndHugeTerms) {
    const std::vector<std::vector<Real>> rows = {{-0.0L},
                                                 {-0.0L, -0.0L, -0.0L},
                                                 {-0.0L, 0},
                                                 {-0.0L, 1, -1},
                                                 {HUGE_F32, HUGE_F32},
                                                 {-HUGE_F32, HUGE_F32, HUGE_F32},
                                                 {0, HUGE_F32, HUGE_F32, -HUGE_F32},
                                                 {-INF, HUGE_F32, HUGE_F32},
                                                 {0x1p-126L, -TINY_F32},
                                                 {-0x1p30L, 0x1p30L, 1}};
    // The terms of a large base are sorted.
    for (dim_t length : {dim_t(rows.size()), LARGE}) {
        Tensor expected, actual = combine_rows(rows, length, ADD, &expected);
        EXPECT_TRUE(actual.bytes() == expected.bytes()) << "length " << length;
    }
}

TEST(Scatter, TheOrderOfZerosDoesNotChangeAMinimumOrMaximum) {
    if (active_backend() == AF_BACKEND_CPU) GTEST_SKIP() << "the CPU always takes them in one order";
    for (afx_scatter_op op : {MIN, MAX}) {
        Tensor expected, actual = combine_rows({{0, -0.0L}, {-0.0L, 0}}, 2, op, &expected);
        EXPECT_EQ(actual.bytes(), filled(2, op == MIN ? -0.0L : 0).bytes());
    }
}

TEST(Scatter, LeavesTheBitsOfOtherElements) {
    const uint32_t bits[] = {0, 0x80000000, 1, 0x7f7fffff, 0xff800000, 0x7fc12345, 0xffa00001, 0x3eaaaaab};
    const dim_t length = std::size(bits);
    for (afx_scatter_op op : {SET, ADD, ANY_ORDER, MIN}) {
        Array base, out;
        ASSERT_OK(af_create_array(base.out(), bits, 1, &length, f32));
        ASSERT_OK(
            afx_scatter(out.out(), base, Array(filled(3000, 0, s32)), Array(filled(3000, -1)), op, AFX_FLAT));
        uint32_t after[length];
        ASSERT_OK(af_get_data_ptr(after, out));
        EXPECT_NE(after[0], bits[0]);
        EXPECT_EQ(std::memcmp(after + 1, bits + 1, sizeof bits - sizeof *bits), 0) << "op " << op;
    }
}

// The terms of place i are about 2^(4i - 120).
TEST(Scatter, SumsAreAccurateAtEachPlaceAndRepeat) {
    const dim_t places = 60;
    for (auto [length, count] :
         {std::pair<dim_t, dim_t>{places, thorough() ? 300000 : 3000}, {LARGE, 3000}}) {
        Tensor positions = random_integers(s32, count, 2, 0, places - 1);
        Tensor values = random_tensor(f32, count, 3, 0.01L, 1);
        for (dim_t i = 0; i < count; i++) values[i] *= std::exp2(4 * positions[i].real() - 120);
        Tensor base(f32, length), first = scattered(base, positions, values, ADD);
        // Without doubles, sorted terms are scanned in f32.
        EXPECT_SAME(first, reference(base, positions, values, ADD, AFX_FLAT), {has(f64) ? 1.0L : 8.0L});
        EXPECT_EQ(scattered(base, positions, values, ADD).bytes(), first.bytes());
    }
}

TEST(Scatter, SumsGrowPastTheLastWholeNumberOfTheirType) {
    const Real start = 0x1p24L;
    EXPECT_SAME(scattered(filled(2, start), filled(1000, 1, s32), filled(1000, 1), ADD),
                column(f32, {start, start + 1000}));
    if (!thorough()) return;
    Calls call(Style::plain);
    const dim_t count = 20000000;
    Handle ones = call(af_minof, call.plus(call.range(count), 1), call.constant(1, 1), true);
    for (const Handle &values : {ones, call.constant(1, count)})
        EXPECT_EQ(total(call(afx_scatter, call.constant(0, 1), call.constant(0, count, s32), values, ADD, 0)),
                  count);
}

TEST(Scatter, SkipsAndReportsPositionsOutOfRange) {
    for (dim_t length : {dim_t(37), LARGE})
        for (afx_scatter_op op : {SET, ADD}) {
            Tensor base = random_integers(f32, length), values = random_integers(f32, 5, 3);
            Tensor positions = column(s32, {1, Real(length), 1, Real(-length - 1), -1});
            Array result;
            ASSERT_OK(afx_scatter(result.out(), Array(base), Array(positions), Array(values), op, AFX_FLAT));
            std::vector<float> host(length);
            EXPECT_ERROR_SAYING(AF_ERR_SIZE, "afx_scatter", af_get_data_ptr(host.data(), result));
            EXPECT_SAME(result, reference(base, positions, values, op, AFX_FLAT));
        }
}

TEST(Scatter, KeepsAPositionOutOfRangeFromTheNextLine) {
    if (!thorough()) GTEST_SKIP() << "places are computed by the same nodes on every backend";
    for (int dim = 0; dim < 2; dim++)
        for (afx_scatter_op op : {SET, ADD, MAX}) {
            Tensor base = random_integers(f32, {3, 3}),
                   values = random_integers(f32, Dims(3, 3).with(dim, 2000), 3);
            Tensor positions = positions_in(5, values.dims);
            Array out;
            ASSERT_OK(afx_scatter(out.out(), Array(base), Array(positions), Array(values), op, dim));
            EXPECT_ERROR_SAYING(AF_ERR_SIZE, "afx_scatter", af_sync(-1));
            EXPECT_SAME(out, reference(base, positions, values, op, dim));
        }
}

TEST(Scatter, ChecksItsArguments) {
    Array base(filled({4, 3}, 0)), at(filled(5, 0, s32)), five(filled(5, 1)), none(Tensor(f32, 0));
    Array pairs(filled(5, 1, c32)), wide(filled({5, 2}, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "op is 5", afx_scatter(out, base, at, five, afx_scatter_op(5), 0));
    EXPECT_ERROR(AF_ERR_ARG, afx_scatter(out, base, at, five, ADD, 4));
    EXPECT_ERROR(AF_ERR_ARG, afx_scatter(out, base, at, five, ADD, -2));
    EXPECT_ERROR(AF_ERR_ARG, afx_scatter(nullptr, base, at, five, ADD, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "one type", afx_scatter(out, base, at, at, ADD, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "positions", afx_scatter(out, base, pairs, five, ADD, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "af_where",
                        afx_scatter(out, base, Array(filled(5, 1, b8)), five, ADD, 0));
    EXPECT_ERROR(AF_ERR_TYPE, afx_scatter(out, pairs, at, pairs, MIN, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "broadcast", afx_scatter(out, base, at, wide, ADD, AFX_FLAT));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "broadcast", afx_scatter(out, base, at, wide, ADD, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "broadcast", afx_scatter(out, base, at, five, ADD, 1));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "broadcast", afx_scatter(out, base, at, none, ADD, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "empty", afx_scatter(out, none, at, five, ADD, 0));
}

TEST(Scatter, ChangesNothingWithNoPositions) {
    for (int dim : {AFX_FLAT, 0}) {
        EXPECT_SAME(scattered(four, Tensor(s32, 0), Tensor(f32, 0), ADD, dim), four);
        EXPECT_SAME(scattered(four, Tensor(s32, 0), filled(1, 1), SET, dim), four);
        EXPECT_SAME(scattered(Tensor(f32, 0), Tensor(s32, 0), Tensor(f32, 0), MAX, dim), Tensor(f32, 0));
    }
}

TEST(Scatter, UpdatesAHandleInPlaceAndNoOther) {
    for (afx_scatter_op op : {ADD, ANY_ORDER}) {
        Array x(four), at(column(s32, {1, 1})), values(column(f32, {3, 4}));
        Array copy = x;
        af_array handle = x;
        ASSERT_OK(afx_scatter(x.address(), x, at, values, op, 0));
        EXPECT_EQ(handle, x);
        EXPECT_SAME(x, four_assigned);
        EXPECT_SAME(copy, four);
        copy.reset();
        ASSERT_OK(afx_scatter(x.address(), x, Array(column(s32, {1, 2, 3, 3})), x, op, 0));
        EXPECT_SAME(x, column(f32, {1, 10, 12, 11}));
    }
}

TEST(Scatter, WritesToLockedMemory) {
    for (afx_scatter_op op : {SET, ADD, ANY_ORDER}) {
        Array x(four), other;
        Tensor at = column(s32, {1, 1}), values = column(f32, {3, 4}),
               once = reference(four, at, values, op, 0);
        void *before = nullptr, *after = nullptr;
        ASSERT_OK(af_get_device_ptr(&before, x));
        ASSERT_OK(afx_scatter(x.address(), x, Array(at), Array(values), op, 0));
        EXPECT_SAME(x, once);
        ASSERT_OK(afx_scatter(other.out(), x, Array(at), Array(values), op, 0));
        EXPECT_SAME(x, reference(once, at, values, op, 0));
        EXPECT_SAME(other, download(x));
        other.reset();
        ASSERT_OK(af_get_device_ptr(&after, x));
        EXPECT_EQ(after, before);
        EXPECT_OK(af_unlock_array(x));
    }
}

TEST(Scatter, CostsWhatItWritesInALargeBase) {
    for (af_dtype type : thorough() ? sample(all_types()) : Types{f32})
        for (afx_scatter_op op : ops_for(type)) {
            if (!thorough() && op == MAX) continue;
            Array x(Tensor(type, 2 * LARGE)), at(positions_in(10, 100)), values(random_integers(type, 100));
            Meter meter;
            ASSERT_OK(afx_scatter(x.address(), x, at, values, op, AFX_FLAT));
            EXPECT_EQ(meter.launched(), 0);
            ASSERT_OK(af_eval(x));
            EXPECT_LT(meter.written(), 100 * 200) << name_of(type) << " op " << op;
        }
}

TEST(Scatter, FusesWithItsProducer) {
    const dim_t count = thorough() ? 1 << 20 : 1 << 13, bins = 100;
    Calls call(Style::plain);
    Handle x = call.data(random_tensor(f32, count, 1, 0, 0.99L));
    // A GPU fills copies of the base, scatters, and reduces them in up to two launches.
    for (auto [op, most] : {std::pair{ANY_ORDER, 4}, {ADD, 8}}) {
        Meter meter;
        Handle sums = call(afx_scatter, call.constant(0, bins), call(af_cast, call.times(x, bins), s32),
                           call(af_mul, x, x, false), op, AFX_FLAT);
        ASSERT_OK(af_eval(sums.get()));
        EXPECT_LE(meter.launched(), most);
        // A scatter counts each term as written, and a sum that repeats has one of 4 bytes and one of 8.
        EXPECT_LT(meter.written(), count * (op == ADD ? 16 : 8)) << "op " << op;
        EXPECT_NEAR(total(sums) / count, 0.99 * 0.99 / 3, 0.02);
    }
}

} // namespace
