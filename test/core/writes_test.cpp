// Who sees a write: output arguments, in-place calls, and memory that the user has locked or lent.
#include "support/dlpack.h"
#include "support/harness.h"

namespace {

const Tensor square = random_integers(f32, {4, 4}, 1), ones(f32, {4, 4}, std::vector<Value>(16, 1));

Array indexed(af_array x, af_seq rows, af_seq columns) {
    Array part;
    const std::array<af_seq, 2> both = {rows, columns};
    EXPECT_OK(af_index(part.out(), x, 2, both.data()));
    return part;
}

Tensor filled(Dims dims, Real value) {
    return generate(f32, dims, [=](dim_t) { return value; });
}

// The functions with an output argument, each filling a matrix with one value.
using Fill = std::function<void(Array &target, float value)>;

void fill_by_gemm(Array &target, float value) {
    const float zero = 0;
    Array down(filled(target.dims()[0], 1)), across(filled({1, target.dims()[1]}, 1));
    ASSERT_OK(af_gemm(target.address(), AF_MAT_NONE, AF_MAT_NONE, &value, down, across, &zero));
}

void fill_by_approx(Array &target, float value) {
    Array samples(filled({2, target.dims()[1]}, value)), positions(filled(target.dims(), 0));
    ASSERT_OK(af_approx1_v2(target.address(), samples, positions, AF_INTERP_NEAREST, 0));
}

// Writes through the user's own pointer to an array's memory.
void poke(void *memory, Dims dims, Real value, af_dtype type = f32) {
    Array alias;
    ASSERT_OK(af_device_array(alias.out(), memory, 4, dims.data(), type));
    auto bytes = generate(type, dims, [=](dim_t) { return value; }).bytes();
    ASSERT_OK(af_write_array(alias, bytes.data(), bytes.size(), afHost));
}

Tensor peek(void *memory, Dims dims, af_dtype type = f32) {
    Array alias;
    EXPECT_OK(af_device_array(alias.out(), memory, 4, dims.data(), type));
    return download(alias);
}

using Unary = std::function<af_err(af_array *out, af_array in)>;

std::vector<std::pair<const char *, Unary>> calls_that_change_nothing() {
    return {
        {"retain", af_retain_array},
        {"tile", [](af_array *out, af_array x) { return af_tile(out, x, 1, 1, 1, 1); }},
        {"reorder", [](af_array *out, af_array x) { return af_reorder(out, x, 0, 1, 2, 3); }},
        {"shift", [](af_array *out, af_array x) { return af_shift(out, x, 0, 0, 0, 0); }},
        {"flip", [](af_array *out, af_array x) { return af_flip(out, x, 2); }},
        {"cast", [](af_array *out, af_array x) { return af_cast(out, x, f32); }},
        {"real", af_real},
        {"conjg", af_conjg},
        {"sum", [](af_array *out, af_array x) { return af_sum(out, x, 2); }},
        {"sort", [](af_array *out, af_array x) { return af_sort(out, x, 2, true); }},
        {"join", [](af_array *out, af_array x) { return af_join(out, 0, x, Array(Tensor(f32, 0))); }},
        {"pow", [](af_array *out, af_array x) { return af_pow(out, x, Array(filled(1, 1)), true); }},
        {"moddims", [](af_array *out, af_array x) { return af_moddims(out, x, 4, Dims(4, 4).data()); }},
        {"another shape", [](af_array *out, af_array x) { return af_moddims(out, x, 4, Dims(2, 8).data()); }},
        {"flat", af_flat},
    };
}

TEST(OutputArgument, ReachesItsParentAfterAWriteIntoACopysView) {
    for (const Fill &fill : {Fill(fill_by_gemm), Fill(fill_by_approx)}) {
        Array a(filled({2, 2}, 0)), b;
        ASSERT_OK(af_retain_array(b.out(), a));
        Array left = indexed(a, af_span, {0, 0, 1}), right = indexed(b, af_span, {1, 1, 1});
        fill(left, 1);
        fill(right, 2);
        EXPECT_SAME(a, Tensor(f32, {2, 2}, {1, 1, 0, 0}));
        EXPECT_SAME(b, Tensor(f32, {2, 2}, {0, 0, 2, 2}));
    }
}

TEST(OutputArgument, ChangesNoArrayThatItWasMadeFrom) {
    for (const auto &[name, call] : calls_that_change_nothing())
        for (const Fill &fill : {Fill(fill_by_gemm), Fill(fill_by_approx)})
            for (Form form : {Form::packed, Form::offset, Form::lazy}) {
                SCOPED_TRACE(testing::Message() << name << ", " << name_of(form));
                Array bias(square, form), out;
                ASSERT_OK(call(out.out(), bias));
                // A view in another shape is still a view.
                if (form == Form::offset && out.dims()[0] == 2) continue;
                fill(out, 7);
                EXPECT_SAME(out, filled(out.dims(), 7));
                EXPECT_SAME(bias, square);

                ASSERT_OK(call(out.out(), bias));
                fill(bias, 8);
                EXPECT_SAME(bias, filled({4, 4}, 8));
                EXPECT_SAME(out, Tensor(f32, out.dims(), square.values));
            }
}

TEST(OutputArgument, LeavesTheViewsOfWhatItWasMadeFrom) {
    Array bias(square), column = indexed(bias, af_span, {0, 0, 1}), out;
    ASSERT_OK(af_tile(out.out(), bias, 1, 1, 1, 1));
    Tensor before = download(column);
    fill_by_gemm(out, 7);
    EXPECT_SAME(column, before);
}

TEST(OutputArgument, ReachesAViewsParentButNotItsCopies) {
    for (Form form : {Form::packed, Form::lazy}) {
        Array parent(square, form), copy, flat, doubled;
        ASSERT_OK(af_retain_array(copy.out(), parent));
        ASSERT_OK(af_flat(flat.out(), parent));
        ASSERT_OK(af_add(doubled.out(), parent, parent, false));
        Array view = indexed(parent, {1, 2, 1}, af_span), kept = view,
              row = indexed(parent, {1, 1, 1}, af_span);
        Tensor before = download(view);
        fill_by_gemm(view, 7);
        EXPECT_SAME(parent, generate(f32, {4, 4}, [](dim_t i) { return i % 4 % 3 ? 7 : square[i]; }));
        EXPECT_SAME(row, filled({1, 4}, 7));
        EXPECT_SAME(kept, before);
        EXPECT_SAME(copy, square);
        EXPECT_SAME(flat, Tensor(f32, 16, square.values));
        EXPECT_SAME(doubled, generate(f32, {4, 4}, [](dim_t i) { return square[i] + square[i]; }));
    }
}

// Bindings and afx_keep hand a handle on by retaining it and releasing the original.
TEST(OutputArgument, FillsAParentThroughRetainedAndReshapedViews) {
    Array original(square), parent;
    ASSERT_OK(af_retain_array(parent.out(), original));
    std::vector<Array> views;
    for (double j : {0, 1, 2})
        views.emplace_back(Array(static_cast<const Array &>(indexed(parent, af_span, {j, j, 1}))));
    ASSERT_OK(
        af_moddims(views.emplace_back().out(), indexed(parent, af_span, {3, 3, 1}), 4, Dims(2, 2).data()));
    for (size_t j = 0; j < views.size(); j++) fill_by_gemm(views[j], static_cast<float>(j));
    EXPECT_SAME(parent, generate(f32, {4, 4}, [](dim_t i) { return static_cast<int>(i / 4); }));
    EXPECT_SAME(original, square);
}

using Write = std::function<af_err(Array &target)>;

std::vector<std::pair<const char *, Write>> writes() {
    static const std::array<af_seq, 2> corner = {af_seq{0, 1, 1}, af_seq{0, 1, 1}};
    auto part = [](Dims dims) { return Array(random_integers(c32, dims, 2)); };
    return {
        {"write",
         [](Array &x) { return af_write_array(x, random_integers(c32, 16, 3).bytes().data(), 128, afHost); }},
        {"write a part",
         [](Array &x) { return af_write_array(x, random_integers(c32, 16, 3).bytes().data(), 16, afHost); }},
        {"assign",
         [=](Array &x) {
             return af_assign_seq(x.address(), x, 2, corner.data(), part({2, 2}));
         }},
        {"assign to another handle",
         [=](Array &x) {
             Array out;
             af_err error = af_assign_seq(out.out(), x, 2, corner.data(), part({2, 2}));
             x = std::move(out);
             return error;
         }},
        {"assign by positions",
         [=](Array &x) {
             Array positions(column(s32, {5, 0}));
             af_index_t key{{positions}, false, false};
             return af_assign_gen(x.address(), x, 1, &key, part(2));
         }},
        {"replace",
         [](Array &x) {
             return af_replace_scalar(x, Array(random_integers(b8, {4, 4})), 9);
         }},
        {"transpose", [](Array &x) { return af_transpose_inplace(x, false); }},
        {"fft", [](Array &x) { return af_fft_inplace(x, 1); }},
        {"lu", [](Array &x) { return af_lu_inplace(Array().out(), x, true); }},
        {"qr", [](Array &x) { return af_qr_inplace(Array().out(), x); }},
    };
}

TEST(LockedArray, KeepsItsMemoryThroughEveryWrite) {
    const Tensor start = random_integers(c32, {4, 4});
    for (const auto &[name, write] : writes()) {
        SCOPED_TRACE(name);
        Array plain(start), x(start), sum;
        ASSERT_OK(write(plain));
        void *memory = nullptr, *again = nullptr;
        ASSERT_OK(af_get_device_ptr(&memory, x));
        ASSERT_OK(af_add(sum.out(), x, x, false));
        Array copy = x, view = indexed(x, af_span, af_span);
        ASSERT_OK(write(x));

        EXPECT_SAME(peek(memory, {4, 4}, c32), download(plain), {8, 9});
        poke(memory, {4, 4}, 5, c32);
        EXPECT_SAME(x, generate(c32, {4, 4}, [](dim_t) { return 5; }));
        EXPECT_SAME(sum, generate(c32, {4, 4}, [&](dim_t i) { return start[i] + start[i]; }));
        EXPECT_SAME(copy, start);
        EXPECT_SAME(view, start);
        ASSERT_OK(af_get_device_ptr(&again, x));
        EXPECT_EQ(again, memory);
        ASSERT_OK(af_unlock_array(x));
    }
}

TEST(LockedArray, IsNotWrittenThroughACopy) {
    for (const auto &[name, call] : calls_that_change_nothing()) {
        SCOPED_TRACE(name);
        Array x(square), out;
        void *memory = nullptr;
        ASSERT_OK(af_get_device_ptr(&memory, x));
        ASSERT_OK(call(out.out(), x));
        fill_by_gemm(out, 7);
        EXPECT_SAME(peek(memory, {4, 4}), square);
        ASSERT_OK(call(out.out(), x));
        ASSERT_OK(af_write_array(out, ones.bytes().data(), 8, afHost));
        EXPECT_SAME(peek(memory, {4, 4}), square);
        poke(memory, {4, 4}, 5);
        EXPECT_SAME(x, filled({4, 4}, 5));
        ASSERT_OK(af_unlock_array(x));
    }
}

TEST(LentArray, SharesItsWritesWithTheTensorAlone) {
    Array bias(square), out, imported;
    ASSERT_OK(af_tile(out.out(), bias, 1, 1, 1, 1));
    DLManagedTensorVersioned *tensor = nullptr;
    ASSERT_OK(afx_to_dlpack_versioned(&tensor, out, nullptr));
    ASSERT_OK(afx_from_dlpack_versioned(imported.out(), tensor, nullptr));
    ASSERT_OK(af_write_array(out, ones.bytes().data(), 64, afHost));
    ASSERT_OK(af_sync(-1));
    EXPECT_SAME(imported, ones);
    fill_by_gemm(imported, 7);
    ASSERT_OK(af_sync(-1));
    EXPECT_SAME(out, filled({4, 4}, 7));
    EXPECT_SAME(bias, square);
}

} // namespace
