/**
 * @file NumPy's and SciPy's functions that ArrayFire lacks. They are expressions, as in scope.h: they return
 * their results, which the scope owns. docs/numpy.md is the guide.
 *
 * An axis is 0 to 7. Positions and counts are given in any integer type, and returned as s64. A function that
 * "waits" reads a number from the device, so it cannot be recorded.
 */
#pragma once

#include <af/extensions.h>
#include <af/keys.h>
#include <af/random.h>

#ifdef __cplusplus
extern "C" {
#endif

/** As afx_dims(), for axes. */
#define afx_axes(...) AFX_LIST(int, __VA_ARGS__)

/** As afx_dims(), for doubles. */
#define afx_numbers(...) AFX_LIST(double, __VA_ARGS__)

// Making and arranging.

/** `num` evenly spaced numbers, of which the first is `start` and the last is `stop`. */
AFAPI af_array afx_linspace(double start, double stop, dim_t num, af_dtype type);

/** The result's axis d is `axes[d]` of `in`. The list is a permutation of the first `count` axes. */
AFAPI af_array afx_permute_dims(af_array in, unsigned count, const int *axes);

/** Joins arrays along any axis, in the type that they promote to. */
AFAPI af_array afx_concatenate(unsigned count, const af_array *arrays, int axis);

/** Repeats each slice along an axis, or each element with AFX_FLAT. */
AFAPI af_array afx_repeat(af_array in, dim_t repeats, int axis);

/** As afx_repeat(), with a vector that has a count for each slice. It waits. */
AFAPI af_array afx_repeat_each(af_array in, af_array repeats, int axis);

/** NumPy's `take`: the axes of `positions` replace `axis`, which may be AFX_FLAT. */
AFAPI af_array afx_gather(af_array in, af_array positions, int axis);

/** For each element of `positions`, that of `in` at this position along `axis`. The other axes broadcast. */
AFAPI af_array afx_take_along_axis(af_array in, af_array positions, int axis);

// Arithmetic.

/** Python's `a % b`, which has the sign of b. Either may be a number. */
#define afx_floor_mod(a, b) afx_floor_mod_operands(AFX_OPERAND(a), AFX_OPERAND(b))

/** Python's `a // b`, which rounds down. Either may be a number. */
#define afx_floor_div(a, b) afx_floor_div_operands(AFX_OPERAND(a), AFX_OPERAND(b))

/** The function behind afx_floor_mod(). */
AFAPI af_array afx_floor_mod_operands(afx_operand a, afx_operand b);

/** The function behind afx_floor_div(). */
AFAPI af_array afx_floor_div_operands(afx_operand a, afx_operand b);

/**
 * A sum of products of up to 32 arrays, in Einstein's notation: `afx_einsum("ij,jk->ik", afx_arrays(a, b))`.
 * It picks the order that multiplies least. `...` stands for an operand's further axes, so it comes last.
 */
AFAPI af_array afx_einsum(const char *subscripts, unsigned count, const af_array *arrays);

// Statistics.

/** What afx_reduce() gives. The first six are those of af_sum() and its like, so a minimum skips NaN. */
typedef enum {
    AFX_REDUCE_SUM,
    AFX_REDUCE_PRODUCT,
    AFX_REDUCE_MIN,
    AFX_REDUCE_MAX,
    AFX_REDUCE_ALL,
    AFX_REDUCE_ANY,
    AFX_REDUCE_MEAN,
    AFX_REDUCE_NANMEAN, /**< The mean of the elements that are not NaN. */
    AFX_REDUCE_VAR,     /**< Of a population. */
    AFX_REDUCE_STD,     /**< Of a population. */
} afx_reduction;

/** Reduces over several axes at once, and leaves them with length 1. */
AFAPI af_array afx_reduce(af_array in, afx_reduction kind, unsigned count, const int *axes);

/** The mean of the elements that are not NaN, along an axis or with AFX_FLAT; NaN if there are none. */
AFAPI af_array afx_nanmean(af_array in, int axis);

/** Likewise, their median. */
AFAPI af_array afx_nanmedian(af_array in, int axis);

/** Quantiles, each from 0 to 1, by linear interpolation. They lie along the axis, which may be AFX_FLAT. */
AFAPI af_array afx_quantile(af_array in, unsigned count, const double *q, int axis);

/** As afx_quantile(), of the elements that are not NaN. */
AFAPI af_array afx_nanquantile(af_array in, unsigned count, const double *q, int axis);

/** The covariances of a matrix's columns, divided by the number of rows less `ddof`. */
AFAPI af_array afx_cov_matrix(af_array in, dim_t ddof);

/** Where each value would go in an ascending vector: before its equals or, with `right`, after them. */
AFAPI af_array afx_searchsorted(af_array sorted, af_array values, bool right);

/** At each x, the line through the points (xp, fp), which is level beyond their ends. xp ascends. */
AFAPI af_array afx_interp(af_array x, af_array xp, af_array fp);

/** How often each integer from 0 occurs or, unless `weights` is null, the sum of its weights. It waits. */
AFAPI af_array afx_bincount(af_array in, af_array weights, dim_t minlength);

/**
 * The points (x, y) in each cell between ascending edges, or the sum of their weights unless that is null. A
 * cell includes its lower edges, and the last its upper edge too. Points outside are left out.
 */
AFAPI af_array afx_histogram2d(af_array x, af_array y, af_array xedges, af_array yedges, af_array weights);

/** What afx_unique_all() gives. */
typedef struct {
    af_array values;  /**< The distinct elements, ascending, with at most one NaN. */
    af_array indices; /**< The flat position at which each first occurs. */
    af_array inverse; /**< For each element of the input, its position among the values. */
    af_array counts;  /**< How often each occurs. */
} afx_unique_result;

/** The distinct elements of a real array, and where they are. It waits. */
AFAPI afx_unique_result afx_unique_all(af_array in);

// Random numbers. A null engine is the thread's default one.

/** Integers from `low` up to but not including `high`, all equally likely. The type must hold them. */
AFAPI af_array afx_random_integers(long long low, long long high, unsigned ndims, const dim_t *dims,
                                   af_dtype type, af_random_engine engine);

/** The numbers from 0 to n - 1 in a random order. */
AFAPI af_array afx_random_permutation(dim_t n, af_random_engine engine);

/**
 * `size` slices of `in` along axis 0, picked with or without replacement. Unless `p` is null it holds their
 * probabilities, which need not add up to 1, and then the call waits.
 */
AFAPI af_array afx_random_choice(af_array in, dim_t size, bool replace, af_array p, af_random_engine engine);

/**
 * `afx_random_gamma(shape, afx_dims(...), type, engine)` gives gamma variates of scale 1. Here and in the
 * next two, a parameter is a number, or an array that broadcasts. A number out of range is an error; in an
 * array it gives NaN, or a count of -1.
 */
#define afx_random_gamma(shape, ...) afx_random_gamma_operands(AFX_OPERAND(shape), __VA_ARGS__)

/** `afx_random_poisson(lam, afx_dims(...), engine)` gives counts whose mean is `lam`, at most 2^52. */
#define afx_random_poisson(lam, ...) afx_random_poisson_operands(AFX_OPERAND(lam), __VA_ARGS__)

/** `afx_random_binomial(n, p, afx_dims(...), engine)` counts the successes in n trials, at most 2^52. */
#define afx_random_binomial(n, p, ...)                                                                       \
    afx_random_binomial_operands(AFX_OPERAND(n), AFX_OPERAND(p), __VA_ARGS__)

/** The function behind afx_random_gamma(). */
AFAPI af_array afx_random_gamma_operands(afx_operand shape, unsigned ndims, const dim_t *dims, af_dtype type,
                                         af_random_engine engine);

/** The function behind afx_random_poisson(). */
AFAPI af_array afx_random_poisson_operands(afx_operand lam, unsigned ndims, const dim_t *dims,
                                           af_random_engine engine);

/** The function behind afx_random_binomial(). */
AFAPI af_array afx_random_binomial_operands(afx_operand n, afx_operand p, unsigned ndims, const dim_t *dims,
                                            af_random_engine engine);

// Signals. Integers and floats of 16 bits become f32 or, from 64 bits, f64. Real and complex operands mix.

/** The Fourier transform along an axis, which is first cut or padded to n elements unless n is 0. */
AFAPI af_array afx_fft_axis(af_array in, dim_t n, int axis);

/** The inverse of afx_fft_axis(), which divides by n. */
AFAPI af_array afx_ifft_axis(af_array in, dim_t n, int axis);

/** The first n / 2 + 1 elements of afx_fft_axis(), for a real array. */
AFAPI af_array afx_rfft(af_array in, dim_t n, int axis);

/** The inverse of afx_rfft(), with n elements. An n of 0 stands for twice the length, less 2. */
AFAPI af_array afx_irfft(af_array in, dim_t n, int axis);

/** Moves frequency 0 to the middle of each of these axes. */
AFAPI af_array afx_fftshift(af_array in, unsigned count, const int *axes);

/** The inverse of afx_fftshift(). */
AFAPI af_array afx_ifftshift(af_array in, unsigned count, const int *axes);

/** The frequencies of afx_fft_axis() for n samples that lie d apart. */
AFAPI af_array afx_fftfreq(dim_t n, double d, af_dtype type);

/** The same for afx_rfft(). */
AFAPI af_array afx_rfftfreq(dim_t n, double d, af_dtype type);

/** The windows of afx_get_window(). */
typedef enum {
    AFX_WINDOW_BOXCAR,
    AFX_WINDOW_BARTLETT,
    AFX_WINDOW_HANN,
    AFX_WINDOW_HAMMING,
    AFX_WINDOW_BLACKMAN,
    AFX_WINDOW_BLACKMANHARRIS,
    AFX_WINDOW_KAISER,   /**< The parameter is beta, from 0 to 80. */
    AFX_WINDOW_GAUSSIAN, /**< The parameter is the standard deviation, in samples. */
    AFX_WINDOW_TUKEY,    /**< The parameter is the share that is tapered, from 0 to 1. */
} afx_window;

/** A window of n samples: periodic, as spectra need, or else symmetric, as filters do. */
AFAPI af_array afx_get_window(afx_window kind, double parameter, dim_t n, bool periodic, af_dtype type);

/**
 * The short-time Fourier transform of each column: frequencies by segments, and then the further axes of
 * `in`. Segments are as long as the window and share `noverlap` samples, and the first is centred on sample
 * 0. Each is padded to `nfft` unless that is 0, and divided by the window's sum. A real signal's is
 * one-sided.
 */
AFAPI af_array afx_stft(af_array in, af_array window, dim_t noverlap, dim_t nfft);

/** The inverse of afx_stft(). A one-sided one gives a real signal. It may end with zeros that filled a
 * segment. */
AFAPI af_array afx_istft(af_array in, af_array window, dim_t noverlap, dim_t nfft, bool onesided);

/** Changes the sample rate by up / down along an axis, through SciPy's default low-pass filter. */
AFAPI af_array afx_resample_poly(af_array in, dim_t up, dim_t down, int axis);

/**
 * Filters along an axis by the numerator b and the denominator a, and gives the result and the final state.
 * `zi` is null to start at rest. A state has the shape of `in`, with the filter's order as the axis's length.
 */
AFAPI afx_pair afx_lfilter(af_array b, af_array a, af_array in, int axis, af_array zi);

/**
 * As afx_lfilter(), by second-order sections: each row of `sos` is b0, b1, b2, a0, a1, a2. A state has the
 * sections along axis 0, and then the shape of `in` with 2 as the axis's length.
 */
AFAPI afx_pair afx_sosfilt(af_array sos, af_array in, int axis, af_array zi);

// Iterative solvers of A x = b. They wait in each iteration.

/** A linear map of columns: give either a matrix or a function. */
typedef struct {
    af_array matrix; /**< Dense or sparse. */
    /** Returns the map of x, in its type and shape. It runs in a scope, which releases what it makes. */
    af_array (*function)(af_array x, void *user);
    void *user; /**< For the function. */
} afx_operator;

/** A solver's options. Zero is the default for each, and a null pointer for all. */
typedef struct {
    af_array x0;    /**< The first guess; else zeros. */
    double rtol;    /**< It ends once |b - A x| is at most rtol |b|, or atol. If both are 0, rtol is 1e-5. */
    double atol;    /**< See rtol. */
    dim_t maxiter;  /**< The most iterations in all; else ten times b's length. */
    dim_t restart;  /**< GMRES starts again after so many iterations; else 20. */
    afx_operator M; /**< A preconditioner, which is near the inverse of A. */
} afx_solver_options;

/** Why a solver ended. */
typedef enum {
    AFX_SOLVER_FAILED,     /**< With an error, which the scope has. */
    AFX_SOLVER_CONVERGED,  /**< The residual is within the tolerance. */
    AFX_SOLVER_MAXITER,    /**< It ran out of iterations. */
    AFX_SOLVER_BROKE_DOWN, /**< It can get no further: the method does not suit A, or rounding limits it. */
} afx_solver_status;

/** What a solver gives. */
typedef struct {
    af_array x;               /**< The solution, or the best guess at it. */
    afx_solver_status status; /**< Check it: a failure to converge is no error of the scope. */
    dim_t iterations;         /**< That it took. */
    double residual;          /**< |b - A x|, computed afresh from x. */
} afx_solution;

/** Conjugate gradients, for a Hermitian positive definite A and M. b is a column of A's type. */
AFAPI afx_solution afx_cg(afx_operator A, af_array b, const afx_solver_options *options);

/** The stabilised biconjugate gradient method, for any square A. */
AFAPI afx_solution afx_bicgstab(afx_operator A, af_array b, const afx_solver_options *options);

/** The generalised minimal residual method with restarts, for any square A. */
AFAPI afx_solution afx_gmres(afx_operator A, af_array b, const afx_solver_options *options);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/numpy.hpp>
}
#endif
