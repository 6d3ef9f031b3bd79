// The plain form of the programs, which is how bindings and C++ call the library: af_ functions only, and no
// scopes. Compiled as C++, a program gets this in place of the afx_ calls, and its af_array counts references
// as a Python variable does. A temporary is released by the call that uses it, and a variable's array when
// the variable is assigned or goes out of scope. A program that uses another afx_ call needs a line for it
// here.
#pragma once
#include <af/extensions.h>
#include <af/scope.h> // for the kept error and afx_dims
#include <arrayfire.h>

#include <memory>
#include <utility>
#include <vector>

namespace plain {

class array {
  public:
    array() = default;
    array(std::nullptr_t) {}
    static array owning(af_array handle) {
        array made;
        if (handle) made.handle.reset(handle, af_release_array);
        return made;
    }
    operator af_array() const { return handle.get(); }

  private:
    std::shared_ptr<void> handle;
};

struct pair {
    array first, second;
};

inline void release_if_temporary(array &&used) { used = nullptr; }
template <typename T> void release_if_temporary(const T &) {}

// Calls an af_ function, unless one has failed.
template <typename F, typename... Args> void call(F function, Args &&...args) {
    if (!afx_error()) afx_check(function(args...));
    (release_if_temporary(std::forward<Args>(args)), ...);
}

// Calls one whose first parameter receives a T.
template <typename T, typename F, typename... Args> T result(F function, Args &&...args) {
    T out{};
    call(function, &out, std::forward<Args>(args)...);
    return out;
}

template <typename F, typename... Args> array make(F function, Args &&...args) {
    return array::owning(result<af_array>(function, std::forward<Args>(args)...));
}

template <typename F, typename... Args> pair make_two(F function, Args &&...args) {
    af_array first = nullptr, second = nullptr;
    call(function, &first, &second, std::forward<Args>(args)...);
    return {array::owning(first), array::owning(second)};
}

// A number becomes a constant with the shape and type of the other operand. No program puts a fraction beside
// an array of integers.
inline array constant_like(double number, const array &other) {
    dim_t dims[4] = {};
    call(af_get_dims, dims, dims + 1, dims + 2, dims + 3, other);
    return make(af_constant, number, 4, dims, result<af_dtype>(af_get_type, other));
}

template <typename F> array binary(F function, array a, array b) {
    return make(function, std::move(a), std::move(b), true);
}
template <typename F> array binary(F function, array a, double b) {
    array constant = constant_like(b, a);
    return binary(function, std::move(a), std::move(constant));
}
template <typename F> array binary(F function, double a, array b) {
    array constant = constant_like(a, b);
    return binary(function, std::move(constant), std::move(b));
}

inline array select(array cond, array a, array b) {
    return make(af_select, std::move(cond), std::move(a), std::move(b));
}
inline array select(array cond, array a, double b) {
    return make(af_select_scalar_r, std::move(cond), std::move(a), b);
}
inline array select(array cond, double a, array b) {
    return make(af_select_scalar_l, std::move(cond), a, std::move(b));
}

inline array join_many(int dim, unsigned count, const array *parts) {
    std::vector<af_array> handles(parts, parts + count);
    return make(af_join_many, dim, count, handles.data());
}

// In place.
template <typename F, typename... Args> void assign(F function, af_array to, Args &&...args) {
    call(function, &to, to, std::forward<Args>(args)...);
}

inline double mean_all(array a) {
    double parts[2] = {};
    call(af_mean_all, parts, parts + 1, std::move(a));
    return parts[0];
}

} // namespace plain

#define af_array plain::array
#define afx_pair plain::pair

#undef afx_carry
#undef afx_select
#define afx_begin() ((void)0)
#define afx_end() afx_error()
#define afx_carry(...) ((void)0)
#define afx_keep(a) (a)
#define af_release_array(a) ((a) = nullptr)

#define afx_assign_seq(...) plain::assign(af_assign_seq, __VA_ARGS__)
#define afx_eval(a) plain::call(af_eval, a)
#define afx_get_elements(a) plain::result<dim_t>(af_get_elements, a)
#define afx_join_many plain::join_many
#define afx_mean_all plain::mean_all
#define afx_scatter(out, ...) (plain::assign(afx_scatter, __VA_ARGS__), afx_error())
#define afx_select plain::select

#define afx_add(a, b) plain::binary(af_add, a, b)
#define afx_and(a, b) plain::binary(af_and, a, b)
#define afx_bitand(a, b) plain::binary(af_bitand, a, b)
#define afx_cplx2(a, b) plain::binary(af_cplx2, a, b)
#define afx_div(a, b) plain::binary(af_div, a, b)
#define afx_gt(a, b) plain::binary(af_gt, a, b)
#define afx_lt(a, b) plain::binary(af_lt, a, b)
#define afx_maxof(a, b) plain::binary(af_maxof, a, b)
#define afx_minof(a, b) plain::binary(af_minof, a, b)
#define afx_mul(a, b) plain::binary(af_mul, a, b)
#define afx_pow(a, b) plain::binary(af_pow, a, b)
#define afx_sub(a, b) plain::binary(af_sub, a, b)

#define afx_abs(...) plain::make(af_abs, __VA_ARGS__)
#define afx_cast(...) plain::make(af_cast, __VA_ARGS__)
#define afx_constant(...) plain::make(af_constant, __VA_ARGS__)
#define afx_copy_array(...) plain::make(af_copy_array, __VA_ARGS__)
#define afx_create_array(...) plain::make(af_create_array, __VA_ARGS__)
#define afx_exp(...) plain::make(af_exp, __VA_ARGS__)
#define afx_fft2_c2r(...) plain::make(af_fft2_c2r, __VA_ARGS__)
#define afx_fft2_r2c(...) plain::make(af_fft2_r2c, __VA_ARGS__)
#define afx_floor(...) plain::make(af_floor, __VA_ARGS__)
#define afx_identity(...) plain::make(af_identity, __VA_ARGS__)
#define afx_index(...) plain::make(af_index, __VA_ARGS__)
#define afx_lookup(...) plain::make(af_lookup, __VA_ARGS__)
#define afx_matmul(...) plain::make(af_matmul, __VA_ARGS__)
#define afx_mean(...) plain::make(af_mean, __VA_ARGS__)
#define afx_moddims(...) plain::make(af_moddims, __VA_ARGS__)
#define afx_randn(...) plain::make(af_randn, __VA_ARGS__)
#define afx_range(...) plain::make(af_range, __VA_ARGS__)
#define afx_rsqrt(...) plain::make(af_rsqrt, __VA_ARGS__)
#define afx_shift(...) plain::make(af_shift, __VA_ARGS__)
#define afx_sin(...) plain::make(af_sin, __VA_ARGS__)
#define afx_sqrt(...) plain::make(af_sqrt, __VA_ARGS__)
#define afx_sum(...) plain::make(af_sum, __VA_ARGS__)
#define afx_tanh(...) plain::make(af_tanh, __VA_ARGS__)

#define afx_imin(...) plain::make_two(af_imin, __VA_ARGS__)
