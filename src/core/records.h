// Records of which each thread has one to itself. They are never freed: a thread takes one when it first
// needs it, and leaves it to a later thread.
#pragma once

#include <pthread.h>

#include "core/call.h"

// Each starts with this.
typedef struct ga_thread_record {
    struct ga_thread_record *next;
    atomic_bool taken;
} ga_thread_record;

// All of one kind.
typedef struct {
    size_t bytes;
    // Runs when the thread ends, and again if a later destructor calls in. It ends in ga_leave_record().
    void (*leave)(void *record);
    ga_thread_record *_Atomic first; // of a list that only grows
    atomic_flag lock;                // for these two
    bool has_key;
    pthread_key_t thread_end;
} ga_thread_records;

// One that has been left, or else a zeroed one; NULL on failure.
void *ga_take_record(ga_thread_records *records);
static inline void ga_leave_record(void *record) { ((ga_thread_record *)record)->taken = false; }
