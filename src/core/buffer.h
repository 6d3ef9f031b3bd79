// Buffers, from the pool or a user's manager, and what users may do with their memory.
#pragma once

#include "core/pool.h"

// These return one reference, for ga_release(); NULL on failure.
ga_buffer *ga_buffer_new(ga_pool pool, dim_t count, size_t element_size);
// The buffer that holds a user's device memory, which starts `*offset` bytes into it. Memory that is not ours
// is taken over.
ga_buffer *ga_buffer_around(void *memory, size_t bytes, size_t *offset);
// Releases what ga_buffer_around() gave when the call has failed, leaving the memory to the user.
void ga_buffer_hand_back(ga_buffer *buffer);

// The user's lock, which is a flag. Either change counts as a write.
void ga_buffer_lock(ga_buffer *buffer);
void ga_buffer_unlock(ga_buffer *buffer);
bool ga_buffer_is_locked(ga_buffer *buffer);
// Whether the user, or another library through DLPack, may write it behind our back.
static inline bool ga_is_exposed(const ga_buffer *buffer) {
    return buffer->locked || buffer->lent || buffer->loans;
}
size_t ga_buffer_size(ga_buffer *buffer);
// Its references, the lock aside.
int ga_buffer_users(const ga_buffer *buffer);

// Memory for the user. A pointer that the user does not hold is refused.
void *ga_user_alloc(ga_pool pool, size_t bytes);
void ga_user_free(ga_pool pool, void *memory);
