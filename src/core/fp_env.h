// A thread's floating-point environment: its modes (rounding, flushing to zero, traps) and its exception
// flags. Every API call reads it twice, and <fenv.h> would take longer than many whole calls do.
#pragma once

#include <stdint.h>

#if defined(__x86_64__)

// The SSE unit has one, and the x87 unit, which computes in long double, another.
typedef struct {
    uint32_t mxcsr;
    uint16_t x87_modes, x87_flags;
} ga_fp_env;

enum { GA_FP_FLAGS = 0x3f, GA_DEFAULT_MXCSR = 0x1f80, GA_DEFAULT_X87_MODES = 0x37f };

static inline ga_fp_env ga_fp_get(void) {
    uint32_t mxcsr;
    uint16_t modes, status;
    __asm__ volatile("stmxcsr %0; fnstcw %1; fnstsw %2" : "=m"(mxcsr), "=m"(modes), "=a"(status)::"memory");
    return (ga_fp_env){mxcsr, modes, status & GA_FP_FLAGS};
}

static inline ga_fp_env ga_fp_with_default_modes(ga_fp_env env) {
    return (ga_fp_env){GA_DEFAULT_MXCSR | (env.mxcsr & GA_FP_FLAGS), GA_DEFAULT_X87_MODES, env.x87_flags};
}

// Writing is far dearer than reading, so only what differs is written.
static inline void ga_fp_change(ga_fp_env from, ga_fp_env to) {
    if (from.mxcsr != to.mxcsr) __asm__ volatile("ldmxcsr %0" ::"m"(to.mxcsr) : "memory");
    if (from.x87_modes == to.x87_modes && from.x87_flags == to.x87_flags) return;
    struct {
        uint32_t modes, status, rest[5];
    } x87;
    __asm__ volatile("fnstenv %0" : "=m"(x87)::"memory");
    x87.modes = to.x87_modes;
    x87.status = (x87.status & ~(uint32_t)GA_FP_FLAGS) | to.x87_flags;
    __asm__ volatile("fldenv %0" ::"m"(x87) : "memory");
}

#elif defined(__aarch64__)

typedef struct {
    uint64_t modes, flags;
} ga_fp_env;

static inline ga_fp_env ga_fp_get(void) {
    ga_fp_env env;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(env.modes), "=r"(env.flags)::"memory");
    return env;
}

static inline ga_fp_env ga_fp_with_default_modes(ga_fp_env env) { return (ga_fp_env){0, env.flags}; }

static inline void ga_fp_change(ga_fp_env from, ga_fp_env to) {
    if (from.modes != to.modes) __asm__ volatile("msr fpcr, %0" ::"r"(to.modes) : "memory");
    if (from.flags != to.flags) __asm__ volatile("msr fpsr, %0" ::"r"(to.flags) : "memory");
}

#else

#include <fenv.h>

typedef struct {
    fenv_t saved;
    int is_default;
} ga_fp_env;

static inline ga_fp_env ga_fp_get(void) {
    ga_fp_env env = {.is_default = 0};
    fegetenv(&env.saved);
    return env;
}

static inline ga_fp_env ga_fp_with_default_modes(ga_fp_env env) { return (ga_fp_env){env.saved, 1}; }

static inline void ga_fp_change(ga_fp_env from, ga_fp_env to) {
    (void)from;
    fesetenv(to.is_default ? FE_DFL_ENV : &to.saved);
}

#endif

// Sets IEEE 754's default modes, and returns the environment as it was.
static inline ga_fp_env ga_fp_set_default(void) {
    ga_fp_env before = ga_fp_get();
    ga_fp_change(before, ga_fp_with_default_modes(before));
    return before;
}

static inline void ga_fp_restore(ga_fp_env before) { ga_fp_change(ga_fp_get(), before); }
