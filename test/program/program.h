// Random programs. Each step is run alone on fresh inputs and compared with plain loops; then the whole
// program is run lazily and compared with those results, to the bit unless a floating-point reduction came
// before.
#pragma once

#include "support/harness.h"

// An element, and how far each of its parts may be off. An infinite radius means that it could be anything.
struct Ball {
    Value value;
    Real radius = 0;
};

// An array as the stepwise run gave it. It has no radii if all are zero.
struct Known {
    Tensor tensor;
    std::vector<Real> radii;
};

// A step's inputs, as its reference sees them.
struct Inputs {
    std::vector<const Known *> arrays;
    bool exact; // the radii are left out

    Ball at(size_t input, dim_t place) const;
    Ball at(size_t input, const Dims &coordinates) const;
};

// Arrays are named by number, and written once.
struct Variable {
    af_dtype type;
    Dims dims;
    bool held; // its handle is kept and read at the end, not released after its last use
};

struct Step {
    std::string text;
    std::vector<int> in, out;
    Operation call;
    // One element of one output. A step without it is its own reference.
    std::function<Ball(const Inputs &, size_t output, const Dims &coordinates)> reference;
    bool in_place = false; // out[0] starts as the handle of in[0], which is not used again
    bool reorders = false; // its rounding may depend on the plan
    bool portable = true;  // unless it reorders, every backend gives the same bits
    bool on_host = false;  // its values come from the host, or it lends their memory: no replay could
    bool reads = false;    // in[0] is compared at this point
};

struct Program {
    std::vector<Variable> variables;
    std::vector<Step> steps;
    bool read_backwards = false;
    int max_jit_len = 100;
    bool recorded = false; // it is the body of a function, whose inputs are the results of steps on the host
    bool also_recorded = false;   // after it has run as it is
    bool short_of_memory = false; // each value that is read gets hardly more memory than it needs
};

// The same seed gives the same program on every backend that has the types.
Program random_program(unsigned seed, const Types &types);
// A program of the kinds that solvers are: rounds of stencils, boundary conditions, recurrences and the like.
// The variants of a seed make the same calls at other offsets, so that they meet each other's schedules.
Program random_solver(unsigned seed, unsigned variant, const Types &types);
std::ostream &operator<<(std::ostream &stream, const Program &program);

struct Coverage {
    size_t elements = 0, to_the_bit = 0, unchecked = 0;
};
// A failure shows the program, with every step left out that the failure does not need.
testing::AssertionResult agrees(const Program &program, Coverage &coverage);
// Only runs it lazily, and shows each array that it reads.
testing::AssertionResult run_and_read(const Program &program,
                                      const std::function<void(int variable, af_array)> &read);

// Scalar rules, for the references.
struct Function {
    enum Takes { any, real, ordered, integer, complex };
    enum Gives { same, truth, part };
    // Where the extremes over a box of operands lie at its corners.
    enum Monotone { always, away_from_zero, never };

    const char *name;
    af_err (*unary)(af_array *, af_array);
    af_err (*binary)(af_array *, af_array, af_array, bool);
    Takes takes;
    Gives gives;
    Monotone monotone;
    Real epsilons; // its own error, if it is not correctly rounded
    Value (*of)(af_dtype type, Value a, Value b);

    bool accepts(af_dtype type) const;
    af_dtype result(af_dtype type) const;
    Ball apply(af_dtype type, Ball a, Ball b) const;
    // The same for operands that are yet to be promoted.
    Ball apply(af_dtype first, Ball a, af_dtype second, Ball b) const;
};
const std::vector<Function> &functions();
const Function &function_named(const std::string &name);

enum class Reduction { sum, product, min, max, count, any_true, all_true, imin, imax };
af_dtype promote(af_dtype a, af_dtype b);
Ball cast(af_dtype from, af_dtype to, Ball x);
// The result, of `type`, and the place of an extreme.
std::array<Ball, 2> reduce(Reduction kind, af_dtype type, const std::vector<Ball> &line);
