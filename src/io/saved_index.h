// What the process remembers of files of saved arrays, so that a call need not pass all the earlier arrays.
//
// An index belongs to one state of a file: its inode, size, times and number of arrays. Times are coarse, so
// a change soon after another may leave them as they were. So arrays are noted only once a state has
// *settled*: it was first seen so long ago that any further change must show.
#pragma once

#include <sys/stat.h>

#include "core/call.h"

typedef struct ga_saved_index ga_saved_index;

// Where one array lies, from its key's length to the end of its data.
typedef struct {
    int number;
    off_t start, end;
    uint64_t key_hash;
} ga_saved_place;

// A temporary of the call. It is NULL unless the state had settled by `opened`, which is ga_nanoseconds()
// from before the file was first read.
ga_saved_index *ga_settled_index(const struct stat *status, int count, int64_t opened);
// Arrays are noted in their order, and any other is ignored.
void ga_note_place(ga_saved_index *index, ga_saved_place place);
// Where a search can start: at the first array with this key's hash or, with a null key, the one with this
// number; or else at the last that is noted. False if none is.
bool ga_nearest_place(ga_saved_index *index, const char *key, int64_t number, ga_saved_place *place);
void ga_forget_places(ga_saved_index *index);

// Whether an append of this process left the file so, which then ends with its last array.
bool ga_was_appended(const struct stat *status, int count);
// It never fails the call.
void ga_note_append(const struct stat *status, int count);
