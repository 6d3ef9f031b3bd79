// The array class, but for its operators and its parts.
#include <memory>
#include <utility>

#include "cpp/link.hpp"

namespace af {
using namespace detail;

af_array detail::create(const dim4 &dims, const void *data, dtype type, source src) {
    if (src == afDevice) return ask(af_device_array, const_cast<void *>(data), AF_MAX_DIMS, dims.get(), type);
    if (src != afHost) fail(AF_ERR_ARG, "src is " + std::to_string(src) + "; expected afHost or afDevice");
    return ask(af_create_array, data, AF_MAX_DIMS, dims.get(), type);
}

af_array detail::createFromList(const dim4 &dims, const void *data, size_t count, dtype type) {
    if (dims.elements() > static_cast<dim_t>(count))
        fail(AF_ERR_SIZE, "the list has " + std::to_string(count) + " elements; expected " +
                              std::to_string(dims.elements()));
    return create(dims, data, type, afHost);
}

static void checkType(const array &in, dtype type) {
    if (in.type() != type)
        fail(AF_ERR_TYPE, "T is not the type of the array's elements; convert the array with as()");
}

void *detail::copyToHost(const array &in, dtype type) {
    checkType(in, type);
    std::unique_ptr<void, af_err (*)(void *)> memory(allocHost(in.elements(), type), af_free_host);
    if (memory) in.host(memory.get());
    return memory.release();
}

void detail::copyFirst(void *out, const array &in, dtype type) {
    checkType(in, type);
    check(af_get_scalar(out, in.get()));
}

array::array() : array(dim4(0)) {}
array::array(af_array handle) : arr(handle) {}
array::array(const array &in) : arr(ask(af_retain_array, in.arr)) {}
array::array(array &&other) noexcept : arr(std::exchange(other.arr, nullptr)) {}
array::array(const dim4 &dims, dtype ty) : arr(ask(af_create_handle, AF_MAX_DIMS, dims.get(), ty)) {}
array::array(dim_t dim0, dtype ty) : array(dim4(dim0), ty) {}
array::array(dim_t dim0, dim_t dim1, dtype ty) : array(dim4(dim0, dim1), ty) {}
array::array(dim_t dim0, dim_t dim1, dim_t dim2, dtype ty) : array(dim4(dim0, dim1, dim2), ty) {}
array::array(dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3, dtype ty)
    : array(dim4(dim0, dim1, dim2, dim3), ty) {}
array::array(const array &input, const dim4 &dims) : array(moddims(input, dims)) {}
array::array(const array &input, dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3)
    : array(input, dim4(dim0, dim1, dim2, dim3)) {}

array::~array() {
    Link::detachFrom(*this);
    set(nullptr);
}

array &array::operator=(const array &value) {
    if (this != &value) set(ask(af_retain_array, value.arr));
    return *this;
}

array &array::operator=(array &&other) noexcept {
    // In this order, moving an array to itself changes nothing.
    set(std::exchange(other.arr, nullptr));
    return *this;
}

af_array array::get() { return arr; }
af_array array::get() const { return arr; }

void array::set(af_array handle) {
    if (arr && arr != handle) af_release_array(arr);
    arr = handle;
}

#define DEFINE(Type, name, function)                                                                         \
    Type array::name() const { return ask(function, arr); }
AFX_QUERIES(DEFINE)
#undef DEFINE

dim4 array::dims() const {
    dim4 shape;
    check(af_get_dims(&shape[0], &shape[1], &shape[2], &shape[3], arr));
    return shape;
}

dim_t array::dims(unsigned dim) const {
    if (dim >= AF_MAX_DIMS) fail(AF_ERR_ARG, "dim is " + std::to_string(dim) + "; expected 0 to 3");
    return dims()[dim];
}

size_t array::bytes() const { return elements() * getSizeOf(type()); }
int array::nonzeros() const { return count<int>(*this); }
array array::copy() const { return make(af_copy_array, arr); }
const array array::as(dtype type) const { return make(af_cast, arr, type); }
array array::T() const { return transpose(*this); }
array array::H() const { return transpose(*this, true); }
void array::eval() const { check(af_eval(arr)); }
void array::host(void *ptr) const { check(af_get_data_ptr(ptr, arr)); }
void array::lock() const { check(af_lock_array(arr)); }
void array::unlock() const { check(af_unlock_array(arr)); }
bool array::isLocked() const { return ask(af_is_locked_array, arr); }

void detail::evalAll(std::initializer_list<af_array> handles) {
    check(afx_eval_all(handles.size(), handles.begin()));
}

void eval(int num, array **arrays) {
    std::vector<af_array> handles;
    handles.reserve(num > 0 ? num : 0);
    for (int i = 0; i < num; i++) handles.push_back(arrays[i]->get());
    if (num > 0) check(afx_eval_all(num, handles.data()));
}

} // namespace af
