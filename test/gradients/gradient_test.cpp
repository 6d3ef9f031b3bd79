// What gradients promise beyond their rules: conventions, errors, users' rules, recording, memory and
// threads.
#include <thread>

#include "support/gradients.h"
#include "support/recorded.h"

namespace {

constexpr Real nan = NAN;

af_array floats(const std::vector<Value> &values) { return scoped(column(f32, values)); }
af_array total(af_array x) { return afx_sum_all_array(x); }

// The gradient of the sum of f, at a column.
Tensor slopes(const std::function<af_array(af_array)> &f, const std::vector<Value> &at) {
    const Scope scope;
    const af_array g = gradients([&](const af_array *x) { return total(f(x[0])); }, {floats(at)})[0];
    return g ? download(g) : Tensor();
}
#define EXPECT_SLOPES(expression, at, ...)                                                                   \
    EXPECT_SAME(slopes([&](af_array x) { return expression; }, at), column(f32, __VA_ARGS__), {4, 1})
#define AT(...) (std::vector<Value>{__VA_ARGS__})

void expect_refusal(const std::string &words, const Formula &f, af_err code = AF_ERR_NOT_SUPPORTED) {
    const Array x(random_tensor(f32, {4, 4}, 1, 1, 2));
    EXPECT_ERROR_SAYING(code, words, value_and_grad(out, f, {x}));
}

TEST(Gradient, GivesTheValueAndOneGradientForEachInput) {
    const Array a(column(f32, {1, 2})), b(Tensor(f32, {1, 3}, {3, 4, 5})), unused(column(f16, {7})),
        none(Tensor(f32, {0, 3}));
    af_array out[5] = {};
    ASSERT_OK(value_and_grad(out, [](const af_array *x) { return total(afx_mul(x[0], x[1])); },
                             {a, b, unused, none}));
    const Array results[] = {Array(out[0]), Array(out[1]), Array(out[2]), Array(out[3]), Array(out[4])};
    EXPECT_SAME(results[0], column(f32, {36}));
    EXPECT_SAME(results[1], column(f32, {12, 12}));
    EXPECT_SAME(results[2], Tensor(f32, {1, 3}, {3, 3, 3}));
    EXPECT_SAME(results[3], column(f16, {0}));
    EXPECT_SAME(results[4], Tensor(f32, {0, 3}));
}

TEST(Gradient, TellsInputsApartFromTheSameArrayElsewhere) {
    const Scope scope;
    for (af_array a : {floats({3}), afx_constant(3, afx_dims(1), f32), afx_add(floats({1}), 2)}) {
        const Handles g = gradients(
            [&](const af_array *x) { return afx_mul(afx_mul(x[0], afx_mul(x[1], x[1])), a); }, {a, a});
        EXPECT_SAME(g[0], column(f32, {27}));
        EXPECT_SAME(g[1], column(f32, {54}));
        EXPECT_SAME(gradients([](const af_array *x) { return x[0]; }, {a})[0], column(f32, {1}));
    }
}

TEST(Gradient, FollowsTheStatedConventions) {
    EXPECT_SLOPES(afx_abs(x), AT(-2, 0, 2), {-1, 0, 1});
    EXPECT_SLOPES(afx_maxof(x, 0), AT(-1, 0, 1, nan), {0, 0.5, 1, 0});
    EXPECT_SLOPES(afx_clamp(x, 0, 1), AT(-1, 0, 1, 2), {0, 1, 1, 0});
    EXPECT_SLOPES(afx_max(x, 0), AT(3, nan, 3, 1), {0.5, 0, 0.5, 0});
    EXPECT_SLOPES(afx_sum_nan(afx_exp(x), 0, 0), AT(0, nan), {1, 0});
    EXPECT_SLOPES(afx_scan(x, 0, AF_BINARY_MAX, true), AT(1, 1, 0, 2), {1, 2, 0, 1});
    EXPECT_SLOPES(afx_mul(afx_sort(x, 0, true), floats({1, 2, 3})), AT(5, 5, 4), {2, 3, 1});
    EXPECT_SLOPES(afx_mul(x, afx_stop_gradient(x)), AT(2, 3), {2, 3});
    EXPECT_SLOPES(afx_cast(afx_cast(x, s32), f32), AT(2.5), {0});
    EXPECT_SLOPES(afx_approx1(floats({0, 1, 4}), x, AF_INTERP_LINEAR, 0), AT(0, 1, 2, 3), {1, 3, 3, 0});
}

TEST(Gradient, OfASpectrumIsFiniteWhereItsValuesAreEqual) {
    auto singular_values = [](af_array x) {
        af_array s = nullptr;
        return afx_take(afx_singular_values(&s, afx_moddims(x, afx_dims(2, 2))), &s);
    };
    auto eigenvalues = [](af_array x) {
        af_array values = nullptr;
        return afx_take(afx_eigh(&values, nullptr, afx_moddims(x, afx_dims(2, 2)), false), &values);
    };
    EXPECT_SLOPES(singular_values(x), AT(3, 0, 0, 3), {1, 0, 0, 1});
    EXPECT_SLOPES(afx_pow(eigenvalues(x), 2), AT(3, 0, 7, 3), {6, 0, 0, 6});
}

TEST(Gradient, OfEigenvectorsIsNanOnlyIfTheyBelongToEqualValues) {
    auto squared_length = [](af_array x, int k) {
        const Handles f =
            results_of([&](af_array *out) { return afx_eigh(out, out + 1, afx_diag_create(x, 0), false); });
        return afx_pow(afx_get(f[1], AFX_ALL, k), 2);
    };
    EXPECT_SLOPES(squared_length(x, 2), AT(1, 1, 5), {0, 0, 0});
    const Tensor unknown = slopes([&](af_array x) { return squared_length(x, 0); }, AT(1, 1, 5));
    EXPECT_TRUE(std::isnan(unknown[0].real()));
}

TEST(Gradient, GoesToTheLastOfTheValuesForOnePlace) {
    auto assigned = [](af_array values) {
        return afx_set(floats({0, 0}), values, scoped(column(s32, {1, 0, 1})));
    };
    EXPECT_SLOPES(afx_pow(assigned(x), 2), AT(1, 2, 3), {0, 4, 6});
    EXPECT_SLOPES(assigned(x), AT(1), {2});
}

TEST(Gradient, IgnoresABranchThatIsNotSelected) {
    EXPECT_SLOPES(afx_select(afx_gt(x, 0), afx_mul(x, afx_log(x)), 0), AT(-1, 0, 1), {0, 0, 1});
    EXPECT_SLOPES(afx_select(afx_neq(x, 0), afx_div(afx_sin(x), x), 1), AT(0), {0});
    EXPECT_SLOPES(afx_sqrt(total(afx_mul(x, x))), AT(0, 0), {0, 0});
    EXPECT_SLOPES(afx_pow(0, x), AT(2), {0});
    EXPECT_SLOPES(afx_sqrt(x), AT(0), {INFINITY});
}

TEST(Gradient, IsRightAtAMinimumTheSecondTime) {
    auto curvature = [](af_array x) {
        return gradients([](const af_array *y) { return total(afx_pow(afx_sub(afx_exp(y[0]), 1), 2)); },
                         {x})[0];
    };
    EXPECT_SLOPES(curvature(x), AT(0), {2});
}

TEST(Gradient, KeepsNestedLevelsApart) {
    // d/dx (x * d/dy (x + y)) is 1, and 2 if the levels are confused.
    auto inner = [](af_array x) {
        return gradients([&](const af_array *y) { return afx_add(x, y[0]); }, {x})[0];
    };
    EXPECT_SLOPES(afx_mul(x, inner(x)), AT(5), {1});
    std::function<af_array(af_array, int)> derivative = [&](af_array x, int order) {
        if (!order) return afx_pow(x, 5);
        return gradients([&](const af_array *y) { return derivative(y[0], order - 1); }, {x})[0];
    };
    EXPECT_SLOPES(derivative(x, 3), AT(2), {240});
    expect_refusal("more than 32 deep", [&](const af_array *x) { return derivative(total(x[0]), 40); });
}

TEST(Gradient, WorksInHalvesAndHigherRanks) {
    const Scope scope;
    for (af_dtype type : {f16, afx_bf16}) {
        // A sum of so many halves would stop at 2048 or 256.
        const af_array ones = afx_constant(1, afx_dims(8, 8, 8, 4, 2), type);
        const af_array g = gradients([&](const af_array *x) { return total(afx_mul(x[0], ones)); },
                                     {afx_cast(floats({1}), type)})[0];
        EXPECT_EQ(afx_get_type(g), type);
        EXPECT_SAME(afx_cast(g, f32), column(f32, {4096}));
    }
}

TEST(Gradient, OfAComplexInputPointsUphill) {
    const Scope scope;
    const Value z(3, -4);
    EXPECT_SAME(gradients([](const af_array *x) { return afx_abs(x[0]); }, {scoped(column(c32, {z}))})[0],
                column(c32, {z / Real(5)}), {4, 1});
}

TEST(Gradient, LetsTheBodyReadValuesAndKeepThem) {
    const Scope scope;
    Array kept;
    const Formula halving = [&](const af_array *x) {
        af_array y = x[0];
        while (afx_sum_all(y) > 1) y = afx_mul(y, 0.5);
        kept = Array(afx_keep(y));
        return y;
    };
    EXPECT_SAME(gradients(halving, {floats({6})})[0], column(f32, {0.125}));
    EXPECT_SAME(gradients([&](const af_array *x) { return afx_mul(x[0], af_array(kept)); }, {kept})[0],
                column(f32, {0.75}));
}

TEST(Gradient, UsesWhatAnArrayHeldWhenItWasRead) {
    const Scope scope;
    const float other[] = {100, 100};
    for (Form form : {Form::packed, Form::foreign}) {
        const Array factor(column(f32, {2, 3}), form);
        const Formula f = [&](const af_array *x) {
            const af_array y = afx_mul(x[0], af_array(factor));
            afx_write_array(factor, other, sizeof other, afHost);
            return total(y);
        };
        EXPECT_SAME(gradients(f, {floats({1, 1})})[0], column(f32, {2, 3}));
    }
    const af_array values = floats({2, 3}), places = scoped(column(s32, {0, 1}));
    const af_array matrix = afx_create_sparse_array(2, 2, values, places, places, AF_STORAGE_COO);
    const Formula f = [&](const af_array *x) {
        const af_array y = afx_matmul(matrix, x[0], AF_MAT_NONE, AF_MAT_NONE);
        af_array into = values;
        afx_check(af_approx1_v2(&into, floats({7, 9}), floats({0, 1}), AF_INTERP_NEAREST, 0));
        return total(afx_add(y, afx_matmul(matrix, x[0], AF_MAT_NONE, AF_MAT_NONE)));
    };
    EXPECT_SAME(gradients(f, {floats({1, 1})})[0], column(f32, {9, 12}));
}

TEST(Gradient, NamesTheCallThatHasNone) {
    auto magnitudes = [](af_array x) {
        af_array values = nullptr;
        return afx_abs(afx_take(afx_eig(&values, nullptr, x), &values));
    };
    expect_refusal("afx_eig has no gradient", [&](const af_array *x) { return total(magnitudes(x[0])); });
    expect_refusal("af_svd has no gradient", [](const af_array *x) {
        const af_array tall = afx_moddims(x[0], afx_dims(8, 2));
        return total(results_of([&](af_array *out) { return af_svd(out, out + 1, out + 2, tall); })[0]);
    });
    expect_refusal("af_medfilt2 has no gradient",
                   [](const af_array *x) { return total(afx_medfilt2(x[0], 3, 3, AF_PAD_ZERO)); });
    expect_refusal("afx_cg", [](const af_array *x) {
        return total(afx_cg({x[0], nullptr, nullptr}, floats({0, 0, 0, 0}), nullptr).x);
    });
    // Only where a cotangent reaches it.
    EXPECT_SLOPES(afx_mul(x, afx_stop_gradient(magnitudes(x))), AT(-5), {5});
}

TEST(Gradient, RefusesWritesThatItCannotFollow) {
    const float one = 1;
    const Array target(Tensor(f32, {4, 4}));
    auto doing = [](const std::function<af_err(af_array)> &call) {
        return [=](const af_array *x) { return afx_check(call(x[0])), total(x[0]); };
    };
    void *pointer = nullptr;
    af_array c = target;
    expect_refusal("af_write_array: has no gradient",
                   doing([&](af_array x) { return af_write_array(x, &one, sizeof one, afHost); }));
    expect_refusal("af_get_device_ptr", doing([&](af_array x) { return af_get_device_ptr(&pointer, x); }));
    expect_refusal("af_lock_array", doing(af_lock_array));
    expect_refusal("af_gemm", doing([&](af_array x) {
                       return af_gemm(&c, AF_MAT_NONE, AF_MAT_NONE, &one, x, x, &one);
                   }));
    EXPECT_SAME(target, Tensor(f32, {4, 4}));
    expect_refusal("another thread", [](const af_array *x) {
        af_array y = nullptr;
        af_err error = AF_SUCCESS;
        std::string message;
        std::thread([&] { error = af_sin(&y, x[0]), message = last_error(); }).join();
        EXPECT_EQ(error, AF_ERR_NOT_SUPPORTED);
        EXPECT_NE(message.find("another thread"), std::string::npos);
        return afx_cg({x[0], nullptr, nullptr}, floats({1, 1, 1, 1}), nullptr).x;
    });
}

TEST(Gradient, ChecksItsArguments) {
    const Array x(column(f32, {1, 2})), whole(column(s32, {1}));
    Formula same = [](const af_array *in) { return in[0]; };
    const af_array in[] = {x}, wrong[] = {whole};
    expect_refusal("one real number", same, AF_ERR_SIZE);
    expect_refusal(
        "one real number", [](const af_array *in) { return afx_cplx(total(in[0])); }, AF_ERR_TYPE);
    expect_refusal(
        "in the function's body, afx_matmul",
        [](const af_array *in) { return afx_matmul(in[0], floats({1}), AF_MAT_NONE, AF_MAT_NONE); },
        AF_ERR_SIZE);
    auto idle = [](af_array *, const af_array *, void *) { return AF_SUCCESS; };
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "output 0 is null",
                        afx_value_and_grad(out, out + 1, idle, nullptr, 1, in));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "input 0 is s32", value_and_grad(out, same, {whole}));
    EXPECT_ERROR(AF_ERR_ARG, afx_value_and_grad(out, out + 1, nullptr, nullptr, 1, in));
    EXPECT_ERROR(AF_ERR_ARG, afx_value_and_grad(out, nullptr, run_formula, &same, 1, in));
    EXPECT_ERROR(AF_ERR_ARG, afx_value_and_grad(out, out + 1, run_formula, &same, 1, nullptr));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "cotangent 0",
                        afx_vjp(out, out + 1, run_formula, &same, 1, in, 1, wrong));
    EXPECT_ERROR(AF_ERR_ARG, afx_vjp(out, out + 1, run_formula, &same, 1, in, 1, nullptr));
    EXPECT_ERROR(AF_ERR_ARG, afx_call_with_rule(out, 1, run_formula, nullptr, &same, 1, in));
    EXPECT_ERROR(AF_ERR_ARG, afx_set_recomputed(x, true));
}

TEST(Vjp, WeighsEachOutputByItsCotangent) {
    const Scope scope;
    auto body = [](af_array *out, const af_array *in, void *) {
        out[0] = afx_mul(in[0], in[0]), out[1] = afx_gt(in[0], 1), out[2] = in[0], out[3] = afx_exp(in[0]);
        return AF_SUCCESS;
    };
    const af_array x = floats({1, 2}), cotangents[] = {floats({10, 100}), nullptr, floats({1, 3}), nullptr};
    af_array out[4] = {}, g = nullptr;
    ASSERT_OK(afx_vjp(out, &g, body, nullptr, 1, &x, 4, cotangents));
    for (af_array &each : out) afx_take(AF_SUCCESS, &each);
    EXPECT_SAME(out[1], column(b8, {0, 1}));
    EXPECT_SAME(afx_take(AF_SUCCESS, &g), column(f32, {21, 403}));
}

// Users' rules.

af_array with_rule(const Formula &body, const std::function<void(af_array *out, const af_array *in)> &rule,
                   const Handles &x) {
    // They must last until the gradient is done.
    using Both = std::pair<Formula, std::function<void(af_array *, const af_array *)>>;
    static Both both;
    both = {body, rule};
    auto run_body = [](af_array *out, const af_array *in, void *) {
        return *out = both.first(in), AF_SUCCESS;
    };
    auto run_rule = [](af_array *out, const af_array *in, void *) {
        return both.second(out, in), AF_SUCCESS;
    };
    af_array y = nullptr;
    return afx_take(afx_call_with_rule(&y, 1, run_body, run_rule, nullptr, x.size(), x.data()), &y);
}

TEST(Rule, TakesThePlaceOfTheBody) {
    auto straight_through = [](af_array x) {
        return with_rule([](const af_array *in) { return afx_round(in[0]); },
                         [](af_array *out, const af_array *in) { *out = in[2]; }, {x});
    };
    EXPECT_SLOPES(afx_pow(straight_through(x), 2), AT(1.2, 2.9), {2, 6});
    auto blocked = [](af_array x) {
        return with_rule([](const af_array *in) { return in[0]; }, [](af_array *, const af_array *) {}, {x});
    };
    EXPECT_SLOPES(afx_add(blocked(x), x), AT(1), {1});
}

TEST(Rule, IsDifferentiatedInTurn) {
    auto exponential = [](af_array x) {
        return with_rule([](const af_array *in) { return floats({std::exp(afx_sum_all(in[0]))}); },
                         [](af_array *out, const af_array *in) { *out = afx_mul(in[2], in[1]); }, {x});
    };
    EXPECT_SLOPES(gradients([&](const af_array *y) { return exponential(afx_mul(2, y[0])); }, {x})[0], AT(0),
                  {4});
}

TEST(Rule, ServesAnIterativeSolver) {
    const Scope scope;
    const af_array a = scoped(Tensor(f32, {2, 2}, {2, 1, 1, 3}));
    auto solved = [a](af_array b) { return afx_cg({a, nullptr, nullptr}, b, nullptr).x; };
    auto f = [&](af_array b) {
        return with_rule([=](const af_array *in) { return solved(in[0]); },
                         [=](af_array *out, const af_array *in) { *out = solved(in[2]); }, {b});
    };
    EXPECT_SAME(slopes(f, {1, 5}), column(f32, {0.4, 0.2}), {100, 1});
}

TEST(Rule, ServesAKernel) {
    afx_kernel cube = nullptr;
    ASSERT_OK(afx_create_kernel(&cube, "cube", "in f32 x, out f32 y", "y = x * x * x;"));
    const Formula body = [&](const af_array *x) { return afx_apply(cube, x[0]); };
    expect_refusal("afx_run_kernel has no gradient", [&](const af_array *x) { return total(body(x)); });
    EXPECT_SLOPES(with_rule(body,
                            [](af_array *out, const af_array *in) {
                                *out = afx_mul(in[2], afx_mul(3, afx_pow(in[0], 2)));
                            },
                            {x}),
                  AT(1, 2), {3, 12});
    EXPECT_OK(afx_release_kernel(cube));
}

TEST(Rule, ReportsItsMistakes) {
    const Formula body = [](const af_array *in) { return total(in[0]); };
    expect_refusal(
        "the rule's output 0 is [2 1 1 1]",
        [&](const af_array *x) {
            return with_rule(body, [](af_array *out, const af_array *) { *out = floats({1, 2}); }, {x[0]});
        },
        AF_ERR_SIZE);
    expect_refusal(
        "in the rule, afx_sum",
        [&](const af_array *x) {
            return with_rule(body, [](af_array *out, const af_array *in) { *out = afx_sum(in[0], 9); },
                             {x[0]});
        },
        AF_ERR_ARG);
    expect_refusal("pass it to that function as an input", [&](const af_array *x) {
        return with_rule([=](const af_array *) { return total(x[0]); }, [](af_array *, const af_array *) {},
                         {});
    });
}

// Recorded functions.

af_array called(afx_function f, const Handles &in) {
    af_array y = nullptr;
    return afx_take(afx_call(f, &y, in.size(), in.data()), &y);
}

TEST(RecordedGradient, IsReplayed) {
    const Scope scope;
    const Formula loss = [](const af_array *x) { return total(afx_pow(afx_sub(x[0], 3), 2)); };
    Recorded descend(1, 1, [&](af_array *out, const af_array *in) {
        return *out = afx_sub(in[0], afx_mul(0.25, gradients(loss, {in[0]})[0])), AF_SUCCESS;
    });
    af_array x = floats({-5, 19});
    for (int i = 0; i < 3; i++) x = called(descend, {x});
    EXPECT_SAME(x, column(f32, {2, 5}));
    EXPECT_EQ(descend.runs, 1);
}

TEST(RecordedGradient, MayBeOfAnyTypeAndRank) {
    const Scope scope;
    Recorded f(1, 1, [](af_array *out, const af_array *in) {
        return *out = gradients([](const af_array *x) { return total(afx_mul(x[0], x[0])); }, {in[0]})[0],
               AF_SUCCESS;
    });
    const af_array g = called(f, {afx_constant(3, afx_dims(1, 1, 1, 1, 2), afx_bf16)});
    EXPECT_SAME(afx_cast(afx_flat(g), f32), column(f32, {6, 6}));
}

TEST(RecordedGradient, FollowsTheBodyAndWhatItCaptures) {
    af_array captured = nullptr;
    Recorded f(
        1, 1, [&](af_array *out, const af_array *in) { return *out = afx_mul(in[0], captured), AF_SUCCESS; });
    EXPECT_SLOPES((captured = x, called(f, {x})), AT(3), {6});
    ASSERT_OK(afx_set_recomputed(f, true));
    expect_refusal("is recomputed",
                   [&](const af_array *x) { return captured = x[0], total(called(f, {x[0]})); });
}

// A step with a draw, an update in place, an output that has no gradient, and an input that needs none.
af_err noisy_step(af_array *out, const af_array *in) {
    const af_array noise = afx_randu(afx_dims(afx_get_elements(in[0])), f32);
    out[0] = afx_set(in[0], afx_sin(afx_add(afx_mul(in[0], in[1]), afx_mul(noise, in[2]))), AFX_ALL);
    out[1] = afx_gt(noise, 0.5);
    return AF_SUCCESS;
}

af_array stepped(afx_function step, const af_array *x, int steps) {
    af_array u = afx_retain_array(x[0]);
    const af_array loudness = afx_constant(2, afx_dims(1), f32);
    for (int i = 0; i < steps; i++) {
        af_array out[] = {u, nullptr};
        const af_array in[] = {u, x[1], loudness};
        afx_check(afx_call(step, out, 3, in));
        af_release_array(out[1]);
    }
    return total(u);
}

TEST(Recomputed, GivesTheSameGradientWithTheSameDraws) {
    const Scope scope;
    Recorded step(3, 2, noisy_step);
    const Handles x = {floats({0.1, 0.2, 0.3}), floats({1.5})};
    const Formula f = [&](const af_array *in) { return stepped(step, in, 5); };
    auto gradient = [&](const af_array *in) {
        return afx_join(0, gradients(f, {in[0], in[1]})[0], gradients(f, {in[0], in[1]})[1]);
    };
    auto seeded = [](const std::function<af_array()> &run) { return af_set_seed(7), download(run()); };
    const Tensor expected = seeded([&] { return gradient(x.data()); });
    ASSERT_OK(afx_set_recomputed(step, true));
    step.runs = 0;
    EXPECT_SAME(seeded([&] { return gradient(x.data()); }), expected, {16, 1});
    EXPECT_EQ(step.runs, 2); // forward, and back
    Recorded whole(2, 1, [&](af_array *out, const af_array *in) { return *out = gradient(in), AF_SUCCESS; });
    EXPECT_SAME(seeded([&] { return called(whole, x); }), expected, {16, 1});
}

TEST(Recomputed, CanBeDifferentiatedTwice) {
    Recorded cube(1, 1,
                  [](af_array *out, const af_array *in) { return *out = afx_pow(in[0], 3), AF_SUCCESS; });
    ASSERT_OK(afx_set_recomputed(cube, true));
    EXPECT_SLOPES(gradients([&](const af_array *y) { return called(cube, {y[0]}); }, {x})[0], AT(2), {12});
}

// Costs.

size_t pool_bytes() {
    size_t bytes = 0, unused = 0;
    EXPECT_OK(af_device_mem_info(&bytes, &unused, &unused, &unused));
    return bytes;
}

size_t used_bytes() {
    size_t bytes = 0;
    EXPECT_OK(af_device_mem_info(nullptr, nullptr, &bytes, nullptr));
    return bytes;
}

TEST(Recomputed, FitsAThousandStepsInLittleMemory) {
    const dim_t n = 1 << 12, block = 25, blocks = 40;
    const Scope scope;
    Recorded steps(1, 1, [&](af_array *out, const af_array *in) {
        af_array u = in[0];
        for (int i = 0; i < block; i++)
            u = afx_add(afx_mul(0.5, afx_shift(u, 1, 0, 0, 0)), afx_mul(0.5, afx_sin(u)));
        return *out = u, AF_SUCCESS;
    });
    ASSERT_OK(afx_set_recomputed(steps, true));
    const Formula f = [&](const af_array *x) {
        af_array u = x[0];
        for (int i = 0; i < blocks; i++) u = called(steps, {u});
        return total(u);
    };
    const af_array start = afx_eval(afx_constant(0, afx_dims(n), f32));
    ASSERT_OK(af_device_gc());
    const size_t before = pool_bytes();
    EXPECT_SAME(gradients(f, {start})[0], generate(f32, n, [](dim_t) { return 1; }));
    EXPECT_LT(pool_bytes() - before, 2 * (block + blocks) * n * sizeof(float));
}

af_array smoothed(af_array u, int steps) {
    afx_begin();
    for (int i = 0; i < steps; i++) {
        u = afx_mul(0.5, afx_add(afx_shift(u, 1, 0, 0, 0), u));
        afx_carry(u);
    }
    return afx_return(u);
}

TEST(Gradient, KeepsNothingOfLinearSteps) {
    const dim_t n = 1 << 14;
    const Scope scope;
    const Formula f = [](const af_array *x) { return total(smoothed(x[0], 400)); };
    const af_array start = afx_eval(afx_constant(0, afx_dims(n), f32));
    ASSERT_OK(af_device_gc());
    const size_t before = pool_bytes();
    EXPECT_SAME(gradients(f, {start})[0], generate(f32, n, [](dim_t) { return 1; }));
    EXPECT_LT(pool_bytes() - before, 12 * n * sizeof(float));
}

TEST(Gradient, FreesWhatOnlyItsValueReads) {
    const dim_t n = 1 << 14;
    const Scope scope;
    const Formula f = [](const af_array *x) { return total(afx_eval(smoothed(x[0], 40))); };
    const af_array start = afx_eval(afx_constant(3, afx_dims(n), f32));
    const size_t before = used_bytes();
    af_array out[2] = {};
    ASSERT_OK(value_and_grad(out, f, {start}));
    const Array value(out[0]);
    ASSERT_OK(af_release_array(out[1]));
    EXPECT_LT(used_bytes() - before, n * sizeof(float));
    EXPECT_SAME(value, column(f32, {3 * n}));
}

TEST(Gradient, OfALoopOverColumnsWritesEachOnce) {
    const dim_t rows = 256, columns = 300;
    const Scope scope;
    const Formula f = [&](const af_array *x) {
        af_array h = afx_get(x[0], AFX_ALL, 0);
        for (dim_t j = 1; j < columns; j++) h = afx_add(h, afx_get(x[0], AFX_ALL, j));
        return total(h);
    };
    const af_array x = scoped(Tensor(f32, {rows, columns}));
    const auto before = stats().bytes_written;
    EXPECT_SAME(gradients(f, {x})[0], generate(f32, {rows, columns}, [](dim_t) { return 1; }));
    EXPECT_LT(stats().bytes_written - before, 6 * rows * columns * sizeof(float));
}

TEST(Gradient, OfAllPairsSumsRowsAndColumnsInKernelsOfTheirOwn) {
    const dim_t n = 600;
    const Scope scope;
    const af_array pairs = scoped(random_integers(f32, {n, n}, 1, 1, 1));
    const Formula f = [&](const af_array *x) {
        return total(afx_mul(afx_add(x[0], afx_transpose(x[0], false)), pairs));
    };
    const af_array g = gradients(f, {scoped(Tensor(f32, {n}))})[0];
    char *plan = nullptr;
    ASSERT_OK(afx_explain(&plan, g));
    EXPECT_NE(std::string(plan).find("a long reduction inside or beside another"), std::string::npos) << plan;
    af_free_host(plan);
    EXPECT_SAME(g, generate(f32, n, [](dim_t) { return 2 * n; }));
}

TEST(Gradient, OfASmallFilterReadsTheImageOnce) {
    const Scope scope;
    const af_array image = scoped(random_integers(f32, {8, 8}, 1, 1, 1));
    const Formula f = [&](const af_array *x) {
        return total(afx_convolve2(image, x[0], AF_CONV_EXPAND, AF_CONV_SPATIAL));
    };
    const af_array g = gradients(f, {scoped(Tensor(f32, {3, 3}))})[0];
    const KernelCounter kernels;
    EXPECT_SAME(g, generate(f32, {3, 3}, [](dim_t) { return 64; }));
    EXPECT_LE(kernels.launched(), 3);
}

TEST(Gradient, IsTakenInSeveralThreadsAtOnce) {
    const Array shared(column(f32, {1, 2, 3}));
    const af_backend backend = active_backend();
    std::vector<std::thread> threads;
    for (int t = 1; t <= 4; t++)
        threads.emplace_back([&, t] {
            EXPECT_OK(af_set_backend(backend));
            for (int i = 0; i < 20; i++) {
                const Scope scope;
                const Formula f = [&](const af_array *x) {
                    return total(afx_mul(afx_mul(x[0], t), af_array(shared)));
                };
                EXPECT_SAME(gradients(f, {shared})[0], column(f32, {Real(t), Real(2 * t), Real(3 * t)}));
            }
        });
    for (std::thread &each : threads) each.join();
}

} // namespace
