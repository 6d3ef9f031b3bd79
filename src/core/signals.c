#include "core/signals.h"

#include "core/stack.h"
#include "core/types.h"

sigset_t ga_block_signals(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (int i = 0; i < GA_LENGTH(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
}

void ga_restore_signals(const sigset_t *before) { pthread_sigmask(SIG_SETMASK, before, NULL); }

int ga_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t bytes = 0;
    pthread_attr_getstacksize(&attributes, &bytes);
    if (bytes < GA_VENDOR_STACK) pthread_attr_setstacksize(&attributes, GA_VENDOR_STACK);
    sigset_t before = ga_block_signals();
    int error = pthread_create(thread, &attributes, run, argument);
    ga_restore_signals(&before);
    pthread_attr_destroy(&attributes);
    return error;
}
