// Views: an array's elements in a buffer. Each buffer has a weak index of its views by address, so that a
// write finds those that it meets without looking at the others.
//
// A view's region never changes. Its owner holds one reference, and every other is a *pin*: a thread that is
// about to read those elements, or has yet to launch the kernel that does.
#pragma once

#include "core/list.h"
#include "core/pool.h"
#include "core/region.h"

typedef struct ga_view {
    ga_object object;
    ga_buffer *buffer;
    ga_region region;
    bool part; // of another array's elements: ArrayFire's "not an owner"

    // Under the buffer's lock.
    ga_object *owner; // weak; null once the owner has gone, or has moved to a copy
    bool listed;
    ga_interval interval;
    ga_stripes stripes;
    dim_t reach;      // the largest end in this subtree
    ga_stripes cover; // of this subtree
    struct ga_view *children[2];
} ga_view;

// The references of a view that nobody else has pinned: its owner's and the caller's.
enum { GA_PINNED_ONCE = 2 };

// One reference, for ga_release(); NULL on failure. It retains the buffer, but is not yet in the index.
ga_view *ga_view_new(ga_buffer *buffer, const ga_region *region, bool part);
// Enters it in the index.
void ga_view_list(ga_view *view, ga_object *owner);
// Releases the owner's reference. Pins keep it in the index.
void ga_view_disown(ga_view *view);
// For a forked child: undoes the pin of a thread that did not come along, and frees nothing.
void ga_view_abandon_pin(ga_view *view);

typedef GA_LIST(ga_object *) ga_owners;
// Lends the owners of the buffer's views that meet a region. False if such a view has none, if there are
// more than `most`, or if one has more than `most_refs` references.
bool ga_owners_meeting(ga_owners *owners, ga_buffer *buffer, const ga_region *region, dim_t most,
                       long most_refs);

// Overwrites the leading bytes of a packed view from the host, or from the user's device memory.
void ga_write_bytes(const ga_view *view, const void *data, size_t bytes, af_source source);
// Copies the leading bytes of a packed view to the host.
void ga_read_bytes(void *data, const ga_view *view, size_t bytes);

// A view's first element, where memory is addressable. The current stream first follows what it must.
void *ga_address_to_read(const ga_view *view);
void *ga_address_to_write(const ga_view *view);

// Memory for one launch, which lasts until the call or its scope ends; NULL on failure.
void *ga_device_scratch(size_t bytes);
