// Gradients of C++ functions, and their check against finite differences.
#pragma once

#include "support/harness.h"

// Functions are written with the expression forms, so the scope owns what they give.
using Handles = std::vector<af_array>;
using Formula = std::function<af_array(const af_array *x)>;

// It is done in a scope, which then has any error.
class Scope {
  public:
    Scope() { afx_begin(); }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() {
        EXPECT_EQ(afx_error(), AF_SUCCESS) << afx_error_message();
        afx_clear_error();
        afx_end();
    }
};

inline af_err run_formula(af_array *out, const af_array *in, void *formula) {
    *out = afx_keep((*static_cast<const Formula *>(formula))(in));
    return AF_SUCCESS;
}

// The value, and then the gradients.
inline af_err value_and_grad(af_array *out, Formula f, const Handles &x) {
    return afx_value_and_grad(out, out + 1, run_formula, &f, x.size(), x.data());
}

inline Handles gradients(const Formula &f, const Handles &x) {
    Handles all(x.size() + 1);
    const af_err error = value_and_grad(all.data(), f, x);
    for (af_array &each : all) each = afx_take(error, &each);
    return {all.begin() + 1, all.end()};
}

// Three results of a call, of which it may fill in fewer.
using Decomposition = std::function<af_err(af_array *out)>;
inline Handles results_of(const Decomposition &call) {
    Handles out(3);
    const af_err error = call(out.data());
    for (af_array &each : out) each = each || error ? afx_take(error, &each) : nullptr;
    return out;
}

inline af_array scoped(const Tensor &tensor, Form form = Form::packed) {
    return afx_retain_array(Array(tensor, form));
}

// The real inner product of x and a seeded array like it.
inline af_array projected(af_array x, unsigned seed) {
    if (afx_error()) return nullptr;
    const af_array weights =
        scoped(random_tensor(afx_get_type(x), Dims(afx_get_elements(x)), seed, 0.5, 1.5));
    return afx_sum(afx_real(afx_mul(afx_flat(x), afx_conjg(weights))), 0);
}

// Each gradient of f, a real number, must give the central difference along a seeded direction.
inline void expect_slopes(const Formula &f, const Tensors &point, Form form) {
    const double step = 1e-6, tolerance = 1e-6; // a difference is then off by about 1e-10 of the value
    const Scope scope;
    Handles x;
    for (const Tensor &each : point) x.push_back(scoped(each, form));
    const Handles found = gradients(f, x);
    for (size_t k = 0; k < x.size() && !afx_error(); k++) {
        const Tensor direction = random_tensor(point[k].type, point[k].dims, 100 + k, -1, 1),
                     g = download(found[k]);
        ASSERT_EQ(g.type, direction.type);
        ASSERT_EQ(g.dims, direction.dims);
        Real slope = 0, size = 0;
        for (dim_t i = 0; i < g.size(); i++) slope += (g[i] * conj(direction[i])).real(), size += abs(g[i]);
        auto at = [&](Real distance) {
            Handles moved = x;
            moved[k] = scoped(
                generate(g.type, g.dims, [&](dim_t i) { return point[k][i] + distance * direction[i]; }));
            return afx_sum_all(f(moved.data()));
        };
        const double above = at(step), below = at(-step);
        EXPECT_NEAR(slope, (above - below) / (2 * step), tolerance * (size + 0.01 * std::abs(above)) + 1e-12)
            << "for input " << k;
    }
}

// In single precision, the gradients must be near those in double.
inline void expect_same_in_single(const Formula &f, const Tensors &point) {
    const Scope scope;
    Handles wide, narrow;
    for (const Tensor &each : point) {
        narrow.push_back(afx_cast(scoped(each), is_complex(each.type) ? c32 : f32));
        wide.push_back(afx_cast(narrow.back(), each.type));
    }
    const Handles expected = gradients(f, wide), found = gradients(f, narrow);
    for (size_t k = 0; k < point.size() && !afx_error(); k++)
        EXPECT_SAME(found[k], download(afx_cast(expected[k], afx_get_type(narrow[k]))),
                    {1000, afx_max_all(afx_abs(expected[k]))});
}

// Checks the first derivatives of f, which gives any array, and then the second ones.
inline void expect_derivatives(const Formula &f, const Tensors &point, Form form = Form::packed,
                               int order = 2) {
    // The square makes the cotangent depend on the inputs, so even a linear rule is differentiated.
    const Formula loss = [&](const af_array *x) {
        const af_array y = f(x);
        return afx_add(projected(y, 1), afx_mul(0.25, projected(afx_mul(y, y), 2)));
    };
    expect_slopes(loss, point, form);
    if (order < 2 || testing::Test::HasFatalFailure()) return;
    expect_same_in_single(loss, point);
    SCOPED_TRACE("second derivatives");
    const Formula slope = [&](const af_array *x) {
        af_array sum = nullptr;
        unsigned seed = 3;
        for (af_array g : gradients(loss, Handles(x, x + point.size())))
            sum = sum ? afx_add(sum, projected(g, seed++)) : projected(g, seed++);
        return sum;
    };
    expect_slopes(slope, point, form);
}
