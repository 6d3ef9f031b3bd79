// Makes each call twice: in the library, and with plain loops on the host. Elements are whole numbers that
// are not negative and that every type holds, so the two must agree exactly. Each call adds a line to a
// trace.
#pragma once

#include <memory>
#include <stdexcept>

#include "support/harness.h"

// An array, and what it should hold.
struct Mirrored {
    af_array handle = nullptr;
    bool scoped = false; // a scope releases the handle
    std::string name;
    Tensor expected;

    Mirrored() = default;
    Mirrored(const Mirrored &) = delete;
    ~Mirrored();
    af_dtype type() const { return expected.type; }
    const Dims &dims() const { return expected.dims; }
};
using Var = std::shared_ptr<Mirrored>;

// The positions along one axis. They are evenly spaced, unless there is an array of them.
struct Key {
    std::vector<dim_t> positions;
    Var array;
};

// A key for each axis, or a single one that addresses the array flat.
struct Region {
    std::vector<Key> keys;
    Dims dims() const;
    // Where its elements lie in an array of these dimensions.
    std::vector<dim_t> places(const Dims &whole) const;
};

// Thrown for a wrong value, or for an error that should not be.
struct Fault : std::runtime_error {
    using runtime_error::runtime_error;
};
// Thrown for an error while errors are allowed. The call has changed no expected value.
struct Refusal : std::exception {};

class Mirror {
  public:
    enum class Binary { add, mul, min, max };

    std::string prefix = "v"; // of the arrays' names
    bool compares = true;     // false on a device that computes nothing
    bool prints = false;      // shows each line of the trace at once
    bool scoped = false;      // results go to the innermost scope
    bool errors_allowed = false;
    std::vector<std::string> trace;

    void log(const std::string &line);
    // Logs the text, and makes the call.
    void call(const std::string &text, const std::function<af_err()> &function);
    Var make(const std::string &text, Tensor expected, const std::function<af_err(af_array *)> &function);
    Tensor read(const Var &x);
    void compare(const std::string &what, const Tensor &actual, const Tensor &expected,
                 Tolerance tolerance = {}) const;
    void check(const Var &x) { compare(x->name, read(x), x->expected); }

    // New arrays.
    Var data(const Tensor &tensor);
    Var constant(af_dtype type, Dims dims, int value);
    Var range(af_dtype type, Dims dims, int axis);
    Var retain(const Var &x);
    Var keep(const Var &x);
    Var cast(const Var &x, af_dtype type);
    Var binary(Binary kind, const Var &a, const Var &b);
    Var modulo(const Var &x, int divisor);
    Var where_less(const Var &a, const Var &b, const Var &otherwise); // a where a < b
    Var index(const Var &x, const Region &region);
    Var reshape(const Var &x, Dims dims);
    Var tile(const Var &x, Dims times);
    Var shift(const Var &x, int axis, int by);
    Var transpose(const Var &x);
    Var join(int axis, const std::vector<Var> &parts);
    Var sum(const Var &x, int axis);
    Var accumulate(const Var &x, int axis);
    Var sort(const Var &x, int axis);
    Var matmul(const Var &a, const Var &b);
    Var transform_twice(const Var &x); // two FFTs, which reverse each column about its first element
    Var assigned(const Var &x, const Region &region, const Var &value); // into another handle

    // Writes. The caller updates the expected values of any other arrays that see one.
    void assign(const Var &x, const Region &region, const Var &value);
    void write(const Var &x, const Tensor &tensor);
    void gemm(const Var &target, const Var &a, const Var &b, bool adds);
    void interpolate(const Var &target, const Var &samples); // af_approx1_v2, at the samples' own positions

  private:
    int made = 0;
};

Tensor gather(const Tensor &from, const Region &region);
void scatter(Tensor &into, const Region &region, const Tensor &values);
