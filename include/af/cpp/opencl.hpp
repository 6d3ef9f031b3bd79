/** @file The afcl_ functions, with exceptions. */
#pragma once

#include <af/array.h>

namespace afcl {

typedef afcl_device_type deviceType;
typedef afcl_platform platform;

inline cl_context getContext(bool retain = false) { return af::detail::ask(afcl_get_context, retain); }
inline cl_command_queue getQueue(bool retain = false) { return af::detail::ask(afcl_get_queue, retain); }
inline cl_device_id getDeviceId() { return af::detail::ask(afcl_get_device_id); }
inline deviceType getDeviceType() { return af::detail::ask(afcl_get_device_type); }
inline platform getPlatform() { return af::detail::ask(afcl_get_platform); }
inline void setDeviceId(cl_device_id id) { af::detail::check(afcl_set_device_id(id)); }
inline void addDevice(cl_device_id dev, cl_context ctx, cl_command_queue que) {
    af::detail::check(afcl_add_device_context(dev, ctx, que));
}
inline void setDevice(cl_device_id dev, cl_context ctx) {
    af::detail::check(afcl_set_device_context(dev, ctx));
}
inline void deleteDevice(cl_device_id dev, cl_context ctx) {
    af::detail::check(afcl_delete_device_context(dev, ctx));
}

/** An array over your buffer. It takes over your reference, unless `retain` asks it to add its own. */
inline af::array array(const af::dim4 &idims, cl_mem buf, af::dtype type, bool retain = false) {
    af::array made(af::detail::ask(af_device_array, buf, AF_MAX_DIMS, idims.get(), type));
    if (retain) clRetainMemObject(buf);
    return made;
}
inline af::array array(dim_t dim0, cl_mem buf, af::dtype type, bool retain = false) {
    return array(af::dim4(dim0), buf, type, retain);
}
inline af::array array(dim_t dim0, dim_t dim1, cl_mem buf, af::dtype type, bool retain = false) {
    return array(af::dim4(dim0, dim1), buf, type, retain);
}
inline af::array array(dim_t dim0, dim_t dim1, dim_t dim2, cl_mem buf, af::dtype type, bool retain = false) {
    return array(af::dim4(dim0, dim1, dim2), buf, type, retain);
}
inline af::array array(dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3, cl_mem buf, af::dtype type,
                       bool retain = false) {
    return array(af::dim4(dim0, dim1, dim2, dim3), buf, type, retain);
}

} // namespace afcl
