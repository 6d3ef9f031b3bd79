// Cases for the harness's main, which also looks for leaks. They leave out GoogleTest's header, which would
// take longer to compile and to lint than the whole layer.
#pragma once

#include <vector>

#include <gpuarray.h>

#include "support/c_test.h"

#define CASE(name)                                                                                           \
    static void name();                                                                                      \
    [[maybe_unused]] static const bool name##Registered =                                                    \
        (test_register("Cpp", #name, __FILE__, __LINE__, name), true);                                       \
    static void name()

#define EXPECT(...) test_check(__VA_ARGS__, __FILE__, __LINE__, "%s", #__VA_ARGS__)
#define EXPECT_THROWS(code, ...) EXPECT(errorOf([&] { __VA_ARGS__; }) == (code))

template <typename Function> af_err errorOf(Function function) {
    try {
        function();
    } catch (const af::exception &e) {
        return e.err();
    }
    return AF_SUCCESS;
}

// Whether the array has exactly these elements.
inline bool has(const af::array &a, std::initializer_list<double> expected) {
    std::vector<double> found(a.elements());
    if (!found.empty()) a.as(f64).host(found.data());
    return found == std::vector<double>(expected);
}

inline bool near(const af::array &a, const af::array &b) {
    return a.dims() == b.dims() && af::allTrue<bool>(af::abs(a - b) < 1e-4);
}

// 0, 1, 2 and so on, in memory.
inline af::array counting(const af::dim4 &dims) { return af::eval(af::iota(dims)); }
