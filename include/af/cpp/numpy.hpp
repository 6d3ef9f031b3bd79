/**
 * @file The C++ forms of numpy.h and keys.h. afx::NAME takes what afx_NAME does, with an af::array for each
 * af_array, and returns arrays that own themselves. It needs no scope, and throws af::exception.
 */
#pragma once

#include <functional>
#include <initializer_list>
#include <utility>
#include <vector>

#include <af/array.h>
#include <af/function.h>

namespace afx {

/** As afx_unique_result. */
struct unique_result {
    af::array values;  /**< The distinct elements. */
    af::array indices; /**< Where each first occurs. */
    af::array inverse; /**< For each element of the input, its position among the values. */
    af::array counts;  /**< How often each occurs. */
};

/** As afx_solution. */
struct solution {
    af::array x;              /**< The solution, or the best guess at it. */
    afx_solver_status status; /**< Check it: a failure to converge throws nothing. */
    dim_t iterations;         /**< That it took. */
    double residual;          /**< |b - A x|. */
};

/** @cond */
namespace detail {
inline af_array raw(const af::array &x) { return x.get(); }
inline af_array raw(const af::array::array_proxy &x) { return x.get(); }
inline af_random_engine raw(const af::randomEngine &engine) { return engine.get(); }
template <typename T> const T &raw(const T &other) { return other; }

template <typename T> afx_operand operand(const T &x) { return afx_from(raw(x)); }
inline afx_operand operand(const af::cfloat &z) { return afx_from_complex(z.real, z.imag, c32); }
inline afx_operand operand(const af::cdouble &z) { return afx_from_complex(z.real, z.imag, c64); }

// Lasts as long as one call. An error leaves it as an exception, and not as a kept error.
class Scope {
  public:
    Scope() { afx_begin(); }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() { afx_end(); }

    af::array own(af_array x) const {
        const af_array kept = afx_keep(x);
        check();
        return af::array(kept);
    }
    dim_t own(dim_t number) const { return check(), number; }
    std::pair<af::array, af::array> own(afx_pair x) const { return {own(x.first), own(x.second)}; }
    unique_result own(afx_unique_result x) const {
        return {own(x.values), own(x.indices), own(x.inverse), own(x.counts)};
    }
    solution own(afx_solution s) const { return {own(s.x), s.status, s.iterations, s.residual}; }

    void check() const {
        const af_err err = afx_error();
        if (!err) return;
        afx_clear_error();
        std::exception_ptr thrown;
        std::swap(thrown, thrownByBody());
        if (thrown) std::rethrow_exception(thrown);
        throw af::exception(afx_error_message(), __FILE__, __LINE__, err);
    }
};

inline std::vector<af_array> handles(const std::vector<af::array> &arrays) {
    std::vector<af_array> list;
    list.reserve(arrays.size());
    for (const af::array &x : arrays) list.push_back(x.get());
    return list;
}
} // namespace detail

#define AFX_FORM(name)                                                                                       \
    template <typename... Arguments>                                                                         \
    auto name(const Arguments &...arguments)                                                                 \
        ->decltype(std::declval<detail::Scope>().own(afx_##name(detail::raw(arguments)...))) {               \
        const detail::Scope scope;                                                                           \
        return scope.own(afx_##name(detail::raw(arguments)...));                                             \
    }
// clang-format off
AFX_FORM(length) AFX_FORM(linspace) AFX_FORM(permute_dims) AFX_FORM(repeat) AFX_FORM(repeat_each)
AFX_FORM(gather) AFX_FORM(take_along_axis) AFX_FORM(reduce) AFX_FORM(nanmean) AFX_FORM(nanmedian)
AFX_FORM(quantile) AFX_FORM(nanquantile) AFX_FORM(cov_matrix) AFX_FORM(searchsorted) AFX_FORM(interp)
AFX_FORM(bincount) AFX_FORM(histogram2d) AFX_FORM(unique_all) AFX_FORM(random_integers)
AFX_FORM(random_permutation) AFX_FORM(random_choice) AFX_FORM(fft_axis) AFX_FORM(ifft_axis) AFX_FORM(rfft)
AFX_FORM(irfft) AFX_FORM(fftshift) AFX_FORM(ifftshift) AFX_FORM(fftfreq) AFX_FORM(rfftfreq)
AFX_FORM(get_window) AFX_FORM(stft) AFX_FORM(istft) AFX_FORM(resample_poly) AFX_FORM(lfilter) AFX_FORM(sosfilt)
#undef AFX_FORM
/** @endcond */

/** As afx_slice(). */
inline afx_key slice(dim_t start, dim_t stop, dim_t step = 1) { return afx_slice_by(start, stop, step); }
// clang-format on

/** As afx_get(). */
template <typename... Keys> af::array get(const af::array &in, const Keys &...keys) {
    const detail::Scope scope;
    return scope.own(afx_get_keys(in.get(), AFX_LIST(afx_key, afx_key_of(detail::raw(keys))...)));
}

/** As afx_set(). */
template <typename Value, typename... Keys> void set(af::array &in, const Value &value, const Keys &...keys) {
    const detail::Scope scope;
    afx_set_keys(in.get(), detail::operand(value), AFX_LIST(afx_key, afx_key_of(detail::raw(keys))...));
    scope.check();
}

/** As afx_concatenate(). */
inline af::array concatenate(const std::vector<af::array> &arrays, int axis) {
    const detail::Scope scope;
    return scope.own(
        afx_concatenate(static_cast<unsigned>(arrays.size()), detail::handles(arrays).data(), axis));
}

/** As afx_einsum(), with each array as an argument. */
template <typename... Arrays> af::array einsum(const char *subscripts, const Arrays &...arrays) {
    const detail::Scope scope;
    return scope.own(afx_einsum(subscripts, afx_arrays(detail::raw(arrays)...)));
}

/** As afx_floor_mod(). */
template <typename A, typename B> af::array floor_mod(const A &a, const B &b) {
    const detail::Scope scope;
    return scope.own(afx_floor_mod_operands(detail::operand(a), detail::operand(b)));
}

/** As afx_floor_div(). */
template <typename A, typename B> af::array floor_div(const A &a, const B &b) {
    const detail::Scope scope;
    return scope.own(afx_floor_div_operands(detail::operand(a), detail::operand(b)));
}

/** As afx_random_gamma(). */
template <typename Shape, typename... Rest> af::array random_gamma(const Shape &shape, const Rest &...rest) {
    const detail::Scope scope;
    return scope.own(afx_random_gamma_operands(detail::operand(shape), detail::raw(rest)...));
}

/** As afx_random_poisson(). */
template <typename Mean, typename... Rest> af::array random_poisson(const Mean &lam, const Rest &...rest) {
    const detail::Scope scope;
    return scope.own(afx_random_poisson_operands(detail::operand(lam), detail::raw(rest)...));
}

/** As afx_random_binomial(). */
template <typename N, typename P, typename... Rest>
af::array random_binomial(const N &n, const P &p, const Rest &...rest) {
    const detail::Scope scope;
    return scope.own(
        afx_random_binomial_operands(detail::operand(n), detail::operand(p), detail::raw(rest)...));
}

/** As afx_operator: a matrix, or anything that can be called with a column. */
class linear_operator {
  public:
    linear_operator() = default;
    /** A dense or sparse matrix. */
    linear_operator(const af::array &dense_or_sparse) : matrix{dense_or_sparse} {}
    /** A function. What it throws passes through the solver. */
    template <typename F, typename = typename std::enable_if<!std::is_convertible<F, af::array>::value>::type>
    linear_operator(F map) : function(std::move(map)) {}

    /** The C form, which lasts as long as this does. */
    afx_operator get() const {
        return {matrix.empty() ? nullptr : matrix[0].get(), function ? apply : nullptr,
                const_cast<linear_operator *>(this)};
    }

  private:
    static af_array apply(af_array x, void *self) {
        try {
            const af::array column(af::detail::ask(af_retain_array, x));
            af_array y = nullptr;
            return afx_take(af_retain_array(&y, static_cast<linear_operator *>(self)->function(column).get()),
                            &y);
        } catch (...) {
            detail::thrownByBody() = std::current_exception();
            afx_check(AF_ERR_UNKNOWN);
            return nullptr;
        }
    }

    std::vector<af::array> matrix; // one, or none
    std::function<af::array(const af::array &)> function;
};

/** @cond */
#define AFX_SOLVER(name)                                                                                     \
    inline solution name(const linear_operator &A, const af::array &b,                                       \
                         afx_solver_options options = afx_solver_options(),                                  \
                         const linear_operator &M = linear_operator()) {                                     \
        const afx_operator given = M.get();                                                                  \
        if (given.matrix || given.function) options.M = given;                                               \
        const detail::Scope scope;                                                                           \
        return scope.own(afx_##name(A.get(), b.get(), &options));                                            \
    }
AFX_SOLVER(cg)
AFX_SOLVER(bicgstab)
AFX_SOLVER(gmres)
#undef AFX_SOLVER
/** @endcond */

} // namespace afx
