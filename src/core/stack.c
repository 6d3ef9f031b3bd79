// A thread has one of our stacks only while it is on it, so nothing is left to do when a thread ends. No lock
// is taken, so a fork leaves none held.
#include "core/stack.h"

#include <pthread.h>
#include <sys/mman.h>

#include "core/call.h"

// AddressSanitizer must hear of a change of stacks. The program may have it though the library has not.
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **saved, const void *bottom, size_t bytes);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *saved, const void **bottom, size_t *bytes);
// NOLINTEND(bugprone-reserved-identifier)

enum {
    GUARD_BYTES = 1 << 20, // that cannot be touched, below a stack; larger than any one frame of a library
    MAPPED_BYTES = GUARD_BYTES + GA_OWN_STACK,
    MOST_IDLE = 32, // stacks that are kept, for as many threads as are likely to be on one at once
};

typedef struct {
    uintptr_t bottom, top;
} bounds;

// Of the stack that this thread is on, unless the program has changed it; zeros until they are known.
static _Thread_local bounds current;
static _Atomic(char *) idle[MOST_IDLE];

static void find_thread_stack(void) {
    pthread_attr_t attributes;
    // Any failure makes the stack count as short, for good.
    current = (bounds){1, 1};
    if (pthread_getattr_np(pthread_self(), &attributes)) return;
    void *bottom = NULL;
    size_t bytes = 0;
    if (!pthread_attr_getstack(&attributes, &bottom, &bytes))
        current = (bounds){(uintptr_t)bottom, (uintptr_t)bottom + bytes};
    pthread_attr_destroy(&attributes);
}

// Nothing is known of a fiber's stack, which lies outside the thread's.
static bool has_room(size_t bytes) {
    if (!current.top) find_thread_stack();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here < current.top && here >= current.bottom + bytes;
}

// Returns its bottom, or NULL.
static char *take_stack(void) {
    for (int i = 0; i < MOST_IDLE; i++) {
        char *stack = idle[i] ? atomic_exchange(&idle[i], NULL) : NULL;
        if (stack) return stack;
    }
    char *guard = mmap(NULL, MAPPED_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED) return NULL;
    if (!mprotect(guard + GUARD_BYTES, GA_OWN_STACK, PROT_READ | PROT_WRITE)) return guard + GUARD_BYTES;
    munmap(guard, MAPPED_BYTES);
    return NULL;
}

static void return_stack(char *stack) {
    for (int i = 0; i < MOST_IDLE; i++)
        if (!idle[i] && atomic_compare_exchange_strong(&idle[i], &(char *){NULL}, stack)) return;
    munmap(stack - GUARD_BYTES, MAPPED_BYTES);
}

// ga_call_on_stack(data, work, top) calls work(data) on the stack that ends at `top`.
#if defined(__x86_64__)

// swapcontext() would add three system calls to each launch. Debuggers and unwinders follow this frame back
// to the caller's stack.
void ga_call_on_stack(void *data, void (*work)(void *), char *top);
__asm__(".pushsection .text\n"
        ".globl ga_call_on_stack\n"
        ".hidden ga_call_on_stack\n"
        ".type ga_call_on_stack, @function\n"
        "ga_call_on_stack:\n"
        "    .cfi_startproc\n"
        "    endbr64\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %rdx, %rsp\n"
        "    call *%rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size ga_call_on_stack, . - ga_call_on_stack\n"
        ".popsection");

#else

#include <ucontext.h>

// makecontext() passes only ints.
static _Thread_local struct {
    void (*work)(void *);
    void *data;
} starting;

static void start(void) { starting.work(starting.data); }

// Not inline, since its frame is large.
__attribute__((noinline)) static void ga_call_on_stack(void *data, void (*work)(void *), char *top) {
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = top - GA_OWN_STACK, .ss_size = GA_OWN_STACK};
    callee.uc_link = &caller;
    makecontext(&callee, start, 0);
    starting.work = work, starting.data = data;
    swapcontext(&caller, &callee);
}

#endif

typedef struct {
    void (*work)(void *);
    void *data;
    const void *callers_bottom;
    size_t callers_bytes;
} visit;

static void arrive(void *opaque) {
    visit *v = opaque;
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(NULL, &v->callers_bottom, &v->callers_bytes);
    v->work(v->data);
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(NULL, v->callers_bottom, v->callers_bytes);
}

bool ga_with_stack(size_t bytes, void (*work)(void *data), void *data) {
    if (has_room(bytes)) {
        work(data);
        return true;
    }
    char *stack = take_stack();
    if (!stack) return ga_fail(AF_ERR_NO_MEM, "cannot map %d bytes of host memory for a stack", MAPPED_BYTES);
    bounds callers = current;
    current = (bounds){(uintptr_t)stack, (uintptr_t)stack + GA_OWN_STACK};
    void *saved = NULL;
    if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(&saved, stack, GA_OWN_STACK);
    ga_call_on_stack(&(visit){.work = work, .data = data}, arrive, stack + GA_OWN_STACK);
    if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(saved, NULL, NULL);
    current = callers;
    return_stack(stack);
    return true;
}
