// Indexing and assignment against lists of positions.
#include <cmath>

#include "support/harness.h"

namespace {

// One index: a sequence, or an array if it has positions.
struct Key {
    Key(double begin, double end, double step) : seq{begin, end, step} {}
    Key(const Tensor &positions) : given(positions.values), array(positions) {}

    af_index_t index() const {
        af_index_t index{};
        index.isSeq = !array;
        if (array)
            index.idx.arr = array;
        else
            index.idx.seq = seq;
        return index;
    }

    std::vector<dim_t> positions(dim_t n) const {
        std::vector<dim_t> list;
        for (Value value : given) {
            auto i = static_cast<dim_t>(value.real());
            list.push_back(!reflected ? i + (i < 0 ? n : 0)
                           : i < 0    ? (-i - 1) % n
                           : i >= n   ? n - 1 - i % n
                                      : i);
        }
        if (array) return list;
        auto resolve = [&](double at) { return static_cast<dim_t>(at) + (at < 0 ? n : 0); };
        dim_t step = seq.step ? static_cast<dim_t>(seq.step) : 1, end = seq.step ? resolve(seq.end) : n - 1;
        for (dim_t i = seq.step ? resolve(seq.begin) : 0; step > 0 ? i <= end : i >= end; i += step)
            list.push_back(i);
        return list;
    }

    af_seq seq{};
    std::vector<Value> given;
    Array array;
    bool reflected = false;
};
using Keys = std::vector<Key>;
const Key span(1, 1, 0);

std::vector<af_index_t> indices(const Keys &keys) {
    std::vector<af_index_t> list;
    for (const Key &key : keys) list.push_back(key.index());
    return list;
}

af_err read(af_array *out, af_array in, const Keys &keys) {
    return af_index_gen(out, in, static_cast<dim_t>(keys.size()), indices(keys).data());
}

af_err write(af_array *out, af_array lhs, const Keys &keys, af_array rhs) {
    return af_assign_gen(out, lhs, static_cast<dim_t>(keys.size()), indices(keys).data(), rhs);
}

// The flat places that keys pick, in the shape of the selection.
Tensor places(Dims dims, const Keys &keys) {
    if (keys.size() == 1) dims = dims.count();
    std::array<std::vector<dim_t>, 4> lists;
    Dims shape;
    for (size_t d = 0; d < 4; d++) {
        lists.at(d) = d < keys.size() ? keys[d].positions(dims[d]) : std::vector<dim_t>{0};
        shape[d] = static_cast<dim_t>(lists.at(d).size());
    }
    return generate(s64, shape, [&](dim_t i) {
        Dims at = shape.coordinates(i);
        for (size_t d = 0; d < 4; d++) at[d] = lists.at(d)[at[d]];
        return dims.place(at);
    });
}

Tensor taken(const Tensor &x, const Keys &keys) {
    Tensor at = places(x.dims, keys);
    return generate(x.type, at.dims, [&](dim_t i) { return x[static_cast<dim_t>(at[i].real())]; });
}

Tensor assigned(Tensor x, const Keys &keys, const Tensor &values) {
    Tensor at = places(x.dims, keys);
    for (dim_t i = 0; i < at.size(); i++)
        x[static_cast<dim_t>(at[i].real())] = round_to(x.type, values[i % values.size()]);
    return x;
}

const Dims shape(35, 6, 3, 2);

// Each kind of key list, in turn with a type of each size. No position is picked twice.
void for_each_selection(const std::function<void(const Tensor &, const Keys &, Form)> &body) {
    const std::vector<Keys> selections = {
        {span, span, span, span},
        {{2, 33, 1}, {1, -1, 2}, {-1, -1, 1}, span},
        {{-1, 0, -3}, {4, 1, -1}, span, {1, 1, 1}},
        {{1, 30, 7}, {2, 4, 1}},
        {{40, -3, 5}},
        {column(u32, {1000, 3, 77})},
        {column(s32, {4, 0, 34}), {0, 5, 2}, span, span},
        {{33, 1, -4}, Tensor(f32, {2, 2}, {5, 0, 3, 1}), {1, 1, 1}, column(u8, {1, 0})},
        {span, Tensor(s64, 0), span, span},
    };
    const Types types = thorough() ? Types{f32, c64, f16, s64, u8} : Types{f32};
    for (size_t k = 0; k < selections.size(); k++)
        for (af_dtype type : sample(types))
            for (Form form : forms()) {
                SCOPED_TRACE(testing::Message()
                             << "selection " << k << " of " << name_of(type) << ", " << name_of(form));
                if (!testing::Test::HasFailure())
                    body(random_tensor(type, shape, 1, 0, 99), selections[k], form);
            }
}

} // namespace

TEST(Index, Reads) {
    for_each_selection([](const Tensor &x, const Keys &keys, Form form) {
        check(form, {x}, [&](af_array *out, const af_array *in) { return read(out, in[0], keys); },
              {taken(x, keys)});
    });
}

TEST(Index, MissingIndicesAreSpansOnlyBesideAnArray) {
    Tensor x = random_tensor(f32, shape);
    Array in(x), part;
    Key rows = column(s32, {3, 1});
    ASSERT_OK(read(part.out(), in, {rows, span}));
    EXPECT_SAME(part, taken(x, {rows, span, span, span}));
    std::array<af_seq, 2> sequences = {af_make_seq(1, 3, 1), af_span};
    ASSERT_OK(af_index(part.out(), in, 2, sequences.data()));
    EXPECT_SAME(part, taken(x, {{1, 3, 1}, span}));
}

TEST(Index, UnitStepsGiveAView) {
    Array x(random_tensor(f32, shape)), part;
    size_t before = locked_buffers();
    ASSERT_OK(read(part.out(), x, {{1, 5, 1}, {0, 4, 2}}));
    EXPECT_EQ(locked_buffers(), before);
    ASSERT_OK(read(part.out(), x, {{1, 5, 2}, span}));
    EXPECT_EQ(locked_buffers(), before + 1);
}

TEST(Index, AnArrayKeyCostsOneBufferToReadAndNoneToWrite) {
    auto allocated = [] {
        size_t buffers = 0;
        EXPECT_OK(af_device_mem_info(nullptr, &buffers, nullptr, nullptr));
        return buffers;
    };
    Array x(random_tensor(f32, 9)), values(Tensor(f32, 2)), part;
    Keys keys = {column(u32, {3, 1})};
    ASSERT_OK(af_device_gc());
    size_t before = allocated();
    ASSERT_OK(write(x.address(), x, keys, values));
    EXPECT_EQ(allocated(), before);
    ASSERT_OK(read(part.out(), x, keys));
    EXPECT_EQ(allocated(), before + 1);
}

TEST(Index, AnArrayKeyDoesNotCopyAView) {
    Tensor x = random_tensor(f32, shape);
    Keys keys = {column(s32, {4, 0}), {1, 2, 1}, span, span};
    Array view(x, Form::strided), part;
    size_t before = locked_buffers();
    KernelCounter kernels;
    ASSERT_OK(read(part.out(), view, keys));
    EXPECT_EQ(locked_buffers(), before + 1);
    EXPECT_SAME(part, taken(x, keys));
    EXPECT_EQ(kernels.launched(), 1);
}

TEST(Index, LookupReflectsPositionsOfEveryType) {
    Tensor x = random_tensor(f32, {7, 5, 2});
    for (af_dtype type : sample(without(real_types(), {b8})))
        for (unsigned axis : {0, 1}) {
            SCOPED_TRACE(name_of(type));
            Tensor positions = random_integers(type, {1, 40}, 2, -30, 30);
            Keys keys(4, span);
            keys[axis] = positions;
            keys[axis].reflected = true;
            check(Form::packed, {x, positions},
                  [&](af_array *out, const af_array *in) { return af_lookup(out, in[0], in[1], axis); },
                  {taken(x, keys)});
        }
}

TEST(Assign, WritesInPlaceAndLeavesOtherHandlesAlone) {
    for_each_selection([](const Tensor &x, const Keys &keys, Form form) {
        Tensor values = random_tensor(x.type, places(x.dims, keys).dims, 2, 100, 200);
        for (bool watched : {false, true}) {
            Array lhs(x, form), other = watched ? lhs : Array(x);
            af_array handle = lhs;
            ASSERT_OK(write(lhs.address(), lhs, keys, Array(values, form)));
            EXPECT_EQ(lhs, handle);
            EXPECT_SAME(lhs, assigned(x, keys, values));
            EXPECT_SAME(other, x);
        }
    });
}

TEST(Assign, ToANewHandleCopiesOnlyWhileTheOldOneIsHeld) {
    Tensor x = random_tensor(f32, 9), value = column(f32, {100});
    Array lhs(x), rhs(value), other = lhs, result;
    const af_seq first = {0, 0, 1};
    ASSERT_OK(af_assign_seq(result.out(), lhs, 1, &first, rhs));
    EXPECT_SAME(result, assigned(x, {{0, 0, 1}}, value));
    EXPECT_SAME(lhs, x);
    other.reset();
    size_t before = locked_buffers();
    ASSERT_OK(af_assign_seq(other.out(), lhs, 1, &first, rhs));
    lhs.reset();
    EXPECT_EQ(locked_buffers(), before);
    EXPECT_SAME(other, download(result));
}

TEST(Index, NegativePositionsCountFromTheEnd) {
    for (af_dtype type : sample({s8, s32, f32, s16, s64, f64})) {
        Array x(column(f32, {10, 20, 30})), part;
        ASSERT_OK(read(part.out(), x, {column(type, {-1, -3, 1})}));
        EXPECT_SAME(part, column(f32, {30, 10, 20}));
        ASSERT_OK(write(x.address(), x, {column(type, {-1})}, Array(column(f32, {7}))));
        EXPECT_SAME(x, column(f32, {10, 20, 7}));
    }
}

TEST(Assign, APositionOutOfRangeWritesNothing) {
    Tensor x = random_tensor(f32, {3, 2});
    for (const Tensor &outside : {column(s32, {3}), column(s32, {-4}), column(u32, {4294967295.0}),
                                  column(s64, {4294967296.0}), column(f32, {NAN}), column(f32, {1e20})}) {
        Array lhs(x);
        ASSERT_OK(write(lhs.address(), lhs, {outside, {0, 0, 1}}, Array(column(f32, {7}))));
        EXPECT_ERROR_SAYING(AF_ERR_SIZE, "af_assign_gen", af_sync(-1));
        EXPECT_SAME(lhs, x);
    }
}

TEST(Assign, AVectorTakesAnyVectorOrOneElement) {
    Tensor x = random_tensor(f32, {4, 5});
    for (const Keys &keys : std::vector<Keys>{{{2, 2, 1}, span}, {column(s32, {1}), span}})
        for (const Tensor &values :
             {random_tensor(f32, 5, 2), random_tensor(f32, {1, 1, 5}, 3), column(f32, {7})}) {
            Array lhs(x);
            ASSERT_OK(write(lhs.address(), lhs, keys, Array(values)));
            EXPECT_SAME(lhs, assigned(x, keys, values));
        }
}

TEST(Assign, SequencesConvertTheValues) {
    Array lhs(column(s16, {1, 2, 3}));
    ASSERT_OK(write(lhs.address(), lhs, {{1, 2, 1}}, Array(column(f32, {7.5, -8.5}))));
    EXPECT_SAME(lhs, column(s16, {1, 7, -8}));
}

TEST(Assign, ReadsEverythingBeforeItWrites) {
    const dim_t n = 70001;
    Tensor x = generate(s32, n, [](dim_t i) { return n - 1 - i; });
    Tensor rising = generate(s32, n, [](dim_t i) { return i; });
    for (const Key &backwards : Keys{{-1, 0, -1}, x}) {
        Array lhs(x);
        ASSERT_OK(write(lhs.address(), lhs, {backwards}, lhs));
        EXPECT_SAME(lhs, rising);
    }

    Array lhs(x), head, negated;
    ASSERT_OK(read(head.out(), lhs, {{0, -2, 1}}));
    ASSERT_OK(af_bitnot(negated.out(), head));
    head.reset();
    ASSERT_OK(write(lhs.address(), lhs, {{1, -1, 1}}, negated));
    EXPECT_SAME(lhs, generate(s32, n, [](dim_t i) { return i ? ~(n - i) : n - 1; }));

    Array own_key(x);
    af_index_t index{};
    index.idx.arr = own_key;
    ASSERT_OK(af_assign_gen(own_key.address(), own_key, 1, &index, own_key));
    EXPECT_SAME(own_key, rising);
}

TEST(Index, IndexersStartAsSpans) {
    Tensor x = random_tensor(f32, shape);
    Key rows = column(s32, {3, 1});
    const af_seq columns = {1, 5, 2};
    af_index_t *indexers = nullptr;
    Array part;
    ASSERT_OK(af_create_indexers(&indexers));
    EXPECT_OK(af_set_array_indexer(indexers, rows.array, 0));
    EXPECT_OK(af_set_seq_indexer(indexers, &columns, 1, false));
    EXPECT_OK(af_set_seq_param_indexer(indexers, 1, 1, 1, 3, false));
    EXPECT_ERROR(AF_ERR_ARG, af_set_seq_indexer(indexers, &columns, 4, false));
    EXPECT_OK(af_index_gen(part.out(), Array(x), 4, indexers));
    EXPECT_SAME(part, taken(x, {rows, {1, 5, 2}, span, {1, 1, 1}}));
    EXPECT_OK(af_release_indexers(indexers));
}

TEST(Index, RefusesBadArguments) {
    Tensor tensor = random_tensor(f32, {4, 3});
    Array x(tensor), one(Tensor(f32, 1));
    for (const Key &key :
         Keys{{-5, 1, 1}, {2, 1, 1}, {1, 2, -1}, {0, 2, 0}, {0, 2, 0.5}, {NAN, 2, 1}, {0, 2, NAN}})
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "index 0", read(out, x, {key, span}));
    for (const Key &key : Keys{{0, 3, 1}, {3, 0, -1}, {0, INFINITY, 1}}) {
        EXPECT_ERROR_SAYING(AF_ERR_SIZE, "index 1", read(out, x, {span, key}));
        EXPECT_ERROR_SAYING(AF_ERR_SIZE, "index 1", write(out, x, {{0, 0, 1}, key}, one));
    }
    EXPECT_ERROR(AF_ERR_ARG, read(out, x, Keys(5, span)));
    EXPECT_ERROR(AF_ERR_ARG, af_index(out, x, 1, nullptr));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "af_where", read(out, x, {Tensor(b8, 2)}));
    EXPECT_ERROR(AF_ERR_ARG, read(out, x, {Tensor(c32, 2)}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "vector", af_lookup(out, x, x, 0));
    EXPECT_ERROR(AF_ERR_ARG, af_lookup(out, x, nullptr, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "rhs", write(out, x, {span, span}, one));
    EXPECT_ERROR(AF_ERR_SIZE, write(out, x, {span, span, span}, x));
    EXPECT_ERROR(AF_ERR_TYPE, write(out, x, {span}, Array(Tensor(c32, 1))));
    EXPECT_ERROR(AF_ERR_ARG, write(out, x, {Tensor(s32, 1)}, Array(Tensor(s32, 1))));
    EXPECT_ERROR(AF_ERR_ARG, write(nullptr, x, {span}, one));
    EXPECT_SAME(x, tensor);
}

TEST(SliceAt, ReadsAndWritesFromThePositionInAnArray) {
    sweep(all_types(), {{5, 6, 4}}, [](af_dtype type, Dims dims, Form form) {
        Tensor whole = random_tensor(type, dims);
        for (int axis = 0; axis < 3; axis++) {
            Dims part = dims.with(axis, 2);
            dim_t first = dims[axis] - 2 - axis % 2;
            Array x(whole, form), start(column(axis ? s16 : u64, {Real(axis ? first - dims[axis] : first)})),
                y;
            Tensor values = random_tensor(type, part, 2), expected = whole;
            auto place = [&](dim_t i) {
                Dims own = part.coordinates(i);
                return dims.place(own.with(axis, own[axis] + first));
            };
            ASSERT_OK(afx_slice_at(y.out(), x, start, 2, axis));
            ASSERT_OK(afx_assign_at(x.address(), x, start, Array(values, form), axis));
            for (dim_t i = 0; i < values.size(); i++) expected[place(i)] = values[i];
            EXPECT_SAME(y, generate(type, part, [&](dim_t i) { return whole[place(i)]; }));
            EXPECT_SAME(x, expected);
        }
    });
}

TEST(SliceAt, SlicesOutsideAreALateErrorAndAreNotWritten) {
    Tensor whole = column(f32, {1, 2, 3});
    float values[3];
    for (Real first : {2.0, -1.0, -4.0, 0x1p40}) {
        Array x(whole), start(column(s64, {first})), y;
        ASSERT_OK(afx_slice_at(y.out(), x, start, 2, 0));
        EXPECT_ERROR_SAYING(AF_ERR_SIZE, "afx_slice_at", af_get_data_ptr(values, y));
        ASSERT_OK(afx_assign_at(x.address(), x, start, Array(column(f32, {8, 9})), 0));
        EXPECT_ERROR_SAYING(AF_ERR_SIZE, "afx_assign_at", af_get_data_ptr(values, x));
        EXPECT_SAME(x, whole);
    }
}

TEST(SliceAt, RefusesBadArguments) {
    Array x(Tensor(f32, {4, 3})), start(Tensor(s32, 1));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "start", afx_slice_at(out, x, Array(Tensor(f32, 1)), 1, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "one element", afx_slice_at(out, x, Array(Tensor(s32, 2)), 1, 0));
    for (dim_t length : {-1, 4})
        EXPECT_ERROR_SAYING(AF_ERR_SIZE, "fit", afx_slice_at(out, x, start, length, 1));
    EXPECT_ERROR(AF_ERR_ARG, afx_slice_at(out, x, start, 1, 4));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "differ only", afx_assign_at(out, x, start, Array(Tensor(f32, 3)), 1));
    EXPECT_ERROR(AF_ERR_ARG, afx_assign_at(out, x, start, Array(Tensor(s32, 4)), 1));
    EXPECT_ERROR(AF_ERR_ARG, afx_assign_at(nullptr, x, start, x, 1));
}
