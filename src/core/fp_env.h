// A thread's floating-point environment: its modes (rounding, flushing to zero, traps) and its exception
// flags. Every API call saves and restores it, and <fenv.h> would take longer than many whole calls do.
//
// ga_fp_set_default() sets IEEE 754's default modes and returns the environment as it was, which
// ga_fp_restore() brings back. In between, ga_fp_save_long_double() must come before any arithmetic in long
// double, or the flags that it raises may stay.
#pragma once

#include <stdint.h>

#if defined(__x86_64__)

// The SSE unit has one, and the x87 unit, which computes in long double, another. Reading the flags of either
// takes an AMD processor 6 ns, so those of the x87 unit are read only on demand.
typedef struct {
    uint32_t mxcsr;
    uint16_t x87_modes, x87_flags;
} ga_fp_env;

enum { GA_FP_FLAGS = 0x3f, GA_FP_UNREAD = 0xffff, GA_DEFAULT_MXCSR = 0x1f80, GA_DEFAULT_X87_MODES = 0x37f };

static inline uint16_t ga_x87_modes(void) {
    uint16_t modes;
    __asm__ volatile("fnstcw %0" : "=m"(modes)::"memory");
    return modes;
}

static inline uint16_t ga_x87_flags(void) {
    uint16_t status;
    __asm__ volatile("fnstsw %0" : "=a"(status)::"memory");
    return status & GA_FP_FLAGS;
}

static inline void ga_set_x87(uint16_t modes, uint16_t flags) {
    if (modes == ga_x87_modes() && flags == ga_x87_flags()) return;
    struct {
        uint32_t modes, status, rest[5];
    } x87;
    __asm__ volatile("fnstenv %0" : "=m"(x87)::"memory");
    x87.modes = modes;
    x87.status = (x87.status & ~(uint32_t)GA_FP_FLAGS) | flags;
    __asm__ volatile("fldenv %0" ::"m"(x87) : "memory");
}

static inline void ga_set_mxcsr(uint32_t mxcsr) { __asm__ volatile("ldmxcsr %0" ::"m"(mxcsr) : "memory"); }

static inline void ga_fp_save_long_double(ga_fp_env *before) {
    if (before->x87_flags == GA_FP_UNREAD) before->x87_flags = ga_x87_flags();
}

static inline ga_fp_env ga_fp_set_default(void) {
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr)::"memory");
    if ((mxcsr & ~GA_FP_FLAGS) != GA_DEFAULT_MXCSR) ga_set_mxcsr(GA_DEFAULT_MXCSR | (mxcsr & GA_FP_FLAGS));
    ga_fp_env before = {mxcsr, ga_x87_modes(), GA_FP_UNREAD};
    if (before.x87_modes != GA_DEFAULT_X87_MODES) {
        ga_fp_save_long_double(&before); // a flag that we left would trap later
        ga_set_x87(GA_DEFAULT_X87_MODES, before.x87_flags);
    }
    return before;
}

static inline void ga_fp_restore(ga_fp_env before) {
    ga_set_mxcsr(before.mxcsr);
    if (before.x87_flags != GA_FP_UNREAD) ga_set_x87(before.x87_modes, before.x87_flags);
}

#elif defined(__aarch64__)

typedef struct {
    uint64_t modes, flags;
} ga_fp_env;

static inline void ga_fp_save_long_double(ga_fp_env *before) { (void)before; }

static inline ga_fp_env ga_fp_set_default(void) {
    ga_fp_env before;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(before.modes), "=r"(before.flags)::"memory");
    if (before.modes) __asm__ volatile("msr fpcr, xzr" ::: "memory");
    return before;
}

static inline void ga_fp_restore(ga_fp_env before) {
    if (before.modes) __asm__ volatile("msr fpcr, %0" ::"r"(before.modes) : "memory");
    __asm__ volatile("msr fpsr, %0" ::"r"(before.flags) : "memory");
}

#else

#include <fenv.h>

typedef fenv_t ga_fp_env;

static inline void ga_fp_save_long_double(ga_fp_env *before) { (void)before; }

static inline ga_fp_env ga_fp_set_default(void) {
    fenv_t before;
    fegetenv(&before);
    fesetenv(FE_DFL_ENV);
    return before;
}

static inline void ga_fp_restore(ga_fp_env before) { fesetenv(&before); }

#endif
