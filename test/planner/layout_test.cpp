// Arrays large enough for the layouts, prefetching and streaming that small ones never get. Elements are
// small integers, so every result is exact in any order.
#include <algorithm>
#include <array>
#include <climits>

#include "support/harness.h"

namespace {

class Layouts : public testing::Test {
    void SetUp() override {
        // With no slack after an array, ASan sees a read past its end.
        ASSERT_OK(af_set_mem_step_size(1));
        afx_begin();
    }
    void TearDown() override { EXPECT_EQ(afx_end(), AF_SUCCESS) << afx_error_message(); }
};

using Shape = std::array<dim_t, 3>;
using Elements = std::vector<int>;

// The same elements here and on the device.
struct Sample {
    Shape shape;
    Elements elements;
    af_array array;
};

Elements elements_of(af_array x) {
    Elements elements(afx_get_elements(x));
    afx_get_data_ptr(elements.data(), afx_cast(afx_eval(x), s32));
    return elements;
}

// With a margin, it is a view that leaves out as many rows at each end.
Sample sample(Shape shape, af_dtype type, dim_t margin = 0) {
    dim_t rows = shape[0] + 2 * margin;
    Elements all(rows * shape[1] * shape[2]), taken;
    uint32_t state = rows;
    for (int &element : all) element = int((state = state * 1664525 + 1013904223) >> 28);
    for (auto row = all.begin(); row < all.end(); row += rows)
        taken.insert(taken.end(), row + margin, row + margin + shape[0]);
    af_array whole =
        afx_eval(afx_cast(afx_create_array(all.data(), afx_dims(rows, shape[1], shape[2]), s32), type));
    af_seq inner[] = {{double(margin), double(-1 - margin), 1}, af_span, af_span};
    return {shape, taken, afx_index(whole, 3, inner)};
}

void expect_elements(const char *what, af_array x, const Elements &expected) {
    Elements actual = elements_of(x);
    ASSERT_EQ(actual.size(), expected.size()) << what;
    if (actual == expected) return;
    auto [got, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin());
    ADD_FAILURE() << what << " at " << got - actual.begin() << " is " << *got << ", not " << *wanted;
}

// Calls visit(place, line, place in the line) for each element, in order.
template <typename Visit> void for_each_element(Shape shape, int axis, Visit visit) {
    dim_t width = axis ? shape[0] : 1, length = shape[axis],
          slabs = shape[0] * shape[1] * shape[2] / width / length;
    for (dim_t slab = 0, place = 0; slab < slabs; slab++)
        for (int k = 0; k < length; k++)
            for (dim_t i = 0; i < width; i++) visit(place++, slab * width + i, k);
}

void check_lines(const Sample &s, int axis) {
    size_t count = s.elements.size(), lines = count / s.shape[axis];
    const int *in = s.elements.data();
    Elements sums(lines), tops(lines), bottoms(lines, INT_MAX), gaps(lines), running(count), centred(count);
    for_each_element(s.shape, axis, [&](dim_t i, dim_t line, int) {
        running[i] = sums[line] += in[i];
        tops[line] = std::max(tops[line], in[i]);
        bottoms[line] = std::min(bottoms[line], in[i]);
    });
    for_each_element(s.shape, axis, [&](dim_t i, dim_t line, int) { gaps[line] += tops[line] - in[i]; });
    for_each_element(s.shape, axis,
                     [&](dim_t i, dim_t line, int) { centred[i] = gaps[line] - (tops[line] - in[i]); });

    // Sums of halves would round.
    af_array x = s.array, wide = afx_get_type(x) == f16 ? afx_cast(x, f32) : x;
    expect_elements("sum", afx_sum(wide, axis), sums);
    expect_elements("max", afx_max(x, axis), tops);
    expect_elements("accum", afx_accum(wide, axis), running);
    af_array gap = afx_sub(afx_max(wide, axis), wide);
    expect_elements("three passes", afx_sub(afx_sum(gap, axis), gap), centred);

    afx_pair least = afx_imin(x, axis);
    expect_elements("imin", least.first, bottoms);
    Elements places = elements_of(least.second), found(lines, -1);
    for_each_element(s.shape, axis, [&](dim_t i, dim_t line, int k) {
        if (places[line] == k) found[line] = in[i];
    });
    EXPECT_TRUE(found == bottoms) << "a place does not hold its line's least";
}

void check_moves(const Sample &s) {
    auto [width, height, depth] = s.shape;
    Elements turned(s.elements.size()), tripled(turned.size());
    for (dim_t z = 0, i = 0; z < depth; z++)
        for (dim_t y = 0; y < height; y++)
            for (dim_t x = 0; x < width; x++, i++) {
                turned[y + height * (x + width * z)] = s.elements[i];
                tripled[i] = 3 * s.elements[i];
            }
    expect_elements("transpose", afx_transpose(s.array, false), turned);
    expect_elements("sum of three", afx_add(afx_add(s.array, s.array), s.array), tripled);
}

TEST_F(Layouts, EachWidthAndTypeMatchesPlainLoops) {
    const Shape shapes[] = {{2, 140001, 1}, {3, 5, 18001}, {4, 70001, 1},  {10, 27001, 1}, {17, 16001, 1},
                            {33, 8001, 1},  {64, 64, 65},  {100, 2701, 1}, {257, 1021, 1}, {1000, 33, 17},
                            {4097, 67, 1},  {50257, 7, 1}, {70001, 2, 2},  {8, 4099, 65}};
    const af_dtype types[] = {f32, u8, f64, f16, s32, s16};
    int turn = 0;
    for (Shape shape : shapes)
        for (int margin = 0; margin < 3; margin++) {
            af_dtype type = margin ? types[++turn % 5 + 1] : f32;
            SCOPED_TRACE(testing::Message()
                         << testing::PrintToString(shape) << ", type " << type << ", margin " << margin / 2);
            afx_begin();
            Sample s = sample(shape, type, margin / 2);
            check_lines(s, 0);
            check_lines(s, 1);
            check_moves(s);
            EXPECT_EQ(afx_end(), AF_SUCCESS) << afx_error_message();
        }
}

// Rows that end inside a vector, in blocks that are read where they lie.
TEST_F(Layouts, TheLastRowEndsWithTheArray) {
    for (dim_t rows : {72, 88, 200})
        for (dim_t columns : {16, 56, 560}) {
            SCOPED_TRACE(testing::Message() << rows << " by " << columns);
            check_lines(sample({rows, columns, 1}, f32), 1);
        }
}

TEST_F(Layouts, ResultsThatNoCacheHoldsAreWhole) {
    check_moves(sample({2064, 2049, 1}, f32));
    check_moves(sample({2049, 2064, 1}, s32));
    check_moves(sample({1031, 2041, 1}, f64));
    check_lines(sample({1040, 4035, 1}, f32), 0);
}

TEST_F(Layouts, AWriteToPartOfALargeArrayLeavesTheRest) {
    for (dim_t first : {16, 21}) {
        Sample s = sample({1040, 4035, 1}, f32), part = sample({1003, 4035, 1}, f32);
        af_seq rows[] = {{double(first), double(first + 1002), 1}, af_span};
        ASSERT_OK(af_assign_seq(&s.array, s.array, 2, rows, afx_add(part.array, part.array)));
        for (dim_t i = 0; i < 1003L * 4035; i++)
            s.elements[first + i % 1003 + i / 1003 * 1040] = 2 * part.elements[i];
        expect_elements("assign", s.array, s.elements);
    }
}

} // namespace
