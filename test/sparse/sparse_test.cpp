// Sparse matrices: making, converting and computing with them.
#include <map>
#include <random>
#include <thread>

#include "support/linear.h"

namespace {

constexpr af_storage csr = AF_STORAGE_CSR, coo = AF_STORAGE_COO, csc = AF_STORAGE_CSC;
constexpr af_mat_prop none = AF_MAT_NONE;
using Values = std::vector<Value>;

// A third full, with the second row and the last column empty.
Tensor thin(af_dtype type, Dims dims, unsigned seed = 1) {
    Tensor x = random_integers(type, dims, seed), keep = random_integers(s32, dims, seed + 100, 0, 2);
    for (dim_t i = 0; i < x.size(); i++)
        if (keep[i] != Value(0) || i % dims[0] == 1 || i / dims[0] == dims[1] - 1) x[i] = 0;
    return x;
}

// The values, rows and columns.
Tensors parts_by_loop(const Tensor &x, af_storage storage) {
    Values values, rows, columns;
    bool by_rows = storage == csr;
    Values *starts = by_rows ? &rows : storage == csc ? &columns : nullptr;
    for (dim_t outer = 0; outer < x.dims[!by_rows]; outer++) {
        if (starts) starts->emplace_back(values.size());
        for (dim_t inner = 0; inner < x.dims[by_rows]; inner++) {
            Dims at = by_rows ? Dims(outer, inner, 0, 0) : Dims(inner, outer, 0, 0);
            if (x.at(at) == Value(0)) continue;
            values.push_back(x.at(at));
            if (storage != csc) columns.emplace_back(at[1]);
            if (!by_rows) rows.emplace_back(at[0]);
        }
    }
    if (starts) starts->emplace_back(values.size());
    return {column(x.type, values), column(s32, rows), column(s32, columns)};
}

af_err from_parts(af_array *out, Dims dims, const Tensors &parts, af_storage storage,
                  Form form = Form::packed) {
    return af_create_sparse_array(out, dims[0], dims[1], Array(parts[0], form), Array(parts[1], form),
                                  Array(parts[2], form), storage);
}

Array sparse_of(const Tensor &x, af_storage storage = csr, Form form = Form::packed) {
    Array sparse;
    EXPECT_OK(from_parts(sparse.out(), x.dims, parts_by_loop(x, storage), storage, form));
    return sparse;
}

Tensor dense_of(af_array sparse) {
    Array dense;
    EXPECT_OK(af_sparse_to_dense(dense.out(), sparse));
    return download(dense);
}

void expect_holds(const Array &sparse, const Tensor &x, af_storage storage) {
    Tensors expected = parts_by_loop(x, storage);
    Array values, rows, columns;
    af_storage actual = AF_STORAGE_DENSE;
    ASSERT_OK(af_sparse_get_info(values.out(), rows.out(), columns.out(), &actual, sparse));
    EXPECT_EQ(actual, storage);
    EXPECT_EQ(sparse.dims(), x.dims);
    EXPECT_SAME(values, expected[0]);
    EXPECT_SAME(rows, expected[1]);
    EXPECT_SAME(columns, expected[2]);
}

TEST(Sparse, ConvertsBetweenEveryPairOfStorages) {
    sweep(blas_types(), {{1, 2}, {1, 9}, {5, 4}, {37, 300}, {300, 37}},
          [](af_dtype type, Dims dims, Form form) {
              Tensor x = thin(type, dims);
              for (af_storage from : {csr, csc, coo}) {
                  Array sparse, other;
                  ASSERT_OK(af_create_sparse_array_from_dense(sparse.out(), Array(x, form), from));
                  expect_holds(sparse, x, from);
                  EXPECT_SAME(dense_of(sparse), x);
                  for (af_storage to : {csr, csc, coo}) {
                      ASSERT_OK(af_sparse_convert_to(other.out(), sparse, to));
                      expect_holds(other, x, to);
                  }
              }
          });
}

TEST(Sparse, WithNoEntriesIsZero) {
    for (Dims dims : {Dims(3, 4), Dims(0, 0), Dims(0, 2), Dims(2, 0)}) {
        Array sparse, other, y;
        ASSERT_OK(af_create_sparse_array_from_ptr(sparse.out(), dims[0], dims[1], 0, nullptr, nullptr,
                                                  nullptr, f32, csr, afHost));
        for (af_storage storage : {csc, coo}) {
            ASSERT_OK(af_sparse_convert_to(other.out(), sparse, storage));
            EXPECT_SAME(dense_of(other), Tensor(f32, dims));
        }
        ASSERT_OK(af_add(other.out(), sparse, sparse, false));
        expect_holds(other, Tensor(f32, dims), csr);
        ASSERT_OK(af_matmul(y.out(), sparse, Array(random_tensor(f32, {dims[0], 2})), AF_MAT_TRANS, none));
        EXPECT_SAME(y, Tensor(f32, {dims[1], 2}));
    }
}

TEST(Sparse, ComesFromAColumnOneElementOrNone) {
    for (Dims dims : {Dims(5), Dims(1), Dims(0, 3), Dims(3, 0)})
        for (af_storage storage : {csr, csc, coo}) {
            Tensor x = random_integers(f32, dims, 1, 1, 9);
            Array sparse;
            ASSERT_OK(af_create_sparse_array_from_dense(sparse.out(), Array(x), storage));
            expect_holds(sparse, x, storage);
        }
}

TEST(Sparse, KeepsNanInfinityAndStoredZeros) {
    Tensor x(f32, {2, 3}, {NAN, 0, 0, INFINITY, 0, 1});
    Array sparse, sum, y;
    ASSERT_OK(af_create_sparse_array_from_dense(sparse.out(), Array(x), csr));
    expect_holds(sparse, x, csr);
    ASSERT_OK(af_sub(sum.out(), sparse, sparse, false));
    EXPECT_SAME(dense_of(sum), Tensor(f32, {2, 3}, {NAN, 0, 0, NAN, 0, 0}));
    // A stored zero takes part in a product, and a place with no entry does not.
    ASSERT_OK(from_parts(sparse.out(), {2, 1}, {column(f32, {0}), column(s32, {1}), column(s32, {0})}, coo));
    ASSERT_OK(af_matmul(y.out(), sparse, Array(column(f32, {INFINITY})), none, none));
    EXPECT_SAME(y, column(f32, {0, NAN}));
}

TEST(Sparse, ComesFromPointersAndAnswersQuestions) {
    std::array values{5.F, 8.F, 3.F};
    std::array rows{0, 2, 2, 3}, columns{0, 1, 1, 0};
    Array sparse, part;
    ASSERT_OK(af_create_sparse_array_from_ptr(sparse.out(), 3, 2, 3, values.data(), rows.data(),
                                              columns.data(), f32, csr, afHost));
    EXPECT_SAME(dense_of(sparse), Tensor(f32, {3, 2}, {5, 0, 0, 8, 0, 3}));
    dim_t count = 0;
    af_storage storage = coo;
    ASSERT_OK(af_sparse_get_nnz(&count, sparse));
    ASSERT_OK(af_sparse_get_storage(&storage, sparse));
    EXPECT_EQ(count, 3);
    EXPECT_EQ(storage, csr);
    ASSERT_OK(af_sparse_get_values(part.out(), sparse));
    EXPECT_SAME(part, column(f32, {5, 8, 3}));
    ASSERT_OK(af_sparse_get_row_idx(part.out(), sparse));
    EXPECT_SAME(part, column(s32, {0, 2, 2, 3}));
    ASSERT_OK(af_sparse_get_col_idx(part.out(), sparse));
    EXPECT_SAME(part, column(s32, {0, 1, 1}));
}

TEST(Sparse, IsNotChangedThroughItsParts) {
    Array columns(column(s32, {1})), sparse, part;
    ASSERT_OK(af_create_sparse_array(sparse.out(), 1, 2, Array(column(f32, {7})), Array(column(s32, {0, 1})),
                                     columns, csr));
    int outside = 99;
    ASSERT_OK(af_write_array(columns, &outside, sizeof outside, afHost));
    ASSERT_OK(af_sparse_get_col_idx(part.out(), sparse));
    ASSERT_OK(af_write_array(part, &outside, sizeof outside, afHost));
    expect_holds(sparse, Tensor(f32, {1, 2}, {0, 7}), csr);
}

// Each way gives every element of a part a value that no index may have.
af_err overwrite(int way, Array &part) {
    const Tensor bad = generate(download(part).type, part.dims(), [](dim_t) { return 99; });
    const Array values(bad), positions(generate(s32, bad.dims, [](dim_t i) { return i; }));
    const af_index_t key{{positions}, false, false};
    if (way == 0) return af_assign_seq(part.address(), part, 1, &af_span, values);
    if (way == 1) return af_assign_gen(part.address(), part, 1, &key, values);
    if (way == 2) return af_replace(part, Array(Tensor(b8, bad.dims)), values);
    return af_write_array(part, bad.bytes().data(), bad.bytes().size(), afHost);
}

TEST(Sparse, IsNotChangedByAnAssignmentOrAnInPlaceCallOnAPart) {
    const Tensor x(f32, {2, 3}, {1, 0, 0, 2, 3, 4});
    const std::array getters{af_sparse_get_values, af_sparse_get_row_idx, af_sparse_get_col_idx};
    for (af_storage storage : {csr, coo})
        for (int way = 0; way < 4; way++)
            for (size_t i = 0; i < 2 * getters.size(); i++) {
                SCOPED_TRACE(testing::Message()
                             << "storage " << storage << ", way " << way << ", part " << i);
                const Tensors parts = parts_by_loop(x, storage);
                Array given[] = {Array(parts[0]), Array(parts[1]), Array(parts[2])}, asked, sparse;
                ASSERT_OK(af_create_sparse_array(sparse.out(), 2, 3, given[0], given[1], given[2], storage));
                size_t which = i / 2;
                ASSERT_OK(getters.at(which)(asked.out(), sparse));
                Array &written = i % 2 ? asked : given[which], &other = i % 2 ? given[which] : asked;
                ASSERT_OK(overwrite(way, written));
                EXPECT_SAME(written,
                            generate(parts[which].type, parts[which].dims, [](dim_t) { return 99; }));
                EXPECT_SAME(other, parts[which]);
                expect_holds(sparse, x, storage);
            }
}

TEST(Sparse, AddsUpRepeatedEntriesInAnyOrder) {
    Tensor values = column(f32, {1, 2, 4, 8, 16}), columns = column(s32, {1, 0, 1, 1, 1});
    Tensor expected(f32, {2, 2}, {2, 0, 5, 24}), x = column(f32, {1, 10});
    Array sparse, y;
    ASSERT_OK(from_parts(sparse.out(), {2, 2}, {values, column(s32, {0, 3, 5}), columns}, csr));
    EXPECT_SAME(dense_of(sparse), expected);
    ASSERT_OK(af_matmul(y.out(), sparse, Array(x), none, none));
    EXPECT_SAME(y, product(expected, x));
    ASSERT_OK(from_parts(sparse.out(), {2, 2}, {values, column(s32, {1, 0, 0, 1, 0}), columns}, coo));
    EXPECT_SAME(dense_of(sparse), Tensor(f32, {2, 2}, {2, 0, 20, 9}));
}

// The sum at each place, by row and then column.
using Sums = std::map<std::pair<dim_t, dim_t>, Value>;

// Random entries, in which places repeat, and whose rows have these lengths.
struct Triplets {
    Dims dims;
    Tensors parts;
    Values starts{0};
    Sums sums;

    Triplets(af_dtype type, const std::vector<dim_t> &lengths, dim_t width, unsigned seed)
        : dims(static_cast<dim_t>(lengths.size()), width) {
        Values rows;
        for (dim_t row = 0; row < dims[0]; row++) {
            rows.insert(rows.end(), lengths[row], row);
            starts.emplace_back(rows.size());
        }
        auto count = static_cast<dim_t>(rows.size());
        parts = {random_integers(type, count, seed), column(s32, rows),
                 random_integers(s32, count, seed + 100, 0, width - 1)};
        for (dim_t k = 0; k < count; k++) sums[{rows[k].real(), parts[2][k].real()}] += parts[0][k];
    }
    Array as_csr() const {
        Array x;
        EXPECT_OK(from_parts(x.out(), dims, {parts[0], column(s32, starts), parts[2]}, csr));
        return x;
    }
    Array shuffled() const {
        Tensors mixed = parts;
        for (Tensor &part : mixed)
            std::shuffle(part.values.begin(), part.values.end(), std::mt19937(part.values.size()));
        Array x;
        EXPECT_OK(from_parts(x.out(), dims, mixed, coo));
        return x;
    }
};

// It has one entry for each place, in the order of its storage.
void expect_sums(const Array &sparse, const Sums &by_rows, af_storage storage) {
    Sums sums;
    for (const auto &[at, sum] : by_rows) sums[storage == csr ? at : std::pair(at.second, at.first)] = sum;
    Values values, outer, inner;
    for (const auto &[at, sum] : sums) {
        if (storage == coo)
            outer.emplace_back(at.first);
        else
            outer.resize(at.first + 1, values.size());
        inner.emplace_back(at.second);
        values.push_back(sum);
    }
    if (storage != coo) outer.resize(sparse.dims()[storage == csc] + 1, values.size());
    Array parts[3];
    ASSERT_OK(af_sparse_get_info(parts[0].out(), parts[1].out(), parts[2].out(), nullptr, sparse));
    EXPECT_SAME(parts[0], column(sparse.type(), values));
    EXPECT_SAME(parts[1], column(s32, storage == csr ? outer : inner));
    EXPECT_SAME(parts[2], column(s32, storage == csr ? inner : outer));
}

// The body gets rows' lengths and a width: short rows, long ones among those, and mostly empty ones.
void each_skew(const std::function<void(const std::vector<dim_t> &, dim_t)> &body) {
    std::vector<dim_t> brief(3000), sparse(40000);
    for (size_t i = 0; i < brief.size(); i++) brief[i] = static_cast<dim_t>(i % 17);
    sparse[7] = sparse[30000] = 9;
    body(brief, 2000);
    body(brief, 12);
    body({0, 3, 20000, 0, 0, 129, 1}, 15000);
    body(sparse, 50000);
}

TEST(Sparse, AddsUpTripletsAtOnePlace) {
    each_skew([](const std::vector<dim_t> &lengths, dim_t width) {
        Triplets x(thorough() ? c32 : f32, lengths, width, 1);
        Array converted, other;
        for (af_storage storage : {csr, csc}) {
            ASSERT_OK(af_sparse_convert_to(converted.out(), x.shuffled(), storage));
            expect_sums(converted, x.sums, storage);
            for (af_storage next : {csr, csc, coo}) {
                ASSERT_OK(af_sparse_convert_to(other.out(), converted, next));
                expect_sums(other, x.sums, next);
            }
        }
    });
}

TEST(Sparse, KeepsRepeatsInTheirOrderFromRowsToColumns) {
    // Enough for a CPU's threads to share.
    const dim_t count = 150000, width = 3;
    Array sparse, turned, values;
    Tensor columns = generate(s32, count, [&](dim_t k) { return k % width; });
    ASSERT_OK(from_parts(
        sparse.out(), {2, width},
        {generate(f32, count, [](dim_t k) { return k; }), column(s32, {0, 5, count}), columns}, csr));
    ASSERT_OK(af_sparse_convert_to(turned.out(), sparse, csc));
    ASSERT_OK(af_sparse_get_values(values.out(), turned));
    const dim_t each = count / width;
    EXPECT_SAME(values, generate(f32, count, [&](dim_t k) { return k % each * width + k / each; }));
}

TEST(Sparse, NeedsNoMemoryForTheEmptyColumnsOfTriplets) {
    const dim_t width = INT32_MAX - 1;
    Array wide, listed, twice;
    ASSERT_OK(from_parts(wide.out(), {2, width},
                         {column(f32, {1, 2}), column(s32, {0, 1, 2}), column(s32, {width - 1, 4})}, csr));
    auto written = stats().bytes_written;
    ASSERT_OK(af_sparse_convert_to(listed.out(), wide, coo));
    ASSERT_OK(af_add(twice.out(), listed, wide, false));
    expect_sums(twice, {{{0, width - 1}, 2}, {{1, 4}, 4}}, coo);
    EXPECT_LT(stats().bytes_written - written, 1U << 20);
}

TEST(Sparse, ChecksItsStructure) {
    struct Case {
        af_storage storage;
        Values rows, columns;
        af_err code;
        const char *words;
    };
    for (const Case &bad : std::vector<Case>{
             {csr, {0, 1, 2}, {0, 9}, AF_ERR_ARG, "colIdx[1] is 9"},
             {csr, {0, 1, 2}, {-1, 2}, AF_ERR_ARG, "colIdx[0] is -1"},
             {csr, {1, 1, 2}, {0, 1}, AF_ERR_ARG, "rowIdx[0] is 1"},
             {csr, {0, -1, 2}, {0, 1}, AF_ERR_ARG, "rowIdx[1] is -1"},
             {csr, {0, 3, 2}, {0, 1}, AF_ERR_ARG, "rowIdx[1] is 3"},
             {csr, {0, 1, 1}, {0, 1}, AF_ERR_ARG, "rowIdx[2] is 1"},
             {coo, {0, 2}, {0, 1}, AF_ERR_ARG, "rowIdx[1] is 2"},
             {csc, {0, 1}, {0, 2, 1}, AF_ERR_ARG, "colIdx[2] is 1"},
             {csr, {0, 2}, {0, 1}, AF_ERR_SIZE, "rowIdx"},
             {coo, {0, 1}, {0, 1, 1}, AF_ERR_SIZE, "colIdx"},
             {AF_STORAGE_DENSE, {0, 1}, {0, 1}, AF_ERR_ARG, "stype"},
         })
        EXPECT_ERROR_SAYING(bad.code, bad.words,
                            from_parts(out, {2, 2},
                                       {column(f32, {1, 2}), column(s32, bad.rows), column(s32, bad.columns)},
                                       bad.storage));
    EXPECT_ERROR_SAYING(
        AF_ERR_ARG, "rowIdx[2] is 1",
        from_parts(out, {3, 2}, {column(f32, {1, 2}), column(s32, {0, 2, 1, 2}), column(s32, {0, 1})}, csr));
}

TEST(Sparse, RefusesBadArguments) {
    Tensor one = column(f32, {1}), zero = column(s32, {0});
    Array matrix(Tensor(f32, {2, 2})), sparse = sparse_of(thin(f32, {2, 2}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "rowIdx", from_parts(out, {1, 1}, {one, column(f32, {0}), zero}, coo));
    EXPECT_ERROR_SAYING(AF_ERR_DIFF_TYPE, "values", from_parts(out, {1, 1}, {zero, zero, zero}, coo));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "nRows", from_parts(out, {-1, 1}, {one, zero, zero}, coo));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "nCols", from_parts(out, {1, dim_t{1} << 31}, {one, zero, zero}, coo));
    EXPECT_ERROR_SAYING(
        AF_ERR_ARG, "values",
        af_create_sparse_array_from_ptr(out, 1, 1, 1, nullptr, nullptr, nullptr, f32, coo, afHost));
    EXPECT_ERROR(AF_ERR_SIZE, af_create_sparse_array_from_dense(out, Array(Tensor(f32, {2, 2, 2})), csr));
    EXPECT_ERROR(AF_ERR_DIFF_TYPE, af_create_sparse_array_from_dense(out, Array(Tensor(s32, {2, 2})), csr));
    EXPECT_ERROR(AF_ERR_ARG, af_create_sparse_array_from_dense(out, matrix, AF_STORAGE_DENSE));
    EXPECT_ERROR(AF_ERR_ARG, af_sparse_to_dense(out, matrix));
    EXPECT_ERROR(AF_ERR_ARG, af_sparse_get_values(out, matrix));
    EXPECT_ERROR(AF_ERR_ARG, af_matmul(out, matrix, sparse, none, none));
    EXPECT_ERROR(AF_ERR_NOT_SUPPORTED, af_matmul(out, sparse, matrix, none, AF_MAT_TRANS));
    EXPECT_ERROR(AF_ERR_SIZE, af_matmul(out, sparse, Array(Tensor(f32, 3)), none, none));
}

TEST(SparseMatmul, MatchesTheDenseProduct) {
    // Rows, inner length, columns and batches.
    Shapes sizes = {{1, 5, 1}, {7, 5, 1}, {6, 9, 4}, {4, 4, 2, 3}, {3, 14000, 2}, {600, 30, 1}, {5, 70, 19}};
    sweep(blas_types(), sizes, [](af_dtype type, Dims size, Form form) {
        for (af_mat_prop op : {AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS}) {
            Tensor a = thin(type, stored(op, size[0], size[1])),
                   b = random_integers(type, {size[1], size[2], size[3]});
            Tensor expected = product(under(op, a), b);
            for (af_storage storage : {csr, csc, coo}) {
                Array sparse = sparse_of(a, storage, form);
                // A CPU does not sort for the first.
                for (int round = 0; round < 2; round++)
                    check(form, {b},
                          [&](af_array *out, const af_array *in) {
                              return af_matmul(out, sparse, in[0], op, none);
                          },
                          {expected});
            }
        }
    });
}

// The lengths lie on both sides of each at which a row is cut again, and the last factor fills two launches.
TEST(SparseMatmul, TakesRowsOfAnyLength) {
    for (auto [inner, width] : {std::pair<dim_t, dim_t>{50, 1}, {50, 3}, {140000, 9}}) {
        Values starts{0};
        for (Real length : {0, 16, 17, 1, 256, 257, 0, 4096, 4097, 3, 65537, 0})
            starts.push_back(starts.back() + length);
        dim_t rows = static_cast<dim_t>(starts.size()) - 1, count = static_cast<dim_t>(starts.back().real());
        Tensor values = random_integers(f32, count), columns = random_integers(s32, count, 2, 0, inner - 1);
        Tensor x = random_integers(f32, {inner, width}, 3), expected(f32, {rows, width});
        for (dim_t k = 0, row = 0; k < count; k++) {
            while (starts[row + 1].real() <= k) row++;
            for (dim_t j = 0; j < width; j++)
                expected[row + j * rows] += values[k] * x[static_cast<dim_t>(columns[k].real()) + j * inner];
        }
        Array sparse, y;
        ASSERT_OK(from_parts(sparse.out(), {rows, inner}, {values, column(s32, starts), columns}, csr));
        ASSERT_OK(af_matmul(y.out(), sparse, Array(x), none, none));
        EXPECT_SAME(y, expected);
    }
}

TEST(SparseMatmul, SortsForATransposeOnlyOnce) {
    Tensor a = thin(f32, {12, 12}), x = random_integers(f32, 12);
    Array sparse = sparse_of(a), dense(x);
    auto launches = [&](af_mat_prop op) {
        Array y;
        KernelCounter counter;
        EXPECT_OK(af_matmul(y.out(), sparse, dense, op, none));
        EXPECT_SAME(y, product(under(op, a), x));
        return counter.launched();
    };
    std::thread rival([&] { launches(AF_MAT_TRANS); });
    launches(AF_MAT_TRANS);
    rival.join();
    launches(none);
    EXPECT_EQ(launches(AF_MAT_TRANS), launches(none));
}

// Rounded sums would show another order of adding. The lengths lie around those at which a row is cut.
TEST(SparseMatmul, GivesTheSameBitsBeforeAndAfterItSorts) {
    Triplets x(f32, {3, 4095, 4096, 0, 4097, 8192, 70000, 1}, 500, 1);
    x.parts[0] = random_tensor(f32, x.parts[0].dims);
    Array listed = x.shuffled(), by_columns, dense(random_tensor(f32, 500)), first, later;
    ASSERT_OK(af_sparse_convert_to(by_columns.out(), x.as_csr(), csc));
    for (const Array &sparse : {listed, by_columns}) {
        ASSERT_OK(af_matmul(first.out(), sparse, dense, none, none));
        ASSERT_OK(af_matmul(later.out(), sparse, dense, none, none));
        EXPECT_SAME(later, download(first));
    }
}

TEST(SparseMatmul, DoesNotSortForOneProductOnTheCpu) {
    if (active_backend() != AF_BACKEND_CPU)
        GTEST_SKIP() << "a device's threads cannot share unsorted entries";
    Tensor a = thin(f32, {12, 12}), x = random_integers(f32, 12);
    Array sparse = sparse_of(a), dense(x), y;
    KernelCounter counter;
    ASSERT_OK(af_matmul(y.out(), sparse, dense, AF_MAT_TRANS, none));
    EXPECT_SAME(y, product(under(AF_MAT_TRANS, a), x));
    EXPECT_EQ(counter.launched(), 1);
}

// The matrix [0 1; 2 0]. Its transpose's products read a sorted copy of the values.
class SharedValues : public testing::Test {
  protected:
    void make() {
        ASSERT_OK(af_create_sparse_array(sparse.out(), 2, 2, values, Array(column(s32, {0, 1, 2})),
                                         Array(column(s32, {1, 0})), csr));
    }
    void SetUp() override { make(); }
    Array times_ones(af_array matrix, af_mat_prop op) const {
        Array y;
        EXPECT_OK(af_matmul(y.out(), matrix, ones, op, none));
        return y;
    }
    void expect_values(af_array matrix, Real first, Real second) const {
        EXPECT_SAME(times_ones(matrix, none), column(f32, {first, second}));
        EXPECT_SAME(times_ones(matrix, AF_MAT_TRANS), column(f32, {second, first}));
    }
    // As an output argument.
    static void write(Array &target, Real first, Real second) {
        float alpha = 1, beta = 0;
        EXPECT_OK(af_gemm(target.address(), none, none, &alpha, Array(column(f32, {first, second})),
                          Array(column(f32, {1})), &beta));
    }

    Array values{column(f32, {1, 2})}, ones{column(f32, {1, 1})}, sparse;
};

TEST_F(SharedValues, AreSeenWhenWrittenInPlace) {
    expect_values(sparse, 1, 2);
    write(values, 3, 4);
    expect_values(sparse, 3, 4);
    Array asked;
    ASSERT_OK(af_sparse_get_values(asked.out(), sparse));
    write(asked, 5, 6);
    expect_values(sparse, 5, 6);
    EXPECT_SAME(values, column(f32, {5, 6}));
    write(values, 7, 8);
    EXPECT_SAME(asked, column(f32, {7, 8}));

    // They are sorted once for each write.
    expect_values(sparse, 7, 8);
    KernelCounter counter;
    expect_values(sparse, 7, 8);
    EXPECT_EQ(counter.launched(), 2);
}

TEST_F(SharedValues, StayAsTheyWereForEarlierResults) {
    Array plain = times_ones(sparse, none), transposed = times_ones(sparse, AF_MAT_TRANS), dense, made[4];
    ASSERT_OK(af_sparse_to_dense(dense.out(), sparse));
    ASSERT_OK(af_sparse_convert_to(made[0].out(), sparse, csr));
    ASSERT_OK(af_sparse_convert_to(made[1].out(), sparse, coo));
    ASSERT_OK(af_cast(made[2].out(), sparse, f32));
    ASSERT_OK(af_copy_array(made[3].out(), sparse));
    write(values, 3, 4);
    EXPECT_SAME(plain, column(f32, {1, 2}));
    EXPECT_SAME(transposed, column(f32, {2, 1}));
    EXPECT_SAME(dense, Tensor(f32, {2, 2}, {0, 2, 1, 0}));
    for (const Array &matrix : made) expect_values(matrix, 1, 2);
    expect_values(sparse, 3, 4);
}

TEST_F(SharedValues, AreNotChangedThroughOtherArraysOnTheirMemory) {
    for (int way = 0; way < 4; way++) {
        SCOPED_TRACE(way);
        make();
        expect_values(sparse, 1, 2);
        Array other, converted;
        if (way == 0 || way == 3) {
            other = values;
        } else if (way == 1) {
            ASSERT_OK(af_flat(other.out(), values));
        } else {
            ASSERT_OK(af_sparse_convert_to(converted.out(), sparse, csr));
            ASSERT_OK(af_sparse_get_values(other.out(), converted));
        }
        af_seq first = {0, 0, 1};
        if (way == 3)
            ASSERT_OK(af_assign_seq(other.address(), other, 1, &first, Array(column(f32, {3}))));
        else
            write(other, 3, 2);
        EXPECT_SAME(other, column(f32, {3, 2}));
        expect_values(sparse, 1, 2);
    }
}

TEST_F(SharedValues, StaySharedWhenACopyIsWritten) {
    Array copy = values;
    write(copy, 3, 4);
    write(values, 5, 6);
    expect_values(sparse, 5, 6);
    EXPECT_SAME(copy, column(f32, {3, 4}));
}

TEST_F(SharedValues, AreSeenThroughALockedPointer) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "The host writes through the pointer.";
    expect_values(sparse, 1, 2);
    Array before = times_ones(sparse, none), cast;
    void *memory = nullptr;
    ASSERT_OK(af_lock_array(values));
    ASSERT_OK(af_get_raw_ptr(&memory, values));
    ASSERT_OK(af_cast(cast.out(), sparse, f32));
    Array between = times_ones(sparse, AF_MAT_TRANS);
    for (float first : {3.0F, 4.0F}) {
        *static_cast<float *>(memory) = first;
        expect_values(sparse, first, 2);
    }
    EXPECT_SAME(before, column(f32, {1, 2}));
    EXPECT_SAME(between, column(f32, {2, 1}));
    expect_values(cast, 1, 2);
    ASSERT_OK(af_unlock_array(values));
}

TEST(SparseMatmul, RepeatsToTheBit) {
    Array sparse = sparse_of(random_tensor(f32, {300, 300})), first, again;
    for (dim_t columns : {1, 3}) {
        Array x(random_tensor(f32, {300, columns}));
        ASSERT_OK(af_matmul(first.out(), sparse, x, AF_MAT_TRANS, none));
        ASSERT_OK(af_matmul(again.out(), sparse, x, AF_MAT_TRANS, none));
        EXPECT_SAME(again, download(first));
    }
}

TEST(Sparse, MayHaveMoreThan2To32Elements) {
    constexpr dim_t side = 70000, last = side - 1;
    Array sparse, by_rows, twice, values, columns;
    ASSERT_OK(from_parts(
        sparse.out(), {side, side},
        {column(f32, {1, 2, 3}), column(s32, {last, 61357, 0}), column(s32, {last, 0, 60000})}, coo));
    ASSERT_OK(af_sparse_convert_to(by_rows.out(), sparse, csr));
    ASSERT_OK(af_add(twice.out(), by_rows, by_rows, false));
    ASSERT_OK(af_sparse_get_info(values.out(), nullptr, columns.out(), nullptr, twice));
    EXPECT_SAME(values, column(f32, {6, 4, 2}));
    EXPECT_SAME(columns, column(s32, {60000, 0, last}));
}

TEST(SparseArithmetic, MergesRowsOfAnyLengthAndOrder) {
    each_skew([](const std::vector<dim_t> &lengths, dim_t width) {
        Triplets a(f32, lengths, width, 1), b(thorough() ? f64 : f32, lengths, width, 2);
        Sums expected = a.sums;
        for (const auto &[at, sum] : b.sums) expected[at] -= sum;
        Array difference, sum;
        ASSERT_OK(af_sub(difference.out(), a.as_csr(), b.shuffled(), false));
        expect_sums(difference, expected, csr);
        ASSERT_OK(af_sub(sum.out(), a.shuffled(), b.as_csr(), false));
        expect_sums(sum, expected, coo);
        // Each place is now in both, so every other cut of the work falls between two that belong together.
        ASSERT_OK(af_add(sum.out(), difference, difference, false));
        for (auto &entry : expected) entry.second *= 2;
        expect_sums(sum, expected, csr);
    });
}

TEST(SparseArithmetic, MatchesDenseArithmetic) {
    for (af_dtype type : thorough() ? sample(blas_types()) : Types{f32}) {
        Tensor a = thin(type, {9, 14}, 1), b = thin(type, a.dims, 2);
        Tensor full = generate(type, a.dims, [](dim_t i) { return 1 << i % 3; });
        auto each = [&](const Tensor &x, auto op, const Tensor &y) {
            return generate(type, x.dims, [&](dim_t i) { return op(x[i], y[i]); });
        };
        Array result, dense(full);
        for (af_storage storage : {csr, csc, coo}) {
            Array sparse = sparse_of(a, storage);
            ASSERT_OK(af_add(result.out(), sparse, sparse, false));
            expect_holds(result, each(a, std::plus(), a), storage);
            for (af_storage other : {csr, csc, coo}) {
                ASSERT_OK(af_sub(result.out(), sparse, sparse_of(b, other), false));
                EXPECT_SAME(dense_of(result), each(a, std::minus(), b));
            }
            ASSERT_OK(af_add(result.out(), sparse, dense, false));
            EXPECT_SAME(result, each(a, std::plus(), full));
            ASSERT_OK(af_sub(result.out(), dense, sparse, false));
            EXPECT_SAME(result, each(full, std::minus(), a));
            ASSERT_OK(af_mul(result.out(), dense, sparse, false));
            expect_holds(result, each(a, std::multiplies(), full), storage);
            ASSERT_OK(af_div(result.out(), sparse, dense, false));
            expect_holds(result, each(a, std::divides(), full), storage);
            EXPECT_ERROR(AF_ERR_NOT_SUPPORTED, af_div(out, dense, sparse, false));
            EXPECT_ERROR(AF_ERR_NOT_SUPPORTED, af_mul(out, sparse, sparse, false));
            EXPECT_ERROR(AF_ERR_SIZE, af_add(out, sparse, Array(Tensor(type, {9, 13})), false));
        }
    }
}

} // namespace
