// The code that a GPU's threads share, against plain loops; codegen/grid.h has the terms. CTest runs it under
// `simulate`, which also fails on a race or a bad access. The simulator is slow, so inputs are just large
// enough to take each path, and the tests check that they took it. Elements are whole, so sums are exact in
// any order.
#include <algorithm>

#include "support/linear.h"

namespace {

// Elements of 4 bytes that a group scans, and that it sorts with their positions.
constexpr dim_t scan_tile = 6912, sort_tile = 2048;

struct Lines {
    Dims dims;
    int axis;
};

std::ostream &operator<<(std::ostream &stream, const Lines &lines) {
    return stream << lines.dims << " along " << lines.axis;
}

// Calls the body with each line's number and its elements' places.
void for_each_line(Lines lines, const std::function<void(dim_t, const std::vector<dim_t> &)> &body) {
    Dims starts = lines.dims.with(lines.axis, 1);
    std::vector<dim_t> places(lines.dims[lines.axis]);
    for (dim_t line = 0; line < starts.count(); line++) {
        for (size_t i = 0; i < places.size(); i++)
            places[i] = lines.dims.place(starts.coordinates(line).with(lines.axis, dim_t(i)));
        body(line, places);
    }
}

Tensor folded(const Tensor &x, int axis, af_dtype type, const std::function<Value(Value, Value)> &combine) {
    Tensor out(type, x.dims.with(axis, 1));
    for_each_line({x.dims, axis}, [&](dim_t line, const std::vector<dim_t> &places) {
        out[line] = x[places[0]];
        for (size_t i = 1; i < places.size(); i++) out[line] = combine(out[line], x[places[i]]);
    });
    return out;
}

Value larger(Value a, Value b) { return std::max(a.real(), b.real()); }

// Combines each element with its line's result.
Tensor beside(const Tensor &x, const Tensor &results, int axis, af_dtype type,
              const std::function<Value(Value, Value)> &combine) {
    return generate(type, x.dims,
                    [&](dim_t i) { return combine(x[i], results.at(x.dims.coordinates(i).with(axis, 0))); });
}

// Mostly 1 or -1, so that products are exact and stay small.
Tensor factors(Dims dims) {
    Tensor signs = random_integers(f32, dims);
    return generate(f32, dims, [&](dim_t i) { return i % 997 == 3 ? 2 : signs[i].real() < 0 ? -1 : 1; });
}

class Teams : public testing::Test {
  protected:
    void SetUp() override { afx_begin(); }
    void TearDown() override { EXPECT_EQ(afx_end(), AF_SUCCESS) << afx_error_message(); }

    // These return the number of launches.
    int evaluate(af_array x) { return evaluate(std::vector{x}); }
    int evaluate(const std::vector<af_array> &arrays) {
        KernelCounter counter;
        setenv("AF_JIT_KERNEL_TRACE", "stderr", 1);
        testing::internal::CaptureStderr();
        EXPECT_OK(afx_eval_all(arrays.size(), arrays.data()));
        sources += testing::internal::GetCapturedStderr();
        unsetenv("AF_JIT_KERNEL_TRACE");
        return counter.launched();
    }

    // Whether a kernel that evaluate() compiled in this test has these words.
    bool compiled(const char *words) const { return sources.find(words) != std::string::npos; }

    void expect_sums(af_dtype type, Lines lines, int launches, Form form = Form::packed) {
        SCOPED_TRACE(testing::Message() << name_of(type) << ' ' << lines << ' ' << name_of(form));
        Tensor x = random_integers(type, lines.dims);
        af_array sums = afx_sum(Array(x, form), lines.axis);
        EXPECT_EQ(evaluate(sums), launches);
        EXPECT_SAME(sums, folded(x, lines.axis, type == u8 ? u32 : type, std::plus<>()));
    }

    // Every maximum is known to be in one place.
    void expect_searches(Lines lines) {
        SCOPED_TRACE(lines);
        Tensor x = random_integers(f32, lines.dims), where(u32, lines.dims.with(lines.axis, 1));
        for_each_line(lines, [&](dim_t line, const std::vector<dim_t> &places) {
            size_t i = (places.size() - 1 + 37 * size_t(line)) % places.size();
            x[places[i]] = Real(10 + line);
            where[line] = Real(i);
        });
        afx_pair found = afx_imax(Array(x), lines.axis);
        EXPECT_SAME(found.second, where);
        EXPECT_SAME(found.first, folded(x, lines.axis, f32, larger));
    }

    // One kernel of two passes over each line. Bytes cost the simulator least.
    void expect_maxima_marked(Lines lines) {
        SCOPED_TRACE(lines);
        Tensor x = random_integers(u8, lines.dims, 1, 0, 255);
        Array in(x);
        af_array marks = afx_eq(af_array(in), afx_max(in, lines.axis));
        EXPECT_EQ(evaluate(marks), 1);
        EXPECT_SAME(marks, beside(x, folded(x, lines.axis, u8, larger), lines.axis, b8,
                                  [](Value a, Value b) { return Value(a == b); }));
    }

    // Runs of keys are shorter than a thread's share at first, and then longer than a tile.
    void expect_scan(const Tensor &x, int axis, af_binary_op op, bool by_key) {
        SCOPED_TRACE((Lines{x.dims, axis}));
        Tensor keys(s32, x.dims), expected = x;
        for_each_line({x.dims, axis}, [&](dim_t, const std::vector<dim_t> &places) {
            for (size_t i = 1; i < places.size(); i++) {
                dim_t own = places[i], previous = places[i - 1];
                bool head = by_key && i < 100 && i % 7 == 0;
                keys[own] = keys[previous] + Value(head);
                if (!head)
                    expected[own] =
                        op == AF_BINARY_ADD ? expected[previous] + x[own] : expected[previous] * x[own];
            }
        });
        af_array scanned = by_key ? afx_scan_by_key(Array(keys), Array(x), axis, op, true)
                                  : afx_scan(Array(x), axis, op, true);
        evaluate(scanned);
        EXPECT_SAME(scanned, expected);
    }

    // Equal keys keep their order.
    void expect_sort(const Tensor &x) {
        SCOPED_TRACE(testing::Message() << name_of(x.type) << ' ' << x.dims);
        Tensor keys = x, positions(u32, x.dims);
        for_each_line({x.dims, 0}, [&](dim_t, const std::vector<dim_t> &places) {
            std::vector<dim_t> order = places;
            std::stable_sort(order.begin(), order.end(),
                             [&](dim_t a, dim_t b) { return x[a].real() < x[b].real(); });
            for (size_t i = 0; i < places.size(); i++) {
                keys[places[i]] = x[order[i]];
                positions[places[i]] = Real(order[i] - places[0]);
            }
        });
        afx_pair sorted = afx_sort_index(Array(x), 0, true);
        evaluate(sorted.first);
        EXPECT_SAME(sorted.first, keys);
        EXPECT_SAME(sorted.second, positions);
    }

  private:
    std::string sources;
};

// From several teams in a group, with idle ones at the end, to one that fills it.
TEST_F(Teams, ShareRows) {
    for (Dims dims : {Dims(40, 70), Dims(257, 5), Dims(1001, 3), Dims(2048, 2)})
        for (af_dtype type : {f32, u8, c64}) expect_sums(type, {dims, 0}, 1);
    for (Form form : {Form::offset, Form::strided}) expect_sums(f32, {{300, 7}, 0}, 1, form);
    EXPECT_TRUE(compiled("#define GA_GPU 1")) << "The device takes teams of one: run this under simulate.";
    EXPECT_TRUE(compiled("#define GA_ROW 1"));
}

TEST_F(Teams, ShareColumns) {
    for (Dims dims : {Dims(3, 200), Dims(64, 100), Dims(301, 33), Dims(12, 50, 3)})
        for (af_dtype type : {f32, u8, c64}) expect_sums(type, {dims, 1}, 1);
    EXPECT_TRUE(compiled("#define GA_ROW 0"));
}

TEST_F(Teams, CombinePartsInASecondLaunch) {
    for (af_dtype type : {f32, s64}) {
        expect_sums(type, {20'001, 0}, 2);
        expect_sums(type, {{17'000, 3}, 0}, 2);
        expect_sums(type, {{5, 5000}, 1}, 2);
        expect_sums(type, {{133, 1200}, 1}, 2);
    }
}

// Some members have a round fewer than others, and the last batch is not full.
TEST_F(Teams, LoadColumnsInBatches) {
    expect_sums(f32, {{132, 1201}, 1}, 1);
    EXPECT_TRUE(compiled("GA_BATCHES("));
    expect_searches({{132, 1201}, 1});
}

TEST_F(Teams, SearchTogether) {
    for (Lines lines : {Lines{{300, 9}, 0}, {{37, 90}, 1}, {20'001, 0}, {{5, 5000}, 1}})
        expect_searches(lines);
}

// A product carries an exponent, and a mean a second sum, so one kernel uses the group's memory twice.
TEST_F(Teams, CombineWiderAccumulators) {
    for (Lines lines : {Lines{{512, 5}, 0}, {{37, 64}, 1}, {1 << 15, 0}}) {
        SCOPED_TRACE(lines);
        Tensor x = factors(lines.dims), sums = folded(x, lines.axis, f32, std::plus<>());
        EXPECT_SAME(afx_product(Array(x), lines.axis), folded(x, lines.axis, f32, std::multiplies<>()));
        EXPECT_SAME(afx_mean(Array(x), lines.axis), generate(f32, sums.dims, [&](dim_t i) {
                        return sums[i] / Real(lines.dims[lines.axis]);
                    }));
    }
}

// The second reduction uses the room in which the team has just read the first one's result.
TEST_F(Teams, GiveEveryMemberEachResult) {
    for (Lines lines : {Lines{{100, 21}, 0}, {{1001, 3}, 0}, {{50, 70}, 1}}) {
        SCOPED_TRACE(lines);
        int axis = lines.axis;
        Tensor x = random_integers(f32, lines.dims),
               below = beside(x, folded(x, axis, f32, larger), axis, f32, std::minus<>());
        Array in(x);
        af_array shifted = afx_sub(af_array(in), afx_max(in, axis)),
                 result = afx_sub(shifted, afx_sum(shifted, axis));
        EXPECT_EQ(evaluate(result), 1);
        EXPECT_SAME(result,
                    beside(below, folded(below, axis, f32, std::plus<>()), axis, f32, std::minus<>()));
    }
}

// Lines are held from 2^20 elements on.
TEST_F(Teams, HoldRowsOfWholeVectors) {
    expect_maxima_marked({{4096, 256}, 0});
    EXPECT_TRUE(compiled("#define GA_HELD_WHOLE 1"));
}

TEST_F(Teams, HoldRaggedColumns) {
    expect_maxima_marked({{8197, 128}, 1});
    EXPECT_TRUE(compiled("#define GA_HELD_WHOLE 0"));
}

// Ragged in each direction. af_gemm with a target never fuses.
TEST_F(Teams, MultiplyInTiles) {
    constexpr dim_t m = 68;
    const float alpha = 2, beta = -1;
    for (af_mat_prop op : {AF_MAT_NONE, AF_MAT_TRANS}) {
        // The simulator has four units, so the second takes larger tiles.
        const dim_t n = op == AF_MAT_NONE ? 20 : 132, k = op == AF_MAT_NONE ? 72 : 36;
        Tensor a = random_integers(f32, stored(op, m, k), 1), b = random_integers(f32, stored(op, k, n), 2);
        Tensor c = random_integers(f32, {m, n}, 3), ab = product(under(op, a), under(op, b));
        Array target(c);
        Array left(a), right(b);
        KernelCounter kernels;
        ASSERT_OK(af_gemm(target.address(), op, op, &alpha, left, right, &beta));
        // A library's launches are not counted.
        EXPECT_EQ(kernels.launched(), 1);
        EXPECT_SAME(target,
                    generate(f32, c.dims, [&](dim_t i) { return Real(alpha) * ab[i] + Real(beta) * c[i]; }));
    }
}

TEST_F(Teams, TransposeInTiles) {
    for (Dims dims : {Dims(64, 64), Dims(131, 70), Dims(5, 300), Dims(33, 17, 3)})
        for (af_dtype type : {f32, u8, c64}) {
            Tensor x = random_integers(type, dims);
            Dims turned(dims[1], dims[0], dims[2]);
            Array in(x);
            af_array transposed = afx_transpose(in, false), doubled = afx_add(transposed, transposed);
            evaluate(doubled);
            EXPECT_SAME(doubled, generate(type, turned,
                                          [&](dim_t i) {
                                              Dims at = turned.coordinates(i);
                                              return Real(2) * x.at({at[1], at[0], at[2], 0});
                                          }))
                << name_of(type) << ' ' << dims;
        }
    EXPECT_TRUE(compiled("GA_IN_TILES("));
}

// Packed arrays move in vectors but for a ragged end, and the others in spaced lanes.
TEST_F(Teams, MoveVectorsOnlyWhereTheyAreWholeAndAligned) {
    for (af_dtype type : {u8, f16, f32, f64})
        for (Dims dims : {Dims(1024), Dims(1031), Dims(68, 5)})
            for (Form form : {Form::packed, Form::offset, Form::strided}) {
                Tensor a = random_integers(type, dims, 1), b = random_integers(type, dims, 2);
                af_array product = afx_mul(af_array(Array(a, form)), af_array(Array(b)));
                evaluate(product);
                EXPECT_SAME(product, generate(type, dims, [&](dim_t i) { return a[i] * b[i]; }))
                    << name_of(type) << ' ' << dims << ' ' << name_of(form);
            }
    EXPECT_TRUE(compiled("ga_word16"));
}

// Each nest has several groups and a ragged end, and one goes in tiles. The last overwrites what it reads.
TEST_F(Teams, RunSeveralNestsInOneLaunch) {
    const Tensor bytes = random_integers(u8, 9001), matrix = random_integers(f32, {70, 45}),
                 pairs = random_integers(c64, 700);
    Array updated(pairs);
    af_array doubled = afx_mul(af_array(Array(bytes)), 2), turned = afx_transpose(Array(matrix), false);
    const af_seq most{0, 698, 1};
    afx_begin();
    afx_assign_seq(updated, 1, &most, afx_mul(afx_index(updated, 1, &most), 2));
    afx_end();
    EXPECT_EQ(evaluate({doubled, turned, updated}), 1);
    EXPECT_SAME(doubled, generate(u8, bytes.dims, [&](dim_t i) { return Real(2) * bytes[i]; }));
    EXPECT_SAME(turned, generate(f32, {45, 70}, [&](dim_t i) { return matrix[i / 45 + i % 45 * 70]; }));
    EXPECT_SAME(updated,
                generate(c64, pairs.dims, [&](dim_t i) { return Real(i < 699 ? 2 : 1) * pairs[i]; }));
    EXPECT_TRUE(compiled("ga_nest2(") && compiled("GA_IN_TILES("));
}

TEST_F(Teams, ScanAlongAndAcrossLines) {
    for (bool by_key : {false, true})
        for (Lines lines : {Lines{2 * scan_tile + 5, 0}, {{300, 30}, 0}, {{7, 300}, 1}})
            expect_scan(random_integers(f32, lines.dims), lines.axis, AF_BINARY_ADD, by_key);
    expect_scan(random_integers(c64, 3000), 0, AF_BINARY_ADD, false);
    expect_scan(factors(scan_tile), 0, AF_BINARY_MUL, false);
    EXPECT_TRUE(compiled("scan/along.cl") && compiled("scan/across.cl"));
}

TEST_F(Teams, ShareTheColumnOfARecursiveFilter) {
    Tensor x = random_integers(f32, 8200), expected = x;
    for (dim_t i = 2; i < x.size(); i++) expected[i] += expected[i - 2];
    Array y;
    ASSERT_OK(af_iir(y.out(), Array(column(f32, {1})), Array(column(f32, {1, 0, -1})), Array(x)));
    EXPECT_GT(evaluate(y), 4);
    EXPECT_SAME(y, expected);
}

TEST_F(Teams, SortByRadix) {
    expect_sort(random_integers(f32, {40, 7}));
    expect_sort(random_integers(f32, sort_tile + 77, 1, -500, 500));
    expect_sort(random_integers(u8, {700, 2}, 1, 0, 255));
    EXPECT_TRUE(compiled("sort/short.cl") && compiled("sort/count.cl") && compiled("sort/move.cl"));
}

} // namespace
