// Writes a test's program once for each style of holding arrays, and counts what it costs.
#pragma once

#include <algorithm>
#include <memory>
#include <thread>

#include "support/harness.h"

// Counts from its construction.
class Meter : public KernelCounter {
  public:
    size_t written() const { return stats().bytes_written - start.bytes_written; }
    size_t hits() const { return stats().schedule_hits - start.schedule_hits; }
    size_t misses() const { return stats().schedule_misses - start.schedule_misses; }

  private:
    afx_stats start = stats();
};

inline Tensor filled(Dims dims, Real value, af_dtype type = f32) {
    return generate(type, dims, [=](dim_t) { return value; });
}

inline af_seq at(dim_t i) { return {double(i), double(i), 1}; }
inline af_seq from_to(dim_t first, dim_t last, dim_t step = 1) {
    return {double(first), double(last), double(step)};
}
using Sequences = std::vector<af_seq>;

inline void on_another_thread(const std::function<void()> &body) {
    af_backend backend = active_backend();
    std::thread([&] {
        EXPECT_OK(af_set_backend(backend));
        body();
    }).join();
}

// A column, and what assigning 9 to its second element makes of it.
inline const Tensor four = column(f32, {1, 2, 3, 4}), four_assigned = column(f32, {1, 9, 3, 4});

// How a program holds its arrays.
enum class Style {
    plain,   // from af_ calls, each released after its last use
    scoped,  // in one scope, until the program ends
    carried, // in a scope, with afx_carry after each round of a loop
};

// A handle that is released with its last copy, unless a scope owns it.
using Handle = std::shared_ptr<void>;

// The calls of a program in one style.
class Calls {
  public:
    explicit Calls(Style style) : style(style) {
        if (style != Style::plain) afx_begin();
    }
    Calls(const Calls &) = delete;
    ~Calls() {
        if (style != Style::plain) {
            EXPECT_OK(afx_end());
        }
    }

    // Calls a function that makes an array.
    template <class Function, class... Arguments>
    Handle operator()(Function function, const Arguments &...arguments) const {
        af_array out = nullptr;
        af_err error = function(&out, raw(arguments)...);
        EXPECT_OK(error);
        if (style != Style::plain) return {afx_take(error, &out), [](af_array) {}};
        return {out, [](af_array handle) { af_release_array(handle); }};
    }

    Handle data(const Tensor &x) const {
        return (*this)(af_create_array, x.bytes().data(), 4, x.dims.data(), x.type);
    }
    Handle constant(double value, Dims dims, af_dtype type = f32) const {
        return (*this)(af_constant, value, 4, dims.data(), type);
    }
    Handle range(Dims dims, af_dtype type = f32) const { return (*this)(af_range, 4, dims.data(), 0, type); }
    Handle randu(Dims dims) const { return (*this)(af_randu, 4, dims.data(), f32); }
    Handle index(const Handle &x, const Sequences &keys) const {
        return (*this)(af_index, x, keys.size(), keys.data());
    }
    Handle gather(const Handle &x, const Handle &positions) const {
        af_index_t key{{positions.get()}, false, false};
        return (*this)(af_index_gen, x, 1, &key);
    }
    Handle plus(const Handle &x, double value, af_dtype type = f32) const {
        return (*this)(af_add, x, constant(value, 1, type), true);
    }
    Handle times(const Handle &x, double value) const { return (*this)(af_mul, x, constant(value, 1), true); }

    void carry(const std::vector<Handle> &state) const {
        std::vector<af_array> handles(state.size());
        std::transform(state.begin(), state.end(), handles.begin(), [](const Handle &x) { return x.get(); });
        if (style == Style::carried) afx_carry_arrays(handles.size(), handles.data());
    }

  private:
    static af_array raw(const Handle &x) { return x.get(); }
    template <class T> static const T &raw(const T &argument) { return argument; }

    Style style;
};

inline void assign(const Handle &x, const Sequences &keys, const Handle &value) {
    af_array same = x.get();
    EXPECT_OK(af_assign_seq(&same, same, keys.size(), keys.data(), value.get()));
}

inline double total(const Handle &x) {
    double real = 0, imaginary = 0;
    EXPECT_OK(af_sum_all(&real, &imaginary, x.get()));
    return real;
}

inline std::string style_name(const testing::TestParamInfo<Style> &info) {
    return std::array{"plain", "scoped", "carried"}.at(size_t(info.param));
}
