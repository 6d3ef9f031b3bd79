// The common ground of C11, OpenCL C and CUDA, which all kernel code is written in.
#ifndef GA_PRELUDE
#define GA_PRELUDE

#if defined(__OPENCL_VERSION__)
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#else
#define GA_NO_DOUBLES
#endif
typedef long ga_s64;
typedef unsigned long ga_u64;
// PoCL crashes on a function that is left out of line and given a group's memory.
#define GA_FN static inline __attribute__((always_inline))
#define GA_RARE_FN static __attribute__((noinline, unused))
#define GA_KERNEL __kernel __attribute__((reqd_work_group_size(GA_GROUP_SIZE, 1, 1))) void ga_main
#define GA_KERNEL_FOR(groups) GA_KERNEL
#define GA_GLOBAL __global
#define GA_LOCAL __local  // qualifies a pointer to a group's memory
#define GA_SHARED __local // declares a group's memory, at the top of the kernel
#define GA_THREAD ((int)get_local_id(0))
#define GA_GROUP ga_group()
#define GA_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define GA_UNROLL _Pragma("unroll")
#define GA_ANY_POINTER(pointer) ((__global void *)(pointer))
#define GA_FLOAT_MATH(name) name
#define GA_FLOAT_BITS(x) as_uint(x)
#define GA_BITS_FLOAT(x) as_float(x)
#define GA_BITS_DOUBLE(x) as_double(x)
#define GA_ATOMIC_ADD(place, x) atomic_add(place, x)
#define GA_ATOMIC_MIN(place, x) atomic_min(place, x)
#define GA_ATOMIC_LOAD(place) (*(volatile __global const unsigned *)(place))
#define GA_ATOMIC_STORE(place, x) (*(volatile __global unsigned *)(place) = (x))
#define GA_LEADING_ZEROS(x) ((int)clz((unsigned)(x)))
// Every kernel calls this. A driver that goes through SPIR-V hears of FP_CONTRACT OFF only for a kernel that
// adds to a product, and in the others Mesa also drops roundings and reorders sums. The unused line costs
// nothing once it is optimised.
GA_FN ga_s64 ga_group(void) {
    float unused = 1;
    unused = unused * unused + unused;
    return (ga_s64)get_group_id(0);
}
#ifdef GA_MEND_DOUBLES
#include "kernels/mended.cl"
#endif

#elif defined(__CUDACC__)
typedef long long ga_s64;
typedef unsigned long long ga_u64;
#define GA_FN static __device__ __forceinline__
#define GA_RARE_FN inline __device__ __noinline__
#define GA_KERNEL extern "C" __global__ __launch_bounds__(GA_GROUP_SIZE) void ga_main
// One that takes all the registers that leave room for so many groups on a multiprocessor.
#define GA_KERNEL_FOR(groups) extern "C" __global__ __launch_bounds__(GA_GROUP_SIZE, groups) void ga_main
#define GA_GLOBAL
#define GA_LOCAL
#define GA_SHARED __shared__
#define GA_THREAD ((int)threadIdx.x)
#define GA_GROUP ((ga_s64)blockIdx.x)
#define GA_BARRIER() __syncthreads()
#define GA_UNROLL _Pragma("unroll")
// C++ has no pointer that converts to every other.
struct ga_any_pointer {
    void *to;
    template <class Element> __device__ operator Element *() const { return (Element *)to; }
};
#define GA_ANY_POINTER(pointer) (ga_any_pointer{pointer})
#define GA_FLOAT_MATH(name) name##f
#define GA_FLOAT_BITS(x) __float_as_uint(x)
#define GA_BITS_FLOAT(x) __uint_as_float(x)
#define GA_BITS_DOUBLE(x) __longlong_as_double(x)
#define GA_ATOMIC_ADD(place, x) atomicAdd(place, x)
#define GA_ATOMIC_MIN(place, x) atomicMin(place, x)
#define GA_ATOMIC_LOAD(place) (*(volatile const unsigned *)(place))
#define GA_ATOMIC_STORE(place, x) (*(volatile unsigned *)(place) = (x))
#define GA_LEADING_ZEROS(x) __clz((int)(x))
#define INFINITY __uint_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)

#else
#ifdef GA_AT_RUN_TIME
#include "kernels/math.h"
#else
#include <math.h>
#endif
typedef long long ga_s64;
typedef unsigned long long ga_u64;
#define GA_FN static inline __attribute__((always_inline, unused))
#define GA_RARE_FN static __attribute__((noinline, unused))
#define GA_GLOBAL
#define GA_UNROLL _Pragma("GCC unroll 16")
typedef union {
    float real;
    unsigned bits;
} ga_float_bits;
#define GA_FLOAT_MATH(name) name##f
#define GA_FLOAT_BITS(x) ((ga_float_bits){.real = (x)}).bits
#define GA_BITS_FLOAT(x) ((ga_float_bits){.bits = (x)}).real
typedef union {
    double real;
    long long bits;
} ga_double_bits;
#define GA_BITS_DOUBLE(x) ((ga_double_bits){.bits = (x)}).real
// From 64-bit integers to doubles, which x86-64 has only since AVX-512.
#if defined(__x86_64__) && !defined(__AVX512DQ__)
#define GA_NO_VECTOR_CONVERSION
#endif
#define GA_LEADING_ZEROS(x) __builtin_clz(x) // of a ga_u32 that is not 0
// Atomics take a global ga_u32, order nothing else, and give the value that was there.
#define GA_ATOMIC_ADD(place, x) __atomic_fetch_add(place, x, __ATOMIC_RELAXED)
#define GA_ATOMIC_MIN(place, x) ga_atomic_min(place, x)
#define GA_ATOMIC_LOAD(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define GA_ATOMIC_STORE(place, x) __atomic_store_n(place, x, __ATOMIC_RELAXED)
GA_FN unsigned ga_atomic_min(unsigned *place, unsigned x) {
    unsigned old = GA_ATOMIC_LOAD(place);
    while (x < old && !__atomic_compare_exchange_n(place, &old, x, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return old;
}
#endif

// A kernel's parameter for an array. OpenCL cannot point into a buffer, so the offset travels apart.
#define GA_BUFFER(type, name) GA_GLOBAL type *name##_buffer, ga_s64 name##_offset
#define GA_FIRST(name) (name##_buffer + name##_offset)

#define GA_PASTE(a, b) a##b
#define GA_JOIN(a, b) GA_PASTE(a, b)

#include "kernels/generic.h"

// The powers of two that product.h moves out of a value at a time, given the bytes of its parts.
#define GA_PRODUCT_UNIT(bytes) ((bytes) == 4 ? 32 : 256)

// The gamma function of a whole number up to this, which is 22!, fits a double exactly.
#define GA_EXACT_GAMMAS 23

// Elements as arrays store them.
typedef signed char ga_b8;
typedef signed char ga_s8;
typedef unsigned char ga_u8;
typedef short ga_s16;
typedef unsigned short ga_u16;
typedef unsigned short ga_f16;
typedef unsigned short ga_bf16;
typedef int ga_s32;
typedef unsigned ga_u32;
typedef float ga_f32;
// Structs, because OpenCL's float2 multiplies by component.
typedef struct {
    float re, im;
} ga_c32;
#ifndef GA_NO_DOUBLES
typedef double ga_f64;
typedef struct {
    double re, im;
} ga_c64;
#endif
// For moving elements of 16 bytes.
typedef struct {
    ga_u64 low, high;
} ga_u128;

GA_FN float ga_bfloat_to_float(ga_bf16 upper) { return GA_BITS_FLOAT((ga_u32)upper << 16); }

// Rounds to nearest, ties to even. A NaN's lower half might be all that tells it from infinity.
GA_FN ga_bf16 ga_float_to_bfloat(float x) {
    ga_u32 bits = GA_FLOAT_BITS(x);
    return (
        ga_bf16)(((bits & 0x7fffffff) > 0x7f800000 ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >>
                 16);
}

// NVIDIA's compilers for CUDA and OpenCL both take PTX.
#if defined(__CUDACC__) || defined(cl_nv_pragma_unroll)
GA_FN float ga_half_to_float(ga_f16 half_bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half_bits));
    return x;
}

GA_FN ga_f16 ga_float_to_half(float x) {
    ga_f16 half_bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half_bits) : "f"(x));
    return half_bits;
}

#else
GA_FN float ga_half_to_float(ga_f16 half_bits) {
    ga_u32 magnitude = (ga_u32)(half_bits & 0x7fff) << 13, sign = (ga_u32)(half_bits & 0x8000) << 16;
    // A subnormal is its distance from the least normal number, which needs no subnormal float.
    float tiny = GA_BITS_FLOAT(magnitude + 0x38800000) - 0x1p-14f;
    ga_u32 bits = magnitude + (magnitude >= 0x0f800000 ? 0x70000000 : 0x38000000);
    return GA_BITS_FLOAT(sign | (magnitude < 0x00800000 ? GA_FLOAT_BITS(tiny) : bits));
}

// Rounds to nearest, ties to even.
GA_FN ga_f16 ga_float_to_half(float x) {
    ga_u32 magnitude = GA_FLOAT_BITS(x) & 0x7fffffff, sign = GA_FLOAT_BITS(x) >> 16 & 0x8000;
    // Floats near a half are spaced as subnormal halves are, so the addition does the rounding.
    ga_u32 tiny = GA_FLOAT_BITS(GA_BITS_FLOAT(magnitude) + 0.5f) - 0x3f000000;
    ga_u32 normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
    ga_u32 huge = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (ga_f16)(sign | (magnitude < 0x38800000 ? tiny : magnitude < 0x47800000 ? normal : huge));
}
#endif

#endif
