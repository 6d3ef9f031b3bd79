// The functions that are more than one call of the C API, but for those on signals.
#include <initializer_list>
#include <limits>

#include "cpp/support.hpp"

namespace af {
using namespace detail;

// Memory

void *detail::allocate(af_err (*allocator)(void **, dim_t), size_t elements, size_t size) {
    if (elements > std::numeric_limits<dim_t>::max() / size)
        fail(AF_ERR_NO_MEM, std::to_string(elements) + " elements are more than memory can hold");
    return ask(allocator, elements * size);
}

void *alloc(size_t elements, dtype type) { return allocate(af_alloc_device, elements, getSizeOf(type)); }
void *pinned(size_t elements, dtype type) { return allocate(af_alloc_pinned, elements, getSizeOf(type)); }
void *allocHost(size_t elements, dtype type) { return allocate(af_alloc_host, elements, getSizeOf(type)); }

dim4 getStrides(const array &in) {
    dim4 strides;
    check(af_get_strides(&strides[0], &strides[1], &strides[2], &strides[3], in.get()));
    return strides;
}

void print(const char *exp, const array &arr) { print(exp, arr, 4); }

// Rearranging

array moddims(const array &in, const dim4 &dims) {
    return moddims(in, dims == dim4() ? 0 : AF_MAX_DIMS, dims.get());
}

array diag(const array &in, int num, bool extract) {
    return make(extract ? af_diag_extract : af_diag_create, in.get(), num);
}

static array joinAll(int dim, std::initializer_list<af_array> parts) {
    return make(af_join_many, dim, parts.size(), parts.begin());
}

array join(int dim, const array &first, const array &second, const array &third) {
    return joinAll(dim, {first.get(), second.get(), third.get()});
}

array join(int dim, const array &first, const array &second, const array &third, const array &fourth) {
    return joinAll(dim, {first.get(), second.get(), third.get(), fourth.get()});
}

array tile(const array &in, const dim4 &dims) {
    for (const dim_t times : dims.dims)
        if (times != static_cast<unsigned>(times))
            fail(AF_ERR_ARG, "cannot tile " + std::to_string(times) + " times");
    return tile(in, dims[0], dims[1], dims[2], dims[3]);
}

// Linear algebra

array matmulNT(const array &lhs, const array &rhs) { return matmul(lhs, rhs, AF_MAT_NONE, AF_MAT_TRANS); }
array matmulTN(const array &lhs, const array &rhs) { return matmul(lhs, rhs, AF_MAT_TRANS, AF_MAT_NONE); }
array matmulTT(const array &lhs, const array &rhs) { return matmul(lhs, rhs, AF_MAT_TRANS, AF_MAT_TRANS); }

// The number of elements in a product that begins and ends with these.
static dim_t sizeOfProduct(const array &first, const array &last) { return first.dims(0) * last.dims(1); }

array matmul(const array &a, const array &b, const array &c) {
    return sizeOfProduct(a, b) < sizeOfProduct(b, c) ? matmul(matmul(a, b), c) : matmul(a, matmul(b, c));
}

array matmul(const array &a, const array &b, const array &c, const array &d) {
    return sizeOfProduct(a, c) < sizeOfProduct(b, d) ? matmul(matmul(a, b, c), d)
                                                     : matmul(a, matmul(b, c, d));
}

void lu(array &out, array &pivot, const array &in, bool is_lapack_piv) {
    array packed = in.copy();
    luInPlace(pivot, packed, is_lapack_piv);
    out = packed;
}

void qr(array &out, array &tau, const array &in) {
    array packed = in.copy();
    qrInPlace(tau, packed);
    out = packed;
}

// Images

array resize(float scale0, float scale1, const array &in, interpType method) {
    const auto scaled = [&](int dim, float factor) {
        return static_cast<dim_t>(toInteger(in.dims(dim) * factor));
    };
    return resize(in, scaled(0, scale0), scaled(1, scale1), method);
}

array resize(float scale, const array &in, interpType method) { return resize(scale, scale, in, method); }

array histogram(const array &in, unsigned nbins) {
    return in.isempty() ? histogram(in, nbins, 0, 1) : histogram(in, nbins, min<double>(in), max<double>(in));
}

array sobel(const array &img, unsigned ker_size, bool isFast) {
    array dx, dy;
    sobel(dx, dy, img, ker_size);
    return isFast ? abs(dx) + abs(dy) : hypot(dx, dy);
}

array confidenceCC(const array &in, const array &seeds, unsigned radius, unsigned multiplier, int iter,
                   double segmentedValue) {
    return confidenceCC(in, seeds.col(0), seeds.col(1), radius, multiplier, iter, segmentedValue);
}

array confidenceCC(const array &in, size_t num_seeds, const unsigned *seedx, const unsigned *seedy,
                   unsigned radius, unsigned multiplier, int iter, double segmentedValue) {
    const dim4 shape(num_seeds);
    return confidenceCC(in, array(shape, seedx), array(shape, seedy), radius, multiplier, iter,
                        segmentedValue);
}

} // namespace af
