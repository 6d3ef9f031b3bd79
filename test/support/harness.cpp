// Arrays in each form, and the checks that run over them.
#include "support/harness.h"

#include <algorithm>
#include <cstdlib>

#include "support/dlpack.h"

namespace {

constexpr int most_outputs = 4;

// What surrounds a view: large, and in no test's data.
Tensor filler(af_dtype type, Dims dims) {
    Tensor tensor(type, dims);
    std::fill(tensor.values.begin(), tensor.values.end(), round_to(type, Value(-12345, 777)));
    return tensor;
}

af_err offset_view(af_array *out, const Tensor &tensor) {
    Tensor parent = filler(tensor.type, tensor.size() + 2);
    std::copy(tensor.values.begin(), tensor.values.end(), parent.values.begin() + 1);
    af_seq inside = {1, static_cast<double>(tensor.size()), 1};
    Array flat;
    EXPECT_OK(af_index(flat.out(), Array(parent), 1, &inside));
    return af_moddims(out, flat, AF_MAX_DIMS, tensor.dims.data());
}

af_err strided_view(af_array *out, const Tensor &tensor) {
    Dims begin(2, 1, 0, 0), dims = tensor.dims;
    dims[0] += 3;
    dims[1] += 1;
    Tensor parent = filler(tensor.type, dims);
    for (dim_t i = 0; i < tensor.size(); i++) {
        Dims at = tensor.dims.coordinates(i);
        parent.at({at[0] + begin[0], at[1] + begin[1], at[2], at[3]}) = tensor[i];
    }
    std::array<af_seq, AF_MAX_DIMS> inside{};
    for (int d = 0; d < AF_MAX_DIMS; d++)
        inside.at(d) = {static_cast<double>(begin[d]), static_cast<double>(begin[d] + tensor.dims[d] - 1), 1};
    return af_index(out, Array(parent), AF_MAX_DIMS, inside.data());
}

// A flip keeps every bit in every type.
af_err pending(af_array *out, const Tensor &tensor) {
    Tensor flipped = tensor;
    int axis =
        static_cast<int>(std::max_element(tensor.dims.begin(), tensor.dims.end()) - tensor.dims.begin());
    for (dim_t i = 0; i < tensor.size(); i++) {
        Dims at = tensor.dims.coordinates(i);
        flipped.at(at.with(axis, tensor.dims[axis] - 1 - at[axis])) = tensor[i];
    }
    return af_flip(out, Array(flipped), axis);
}

// Lends out a buffer that has the axes reversed, and takes it back under another description.
af_err foreign(af_array *out, const Tensor &tensor) {
    const Dims &dims = tensor.dims;
    Tensor stored(tensor.type, {dims[3], dims[2], dims[1], dims[0]});
    for (dim_t i = 0; i < tensor.size(); i++) {
        Dims at = dims.coordinates(i);
        stored.at({at[3], at[2], at[1], dims[0] - 1 - at[0]}) = tensor[i];
    }
    DLManagedTensorVersioned *lent = nullptr;
    if (af_err error = afx_to_dlpack_versioned(&lent, Array(stored), nullptr)) return error;
    std::array<int64_t, AF_MAX_DIMS> shape{dims[0], dims[1], dims[2], dims[3]};
    std::array<int64_t, AF_MAX_DIMS> strides{-tensor.size() / dims[0], dims[2] * dims[3], dims[3], 1};
    lent->ndim = AF_MAX_DIMS, lent->shape = shape.data(), lent->strides = strides.data();
    lent->byte_offset = (tensor.size() + strides[0]) * size_of(tensor.type);
    return afx_from_dlpack_versioned(out, lent, nullptr);
}

af_err upload(af_array *out, const Tensor &tensor, Form form) {
    if (!tensor.size()) return af_create_handle(out, AF_MAX_DIMS, tensor.dims.data(), tensor.type);
    if (form == Form::offset) return offset_view(out, tensor);
    if (form == Form::strided) return strided_view(out, tensor);
    if (form == Form::lazy) return pending(out, tensor);
    if (form == Form::foreign) return foreign(out, tensor);
    return af_create_array(out, tensor.bytes().data(), AF_MAX_DIMS, tensor.dims.data(), tensor.type);
}

// The public API has no device type, so this goes by the names of Oclgrind and of PoCL's and Intel's CPU
// devices.
bool emulated() {
    if (active_backend() != AF_BACKEND_OPENCL) return false;
    std::array<char, 64> name{}, platform{}, toolkit{}, compute{};
    EXPECT_OK(af_device_info(name.data(), platform.data(), toolkit.data(), compute.data()));
    std::string device = name.data();
    return device.rfind("pthread", 0) == 0 || device.rfind("cpu", 0) == 0 ||
           device.rfind("Oclgrind", 0) == 0 || device.find("CPU") != std::string::npos;
}

} // namespace

bool thorough() { return !std::getenv("GPUARRAY_TEST_QUICK") && !emulated(); }

af_backend active_backend() {
    af_backend backend = AF_BACKEND_DEFAULT;
    EXPECT_OK(af_get_active_backend(&backend));
    return backend;
}

Types sample(const Types &types) {
    int device = 0;
    bool doubles = true;
    EXPECT_OK(af_get_device(&device));
    EXPECT_OK(af_get_dbl_support(&doubles, device));
    Types usable = doubles ? types : without(types, {f64, c64});
    if (thorough() || usable.size() <= 3) return usable;
    return {usable.front(), usable[usable.size() / 2], usable.back()};
}

std::vector<Form> forms() {
    if (!thorough()) return {Form::packed, Form::strided};
    return {Form::packed, Form::offset, Form::strided, Form::lazy, Form::shared, Form::foreign};
}

const char *name_of(Form form) {
    return std::array{"packed", "offset", "strided", "lazy", "shared", "foreign"}.at(
        static_cast<size_t>(form));
}

Array::Array(const Tensor &tensor, Form form) {
    EXPECT_OK(upload(&handle, tensor, form));
    if (form == Form::shared) {
        EXPECT_OK(af_retain_array(&sharer, handle));
    }
}

Array::Array(const Array &other) {
    if (other.handle) {
        EXPECT_OK(af_retain_array(&handle, other.handle));
    }
}

Array &Array::operator=(Array other) noexcept {
    std::swap(handle, other.handle);
    std::swap(sharer, other.sharer);
    return *this;
}

af_array *Array::out() {
    reset();
    return &handle;
}

void Array::reset() {
    for (af_array *owned : {&handle, &sharer})
        if (*owned) {
            EXPECT_OK(af_release_array(std::exchange(*owned, nullptr)));
        }
}

af_dtype Array::type() const {
    af_dtype type = f32;
    EXPECT_OK(af_get_type(&type, handle));
    return type;
}

Dims Array::dims() const {
    Dims dims;
    EXPECT_OK(af_get_dims(&dims.at(0), &dims[1], &dims[2], &dims[3], handle));
    return dims;
}

std::string last_error() {
    char *message = nullptr;
    dim_t length = 0;
    af_get_last_error(&message, &length);
    std::string text = message ? message : "";
    af_free_host(message);
    return text;
}

testing::AssertionResult succeeded(af_err error) {
    if (error == AF_SUCCESS) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "error " << error << ": " << last_error();
}

testing::AssertionResult fails(af_err code, const std::function<af_err(af_array *)> &call,
                               const std::string &words) {
    std::array<af_array, most_outputs> before{};
    before.fill(&before);
    auto outputs = before;
    last_error();
    af_err error = call(outputs.data());
    std::string message = last_error();
    if (error != code)
        return testing::AssertionFailure() << "gave " << error << ", expected " << code << ": " << message;
    if (outputs != before) return testing::AssertionFailure() << "wrote an output: " << message;
    if (message.empty() || message.find(words) == std::string::npos)
        return testing::AssertionFailure() << "said '" << message << "', expected '" << words << "'";
    return testing::AssertionSuccess();
}

void check(Form form, const Tensors &inputs, const Operation &operation, const Tensors &expected,
           Tolerance tolerance) {
    SCOPED_TRACE(name_of(form));
    std::vector<Array> arrays;
    arrays.reserve(inputs.size());
    for (const Tensor &input : inputs) arrays.emplace_back(input, form);
    std::vector<af_array> in(arrays.begin(), arrays.end()), out(expected.size());
    ASSERT_OK(operation(out.data(), in.data()));
    for (size_t i = 0; i < out.size(); i++)
        EXPECT_SAME(Array(out[i]), expected[i], tolerance) << "output " << i;
    for (size_t i = 0; i < in.size(); i++) EXPECT_SAME(in[i], inputs[i]) << "input " << i << " changed";
}

void check(const Tensors &inputs, const Operation &operation, const Tensors &expected, Tolerance tolerance) {
    for (Form form : forms()) check(form, inputs, operation, expected, tolerance);
}

void sweep(const Types &types, const Shapes &shapes, const std::function<void(af_dtype, Dims, Form)> &body) {
    std::vector<Form> turns = forms();
    Types chosen = sample(types);
    for (size_t t = 0; t < chosen.size(); t++)
        for (size_t s = 0; s < shapes.size() && !testing::Test::HasFailure(); s++) {
            SCOPED_TRACE(testing::Message() << name_of(chosen[t]) << shapes[s]);
            // Where kernels are dear, a type keeps to one form.
            body(chosen[t], shapes[s], turns[(thorough() ? t + s : t) % turns.size()]);
        }
}

void run(const Table &table) {
    sweep(table.types, table.shapes, [&](af_dtype type, Dims dims, Form form) {
        Tensors inputs = table.inputs ? table.inputs(type, dims) : Tensors{random_tensor(type, dims)};
        Tensors expected = table.reference(inputs);
        if (thorough())
            check(inputs, table.operation, expected, table.tolerance);
        else
            check(form, inputs, table.operation, expected, table.tolerance);
    });
}

afx_stats stats() {
    afx_stats now = AFX_STATS_INIT;
    EXPECT_OK(afx_get_stats(&now));
    return now;
}

size_t locked_buffers() {
    size_t buffers = 0;
    EXPECT_OK(af_device_mem_info(nullptr, nullptr, nullptr, &buffers));
    return buffers;
}

int KernelCounter::built() const {
    afx_stats now = stats();
    return static_cast<int>(now.kernels_compiled - start.kernels_compiled + now.kernels_loaded -
                            start.kernels_loaded);
}
