// Turns at a buffer, for the writes that are meant to be seen: see api/writes.h.
//
// Such a write first *separates*, which moves the arrays that must not see it to a copy, and then *fills*.
// One thread at a time separates the arrays of a buffer. Several may fill, but nothing is moved meanwhile,
// since the copy would miss their writes. A thread waits for its turn with nothing pinned.
#pragma once

#include "core/pool.h"

typedef struct ga_turn ga_turn;

// Starts separating. The turn is a temporary of the call. NULL on failure, or if another is separating.
ga_turn *ga_try_turn(ga_buffer *buffer);
void ga_start_filling(ga_turn *turn);
static inline bool ga_is_being_filled(const ga_buffer *buffer) { return buffer->fills; }
// Before trying again. The call that a memory manager's callback has interrupted may be what stands in the
// way, so there it fails.
void ga_wait_for_turn(void);

// A number that changes whenever separating starts or ends, and whether it says that it is under way.
static inline unsigned ga_separations(const ga_buffer *buffer) { return buffer->separations; }
static inline bool ga_is_separating(unsigned separations) { return separations & 1; }
