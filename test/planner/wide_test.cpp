// Expressions with so many inputs, outputs or reductions that they fill the tables of a kernel.
#include "support/harness.h"

namespace {

constexpr dim_t period = 251;

// Pairs of narrow matrices, whose columns are all the same, and their products in the type that they compute
// in. On the CPU they are large enough for its longest chains.
class Products {
  public:
    Products(af_dtype narrow, int count) : type(narrow == f16 ? f32 : s32) {
        for (int i = 0; i < count; i++) {
            Tensor a = random_integers(narrow, period, 2 * i), b = random_integers(narrow, period, 2 * i + 1);
            expected.push_back(generate(type, period, [&](dim_t k) { return a[k] * b[k]; }));
            for (const Tensor &x : {a, b}) {
                EXPECT_OK(af_tile(inputs.emplace_back().out(), Array(x), 1, columns, 1, 1));
                EXPECT_OK(af_eval(inputs.back()));
            }
        }
    }

    af_array operator[](size_t i) const {
        af_array a = afx_cast(inputs[2 * i], type), b = afx_cast(inputs[2 * i + 1], type);
        return afx_mul(a, b);
    }

    const af_dtype type;
    const dim_t columns = active_backend() == AF_BACKEND_CPU ? 4178 : 4;
    Tensors expected; // a column of each

  private:
    std::vector<Array> inputs;
};

void expect_columns(af_array actual, const Tensor &column) {
    EXPECT_SAME(afx_min(afx_eval(actual), 1), column);
    EXPECT_SAME(afx_max(actual, 1), column);
}

void for_each_width(const std::function<void(const Products &)> &body) {
    for (af_dtype type : thorough() ? sample({u8, f16, s16, s8, u16, b8}) : Types{u8})
        for (int count : thorough() ? std::vector<int>{19, 50} : std::vector<int>{19}) {
            SCOPED_TRACE(testing::Message() << count << " products of " << name_of(type));
            afx_begin();
            body(Products(type, count));
            ASSERT_OK(afx_end());
        }
}

} // namespace

TEST(Wide, SumOfProducts) {
    for_each_width([](const Products &products) {
        af_array sum = afx_constant(0, afx_dims(period, products.columns), products.type);
        Tensor expected(products.type, period);
        for (size_t i = 0; i < products.expected.size(); i++) {
            sum = afx_add(products[i], sum);
            for (dim_t k = 0; k < period; k++) expected[k] += products.expected[i][k];
        }
        expect_columns(sum, expected);
    });
}

TEST(Wide, ManyOutputs) {
    for_each_width([](const Products &products) {
        std::vector<af_array> outputs(products.expected.size());
        for (size_t i = 0; i < outputs.size(); i++) outputs[i] = products[i];
        ASSERT_OK(af_eval_multiple(int(outputs.size()), outputs.data()));
        for (size_t i = 0; i < outputs.size(); i++) expect_columns(outputs[i], products.expected[i]);
    });
}

TEST(Wide, ManyReductions) {
    for_each_width([](const Products &products) {
        af_array total = afx_constant(0, afx_dims(1), products.type);
        Value expected = 0;
        for (size_t i = 0; i < products.expected.size(); i++) {
            total = afx_add(afx_sum(products[i], 0), total);
            for (Value product : products.expected[i].values) expected += product;
        }
        expect_columns(total, column(products.type, {expected}));
    });
}
