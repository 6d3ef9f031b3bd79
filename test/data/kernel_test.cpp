// Users' kernels.
#include <cmath>

#include "support/harness.h"
#include "support/kernels.h"

namespace {

class Kernel {
  public:
    Kernel(const char *parameters, const char *body) {
        EXPECT_OK(afx_create_kernel(&handle, "mine", parameters, body));
    }
    Kernel(const Kernel &) = delete;
    Kernel &operator=(const Kernel &) = delete;
    ~Kernel() { EXPECT_OK(afx_release_kernel(handle)); }
    operator afx_kernel() const { return handle; }

  private:
    afx_kernel handle = nullptr;
};

Tensor mapped(const Tensor &x, const std::function<Value(Real)> &function) {
    return generate(x.type, x.dims, [&](dim_t i) { return function(x[i].real()); });
}

TEST(ElementwiseKernel, TakesEachRealTypeAndForm) {
    Kernel kernel("in T x, T limit, out T y", "y = min(x, limit) + 1;");
    Table table;
    table.types = without(real_types(), {b8});
    table.inputs = [](af_dtype type, Dims dims) { return Tensors{random_integers(type, dims)}; };
    table.operation = [&](af_array *out, const af_array *in) {
        return afx_run_kernel(kernel, 1, out, afx_arguments(in[0], 4));
    };
    table.reference = [](const Tensors &in) {
        return Tensors{mapped(in[0], [](Real x) { return std::min<Real>(x, 4) + 1; })};
    };
    run(table);
}

TEST(ElementwiseKernel, BroadcastsAndGivesSeveralOutputs) {
    Kernel kernel("in c32 z, in A a, in s32 k, f32 half_of, out c32 w, out A b, out b8 odd",
                  "w.re = z.im * half_of, w.im = a;\n b = abs(a - k); odd = k & 1;");
    Tensor z = random_integers(c32, {70, 1, 2}), a = random_integers(s16, {1, 5}),
           k = random_integers(s32, {70});
    Dims dims{70, 5, 2};
    auto at = [&](const Tensor &x, dim_t i) {
        Dims own = dims.coordinates(i);
        for (int d = 0; d < AF_MAX_DIMS; d++) own[d] %= x.dims[d];
        return x.at(own);
    };
    check({z, a, k},
          [&](af_array *out, const af_array *in) {
              return afx_run_kernel(kernel, 3, out, afx_arguments(in[0], in[1], in[2], 0.5));
          },
          {generate(c32, dims, [&](dim_t i) { return Value(at(z, i).imag() / 2, at(a, i).real()); }),
           generate(s16, dims, [&](dim_t i) { return std::abs(at(a, i) - at(k, i)); }),
           generate(b8, dims, [&](dim_t i) { return std::fmod(at(k, i).real(), 2); })});
}

// It would never end for 0, so it must see only true elements.
const char *const collatz = "for (s32 x = start; x != 1; x = x & 1 ? 3 * x + 1 : x / 2) steps++;";

TEST(ElementwiseKernel, FusesWithItsNeighbours) {
    Kernel steps("in s32 start, out s32 steps", collatz), square("in T x, out T y", "y = x * x;");
    afx_begin();
    af_array starts = afx_add(afx_range(afx_dims(27, 3), 0, s32), 1);
    KernelCounter counter;
    af_array sums = afx_sum(afx_apply(square, afx_sub(afx_apply(steps, starts), 1)), 0);
    double total = 0;
    for (int start = 1; start <= 27; start++) {
        int count = -1;
        for (int x = start; x != 1; x = x % 2 ? 3 * x + 1 : x / 2) count++;
        total += count * count;
    }
    EXPECT_SAME(sums, Tensor(s32, {1, 3}, {total, total, total}));
    EXPECT_EQ(counter.launched(), 1);
    EXPECT_OK(afx_end());
}

TEST(ElementwiseKernel, RunsInALoopAndIsCompiledOnce) {
    Kernel kernel("in T x, T by, out T y", "y = x + by;");
    for (int by : {1, 2}) {
        afx_begin();
        KernelCounter counter;
        af_array x = afx_eval(afx_constant(0, afx_dims(333), s32));
        for (int round = 0; round < 60; round++) {
            x = afx_apply(kernel, x, by);
            afx_carry(x);
        }
        EXPECT_SAME(x, generate(s32, {333}, [&](dim_t) { return 60 * by; }));
        EXPECT_LE(counter.launched(), 4);
        EXPECT_TRUE(by == 1 || counter.built() == 0);
        EXPECT_OK(afx_end());
    }
}

TEST(ElementwiseKernel, IsToldFromAnotherOfItsNameAndOutlivesItsHandle) {
    Tensor x = random_integers(f32, {100});
    for (int factor : {2, 3}) {
        Array out;
        std::string body = "y = " + std::to_string(factor) + " * x;";
        EXPECT_OK(afx_run_kernel(Kernel("in T x, out T y", body.c_str()), 1, out.out(),
                                 afx_arguments(af_array(Array(x)))));
        EXPECT_SAME(out, mapped(x, [&](Real v) { return factor * v; }));
    }
}

TEST(ElementwiseKernel, ComputesFloatsInFloat) {
    Kernel kernel("in f32 x, out s32 size, out f32 y",
                  "size = sizeof(sqrt(x)); y = hypot(x, exp(x)) + fmax(x, 0.0f);");
    Tensor x = random_tensor(f32, {50});
    check(Form::packed, {x},
          [&](af_array *out, const af_array *in) {
              return afx_run_kernel(kernel, 2, out, afx_arguments(in[0]));
          },
          {generate(s32, x.dims, [](dim_t) { return 4; }),
           mapped(x, [](Real v) { return std::hypot(v, std::exp(v)) + std::max<Real>(v, 0); })},
          {8});
}

TEST(ElementwiseKernel, RoundsAProductBeforeItAdds) {
    Kernel kernel("in f32 x, out f32 y", "y = x * x - 1;");
    Tensor x = generate(f32, {40}, [](dim_t) { return 1 + 0x1p-12; });
    check(Form::packed, {x},
          [&](af_array *out, const af_array *in) {
              return afx_run_kernel(kernel, 1, out, afx_arguments(in[0]));
          },
          {mapped(x, [](Real) { return 0x1p-11; })});
}

TEST(ElementwiseKernel, HasEveryFunctionOfTheManual) {
    Kernel kernel(EVERY_FUNCTION_PARAMETERS, EVERY_FUNCTION);
    auto reference = [](Real real) {
        double x = static_cast<double>(real);
        return sqrt(x) + cbrt(x) + exp(x) + exp2(x) + expm1(x) + log(x) + log2(x) + log10(x) + log1p(x) +
               pow(x, x) + hypot(x, 1) + sin(x) + cos(x) + tan(x) + M_PI / 2 + 2 * atan(x) + exp(x) +
               tanh(x) + asinh(x) + acosh(x + 1) + atanh(x) + 2 * round(x) + fmod(1, x) + x * x + 4 * x + 6;
    };
    for (af_dtype type : sample({f32, f64})) {
        Tensor x = column(type, {0.1875, 0.375, 0.75});
        check(Form::packed, {x},
              [&](af_array *out, const af_array *in) {
                  return afx_run_kernel(kernel, 1, out, afx_arguments(in[0]));
              },
              {mapped(x, reference)}, {16});
    }
}

const char *const neighbours_parameters = "in T points[2, n], in T queries[2, m], T radius,\r\n"
                                          "OUT s32 count[m], out T first[2,m], each j<m,";
const char *const neighbours = R"(
    /* The points within the radius, { and the first of them. */
    for (s64 p = n - 1; p >= 0; p--) {
        T dx = points(0, p) - queries(0, j), dy = points[2 * p + 1] - queries(1, j); // #include "x"
        if (dx * dx + dy * dy > radius * radius) continue;
        count(j)++;
        for (int d = 0; d < 2; d++) first(d, j) = points(d, p);
    })";

TEST(Kernel, ReadsWholeArraysOfEachForm) {
    Kernel kernel(neighbours_parameters, neighbours);
    for (af_dtype type : sample({f16, s32, f64}))
        for (dim_t n : {0, 40}) {
            Tensor points = random_integers(type, {2, n}), queries = random_integers(type, {2, 301}, 2);
            Tensor count(s32, {301}), first(type, {2, 301});
            for (dim_t j = 0; j < 301; j++)
                for (dim_t p = 0; p < n; p++) {
                    Value apart((points[2 * p] - queries[2 * j]).real(),
                                (points[2 * p + 1] - queries[2 * j + 1]).real());
                    if (apart.real() * apart.real() + apart.imag() * apart.imag() > 4) continue;
                    if (count[j] == Value(0))
                        first[2 * j] = points[2 * p], first[2 * j + 1] = points[2 * p + 1];
                    count[j] += 1;
                }
            check({points, queries},
                  [&](af_array *out, const af_array *in) {
                      return afx_run_kernel(kernel, 2, out, afx_arguments(in[0], in[1], 2));
                  },
                  {count, first});
        }
}

TEST(Kernel, TakesItsLengthsFromNumbers) {
    Kernel kernel("u64 big, s8 low, s32 h, s64 w, out u64 y[h, w, 2], each a < h, each b < w, each c < 2",
                  "if (a == 1) return; y(a, b, c) = big + low + a + 10 * b + 100 * c;");
    for (dim_t width : {0, 4}) {
        Array out;
        Dims dims{3, width, 2};
        ASSERT_OK(afx_run_kernel(kernel, 1, out.out(), afx_arguments(~0ULL - 999, -7, 3, width)));
        EXPECT_SAME(out, generate(u64, dims, [&](dim_t i) {
                        Dims at = dims.coordinates(i);
                        return at[0] == 1 ? 0 : Real(~0ULL - 1006) + Real(at[0] + 10 * at[1] + 100 * at[2]);
                    }));
    }
    EXPECT_ERROR(AF_ERR_SIZE, afx_run_kernel(kernel, 1, out, afx_arguments(0, 0, -3, 4)));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "low is 200, which is no s8",
                        afx_run_kernel(kernel, 1, out, afx_arguments(0, 200, 3, 4)));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "big is -1", afx_run_kernel(kernel, 1, out, afx_arguments(-1, 0, 3, 4)));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "h is 2.5", afx_run_kernel(kernel, 1, out, afx_arguments(0, 0, 2.5, 4)));
}

TEST(Kernel, RefusesArgumentsThatDoNotFit) {
    Kernel kernel(neighbours_parameters, neighbours);
    Array pairs(Tensor(f32, {2, 5})), triples(Tensor(f32, {3, 5})), integers(Tensor(s32, {2, 5}));
    af_array good = pairs, three = triples, other = integers;
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "queries is",
                        afx_run_kernel(kernel, 2, out, afx_arguments(good, three, 1)));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "queries is s32; expected f32, the type of points",
                        afx_run_kernel(kernel, 2, out, afx_arguments(good, other, 1)));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "radius is an array",
                        afx_run_kernel(kernel, 2, out, afx_arguments(good, good, good)));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "points is a number",
                        afx_run_kernel(kernel, 2, out, afx_arguments(1, good, 1)));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "mine has 3 and 2",
                        afx_run_kernel(kernel, 1, out, afx_arguments(good, good, 1)));
    EXPECT_ERROR(AF_ERR_ARG, afx_run_kernel(good, 2, out, afx_arguments(good, good, 1)));
    EXPECT_ERROR(AF_ERR_ARG, afx_release_kernel(good));
}

TEST(Kernel, NamesTheLineOfAMistake) {
    for (const char *parameters : {"in T x, out T y", "in T x[n], out T y[n], each i < n"}) {
        Kernel kernel(parameters, "/* one\r\n two */\r\nint k = 0;\r\nk += misspelt;");
        Array x(Tensor(f32, {5})), out;
        EXPECT_EQ(afx_run_kernel(kernel, 1, out.out(), afx_arguments(af_array(x))), AF_ERR_ARG);
        std::string message = last_error();
        EXPECT_TRUE(message.find("<kernel mine>:4:") != std::string::npos ||
                    message.find("<kernel mine>(4)") != std::string::npos)
            << message;
        EXPECT_NE(message.find("misspelt"), std::string::npos) << message;
    }
}

TEST(Kernel, RefusesTextThatIsNoKernel) {
    const char *good = "in T x, out T y";
    std::string many = "out T y";
    for (char letter = 'a'; letter <= 'q'; letter++) many += std::string(", T x") + letter;
    const std::vector<std::array<const char *, 4>> cases = {
        {"a b", good, "", "the name is 'a b'"},
        {"$(x)", good, "", "the name is"},
        {"k", "in float x, out T y", "", "have 'float x"},
        {"k", "in T x out T y", "", "expected ','"},
        {"k", "in T x, out T y) {} void f(", "", "expected ','"},
        {"k", "in T x[n, out T y[n]", "", "expected ',' or ']'"},
        {"k", "in T x, out T x", "", "two parameters are named 'x'"},
        {"k", "in T global, out T y", "", "cannot be named 'global'"},
        {"k", "in T T, out T y", "", "both a type and a name"},
        {"k", "in T x, out U y", "", "the type U of 'y'"},
        {"k", "in T x", "", "no output"},
        {"k", "", "", "no output"},
        {"k", "in T x[n], out T y[n]", "", "needs an index"},
        {"k", "in T x[n], out T y, each i < n", "", "'y' needs a shape"},
        {"k", "in T x[n], out T y[m], each i < n", "", "the length 'm'"},
        {"k", "in T x[1,1,1,1,n], out T y[n], each i < n", "", "at most 4 lengths"},
        {"k", many.c_str(), "", "one too many"},
        {"k", good, "y = x;\n} void f() {", "<kernel k>:2: this '}' closes nothing"},
        {"k", good, "y = x; %> void f() <%", "cannot have"},
        {"k", good, "if (x) {", "never closed"},
        {"k", good, "/* y", "never closed"},
        {"k", good, "#include <stdio.h>", "cannot have directives"},
        {"k", good, "y = '}';", "cannot have strings"},
        {"k", good, "return;", "cannot return"},
    };
    for (const auto &texts : cases)
        EXPECT_ERROR_SAYING(AF_ERR_ARG, texts[3], afx_create_kernel(out, texts[0], texts[1], texts[2]));
    EXPECT_ERROR(AF_ERR_ARG, afx_create_kernel(out, "k", good, nullptr));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "bytes",
                        afx_create_kernel(out, "k", good, std::string(300000, ' ').c_str()));
}

} // namespace
