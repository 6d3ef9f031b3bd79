// Matrix products and Fourier transforms, by their definitions.
#pragma once

#include "support/harness.h"

inline Types blas_types() { return {f32, f64, c32, c64}; }
inline af_dtype complex_of(af_dtype type) { return type == f64 || type == c64 ? c64 : c32; }

// The shape that is `rows` by `columns` under `op`.
inline Dims stored(af_mat_prop op, dim_t rows, dim_t columns, dim_t d2 = 1, dim_t d3 = 1) {
    return op == AF_MAT_NONE ? Dims(rows, columns, d2, d3) : Dims(columns, rows, d2, d3);
}

inline Tensor under(af_mat_prop op, const Tensor &x) {
    if (op == AF_MAT_NONE) return x;
    Dims dims(x.dims[1], x.dims[0], x.dims[2], x.dims[3]);
    return generate(x.type, dims, [&](dim_t place) {
        Dims at = dims.coordinates(place);
        Value value = x.at({at[1], at[0], at[2], at[3]});
        return op == AF_MAT_CTRANS ? std::conj(value) : value;
    });
}

inline Tensor product(const Tensor &a, const Tensor &b) {
    Dims dims(a.dims[0], b.dims[1], std::max(a.dims[2], b.dims[2]), std::max(a.dims[3], b.dims[3]));
    return generate(a.type == s8 ? f32 : a.type, dims, [&](dim_t place) {
        Dims at = dims.coordinates(place);
        const Value *left = a.values.data() + a.dims.place({at[0], 0, at[2] % a.dims[2], at[3] % a.dims[3]});
        const Value *right = b.values.data() + b.dims.place({0, at[1], at[2] % b.dims[2], at[3] % b.dims[3]});
        Value sum = 0;
        for (dim_t k = 0; k < a.dims[1]; k++) sum += left[k * a.dims[0]] * right[k];
        return sum;
    });
}

// Whole numbers, so that the product is exact in any order.
inline void check_product(af_dtype type, af_mat_prop op_a, Dims a_dims, af_mat_prop op_b, Dims b_dims,
                          Form form) {
    SCOPED_TRACE(testing::Message() << name_of(type) << a_dims << " under " << op_a << b_dims << " under "
                                    << op_b);
    Tensor a = random_integers(type, a_dims, 1), b = random_integers(type, b_dims, 2);
    Tensor expected = product(under(op_a, a), under(op_b, b));
    check(form, {a, b},
          [&](af_array *out, const af_array *in) { return af_matmul(out, in[0], in[1], op_a, op_b); },
          {expected});
    // A small product fuses, but one with a target goes to the library.
    if (expected.type != type || !expected.size()) return;
    Array target(Tensor(type, expected.dims));
    ASSERT_OK(af_gemm(target.address(), op_a, op_b, column(type, {1}).bytes().data(), Array(a, form),
                      Array(b, form), column(type, {0}).bytes().data()));
    EXPECT_SAME(target, expected);
}

// Along each of the first `rank` axes, rounded once at the end. The sign is the exponent's.
inline Tensor fourier(Tensor x, int rank, int sign, Real factor = 1) {
    for (int axis = 0; axis < rank; axis++) {
        dim_t length = x.dims[axis], stride = 1;
        for (int d = 0; d < axis; d++) stride *= x.dims[d];
        std::vector<Value> roots(length), before = x.values;
        for (dim_t k = 0; k < length; k++) roots[k] = std::polar<Real>(1, sign * 2 * M_PIl * k / length);
        for (dim_t place = 0; place < x.size(); place++) {
            dim_t k = place / stride % length;
            x[place] = 0;
            for (dim_t j = 0; j < length; j++)
                x[place] += before[place + (j - k) * stride] * roots[j * k % length];
        }
    }
    return generate(complex_of(x.type), x.dims, [&](dim_t place) { return x[place] * factor; });
}

// An FFT's error is a few roundings of its largest output.
inline Tolerance fft_tolerance(const Tensor &expected) {
    Real largest = 0;
    for (const Value &value : expected.values) largest = std::max(largest, std::abs(value));
    return {16, largest};
}

inline af_err any_fft(af_array *out, af_array in, int rank, int sign, double factor = 1,
                      Dims sizes = {0, 0, 0}) {
    if (rank == 1) return (sign < 0 ? af_fft : af_ifft)(out, in, factor, sizes[0]);
    if (rank == 2) return (sign < 0 ? af_fft2 : af_ifft2)(out, in, factor, sizes[0], sizes[1]);
    return (sign < 0 ? af_fft3 : af_ifft3)(out, in, factor, sizes[0], sizes[1], sizes[2]);
}

inline void check_fft(af_dtype type, Dims dims, int rank, int sign, Form form) {
    SCOPED_TRACE(testing::Message() << name_of(type) << dims << " rank " << rank << " sign " << sign);
    Tensor x = random_tensor(type, dims), expected = fourier(x, rank, sign);
    check(
        form, {x}, [&](af_array *out, const af_array *in) { return any_fft(out, in[0], rank, sign); },
        {expected}, fft_tolerance(expected));
}
