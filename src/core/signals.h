// Keeps the program's signals and our work apart.
#pragma once

#include <pthread.h>
#include <signal.h>

// Blocks every signal on this thread but those of its own faults, and returns the mask as it was. Threads
// that start meanwhile inherit that, so they take no signal which the program handles or waits for elsewhere.
sigset_t ga_block_signals(void);
void ga_restore_signals(const sigset_t *before);

// pthread_create() for such a thread. Its stack is the default one, or GA_VENDOR_STACK if that is more.
int ga_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);
