// What the tests share. CTest runs each test/AREA/*_test.cpp once for each backend, chosen by
// AF_DEFAULT_BACKEND.
//
// A Tensor is an array on the host, of any type; an Array owns a handle. Most tests fill in a table, which
// run() takes over types, shapes and forms of input, against a reference of plain loops:
//
//     TEST(Flip, ReversesAColumn) {
//         Table table;
//         table.shapes = edge_columns();
//         table.operation = [](af_array *out, const af_array *in) { return af_flip(out, in[0], 0); };
//         table.reference = [](const Tensors &in) -> Tensors {
//             return {generate(in[0].type, in[0].dims, [&](dim_t i) { return in[0][in[0].size() - 1 - i];
//             })};
//         };
//         run(table);
//     }
//
// check() does the same for one set of inputs, and sweep() for any test body. After each test, main checks
// that no handle or buffer is left. Tests of the inner parts are written in C: see support/c_test.h.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <complex>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray.h>

// False on an OpenCL device of CPU type, where each new kernel is dear, and when GPUARRAY_TEST_QUICK is set.
bool thorough();
af_backend active_backend();

using Types = std::vector<af_dtype>;
Types all_types();
Types real_types();     // all but c32 and c64
Types integer_types();  // without b8
Types floating_types(); // f16 and complex too
Types without(Types types, const Types &unwanted);
// The types that the device has: all of them if thorough(), else three.
Types sample(const Types &types);
const char *name_of(af_dtype type);
size_t size_of(af_dtype type);
bool is_complex(af_dtype type);
bool is_floating(af_dtype type);
bool is_signed(af_dtype type);

// Lengths, or coordinates. Those not given are 1.
struct Dims : std::array<dim_t, AF_MAX_DIMS> {
    Dims(dim_t d0 = 0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1) : array{d0, d1, d2, d3} {}
    dim_t count() const { return at(0) * at(1) * at(2) * at(3); }
    Dims with(int axis, dim_t value) const;
    dim_t place(const Dims &coordinates) const;
    Dims coordinates(dim_t place) const;
};
std::ostream &operator<<(std::ostream &stream, const Dims &dims);

using Shapes = std::vector<Dims>;
Shapes edge_columns(); // empty, one element, and lengths on both sides of block edges
Shapes mixed_shapes(); // empty, a scalar, a column, a row, and up to four dimensions
Shapes without_empty(Shapes shapes);

// Holds every 64-bit integer exactly.
using Real = long double;
using Value = std::complex<Real>;
// The nearest value of a type. Integers are truncated and wrap; b8 tests for non-zero.
Value round_to(af_dtype type, Value value);

struct Tensor {
    af_dtype type = f32;
    Dims dims;
    std::vector<Value> values; // column-major

    Tensor() = default;
    Tensor(af_dtype type, Dims dims);                            // zeros
    Tensor(af_dtype type, Dims dims, std::vector<Value> values); // rounds them to the type
    dim_t size() const { return dims.count(); }
    Value &operator[](dim_t place) { return values.at(place); }
    const Value &operator[](dim_t place) const { return values.at(place); }
    Value &at(const Dims &coordinates) { return values.at(dims.place(coordinates)); }
    const Value &at(const Dims &coordinates) const { return values.at(dims.place(coordinates)); }
    std::vector<unsigned char> bytes() const; // as an array stores them
};
using Tensors = std::vector<Tensor>;

Tensor column(af_dtype type, const std::vector<Value> &values);
Tensor generate(af_dtype type, Dims dims, const std::function<Value(dim_t place)> &element);
// Seeded and uniform from low to high, which is cut to zero for unsigned types. b8 is 0 or 1.
Tensor random_tensor(af_dtype type, Dims dims, unsigned seed = 1, Real low = -9, Real high = 9);
// Likewise, but whole numbers in every type, so that sums are exact and values repeat.
Tensor random_integers(af_dtype type, Dims dims, unsigned seed = 1, Real low = -9, Real high = 9);
// Any bits: the type's whole range, with infinities and NaN.
Tensor random_bits(af_dtype type, Dims dims, unsigned seed = 1);

enum class Form {
    packed,
    offset,  // a packed view that starts one element into its buffer
    strided, // a view with gaps between its columns
    lazy,    // a pending expression
    shared,  // another handle has the same buffer
    foreign, // from DLPack: row-major, with the first axis running backwards
};
// All of them if thorough(), else two.
std::vector<Form> forms();
const char *name_of(Form form);

// Owns a handle. A copy retains it.
class Array {
  public:
    Array() = default;
    explicit Array(af_array adopted) : handle(adopted) {}
    explicit Array(const Tensor &tensor, Form form = Form::packed);
    Array(const Array &other);
    Array(Array &&other) noexcept : handle(other.handle), sharer(other.sharer) {
        other.handle = other.sharer = nullptr;
    }
    Array &operator=(Array other) noexcept;
    ~Array() { reset(); }

    operator af_array() const { return handle; }
    // Releases the handle, and gives the place for a function to write another.
    af_array *out();
    // The place of the handle, for functions that read it too.
    af_array *address() { return &handle; }
    void reset();
    af_dtype type() const;
    Dims dims() const;

  private:
    af_array handle = nullptr, sharer = nullptr;
};

Tensor download(af_array array);

// Floats may differ by `epsilons` of their type times the larger of the expected magnitude and `scale`.
// Integers must be equal, and NaN matches NaN.
struct Tolerance {
    Real epsilons = 0, scale = 0;
};
// Compares type, shape and values.
testing::AssertionResult same(const Tensor &actual, const Tensor &expected, Tolerance tolerance = {});
// EXPECT_SAME(handle or Tensor, expected Tensor, optional Tolerance)
testing::AssertionResult same(af_array actual, const Tensor &expected, Tolerance tolerance = {});
#define EXPECT_SAME(...) EXPECT_TRUE(same(__VA_ARGS__))
#define ASSERT_SAME(...) ASSERT_TRUE(same(__VA_ARGS__))

// Reads and clears the thread's error message.
std::string last_error();
testing::AssertionResult succeeded(af_err error);
#define ASSERT_OK(call) ASSERT_TRUE(succeeded(call))
#define EXPECT_OK(call) EXPECT_TRUE(succeeded(call))

// The call gives `code` and a message that contains `words`, and writes none of out[0..3].
testing::AssertionResult fails(af_err code, const std::function<af_err(af_array *out)> &call,
                               const std::string &words = "");
// EXPECT_ERROR(AF_ERR_ARG, af_sum(out, x, 7)): the macro provides `out`.
#define EXPECT_ERROR(code, call) EXPECT_ERROR_SAYING(code, "", call)
#define EXPECT_ERROR_SAYING(code, words, call)                                                               \
    EXPECT_TRUE(fails(                                                                                       \
        code, [&]([[maybe_unused]] af_array *out) { return call; }, words))

using Operation = std::function<af_err(af_array *out, const af_array *in)>;
// Uploads the inputs, runs the operation, compares its outputs and checks that the inputs are unchanged.
void check(Form form, const Tensors &inputs, const Operation &operation, const Tensors &expected,
           Tolerance tolerance = {});
// The same in each of forms().
void check(const Tensors &inputs, const Operation &operation, const Tensors &expected,
           Tolerance tolerance = {});

// Calls the body for each of sample(types) in each shape and a form, and stops at the first failure. The
// forms take turns, so that every type and every shape meets them all if there are six of the other.
void sweep(const Types &types, const Shapes &shapes, const std::function<void(af_dtype, Dims, Form)> &body);

struct Table {
    Types types = all_types();
    Shapes shapes = mixed_shapes();
    std::function<Tensors(af_dtype, Dims)> inputs; // one random_tensor() unless given
    Operation operation;
    std::function<Tensors(const Tensors &)> reference;
    Tolerance tolerance;
};
// Every type, shape and form if thorough(), else as sweep().
void run(const Table &table);

afx_stats stats();
size_t locked_buffers();

// Counts kernels from its construction.
class KernelCounter {
  public:
    int launched() const { return static_cast<int>(stats().kernels_launched - start.kernels_launched); }
    // Compiled or read from disk.
    int built() const;

  private:
    afx_stats start = stats();
};
