#include "core/handle.h"

#include "core/records.h"
#include "core/spin.h"

_Static_assert(sizeof(void *) == 8, "a handle holds two 32-bit numbers");

enum { BATCH = 32, PAGE = 4096, PAGES = 1 << 16 };

typedef void destructor(ga_object *);

// Slots name each other by their index plus one. A slot's lock is taken before its object's.
typedef struct {
    atomic_flag lock;
    atomic_bool scoped;
    _Atomic uint32_t generation; // odd while it is live
    uint32_t next, previous;     // among the free ones, or under its object's lock among that one's
    destructor *_Atomic kind;
    ga_object *object;
    ga_role role;
    _Atomic uint64_t body;  // that made it
    struct free_list *list; // that it came from, and returns to
} slot;

// Each thread has one, which it leaves to a later thread.
typedef struct free_list {
    ga_thread_record record;
    uint32_t first;            // only its own thread touches these slots
    _Atomic uint32_t returned; // by other threads
} free_list;

static _Thread_local free_list *own_list;
_Thread_local uint64_t ga_this_body;

static void leave_list(void *list) {
    own_list = NULL;
    ga_leave_record(list);
}

static slot *pages[PAGES];
static atomic_size_t slots;
static atomic_flag growing;
static ga_thread_records lists = {.bytes = sizeof(free_list), .leave = leave_list};

#define SET(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

static slot *slot_at(size_t index) { return &pages[index / PAGE][index % PAGE]; }
static uint32_t number_of(const void *handle) { return (uint32_t)(size_t)handle + 1; }
static void *handle_of(uint32_t number) {
    return (void *)((size_t)slot_at(number - 1)->generation << 32 | (number - 1));
}

static void grow(free_list *list) {
    ga_lock(&growing);
    size_t start = slots;
    bool room = ga_check(start / PAGE < PAGES, AF_ERR_NO_MEM, "%zu handles are live, the limit", start);
    if (room && !pages[start / PAGE]) pages[start / PAGE] = ga_alloc(PAGE * sizeof(slot));
    if (room && pages[start / PAGE]) {
        for (size_t i = start + BATCH; i-- > start; list->first = (uint32_t)i + 1)
            *slot_at(i) = (slot){.list = list, .next = list->first};
        slots = start + BATCH;
    }
    ga_unlock(&growing);
}

// An object is `unseen` if no other thread can reach it, which spares the lock. The caller gives a reference.
static void attach(uint32_t number, ga_object *object, bool unseen) {
    slot *place = slot_at(number - 1);
    place->object = object;
    if (!unseen) ga_lock(&object->lock);
    place->previous = 0;
    place->next = object->first_handle;
    if (place->next) slot_at(place->next - 1)->previous = number;
    SET(object->first_handle, number);
    SET(object->handles, object->handles + 1);
    if (!unseen) ga_unlock(&object->lock);
}

// Gives the caller the reference. The slot is locked.
static ga_object *detach(slot *place) {
    ga_object *object = place->object;
    bool unseen = ga_is_sole_reference(object);
    if (!unseen) ga_lock(&object->lock);
    if (place->next) slot_at(place->next - 1)->previous = place->previous;
    if (place->previous)
        slot_at(place->previous - 1)->next = place->next;
    else
        SET(object->first_handle, place->next);
    SET(object->handles, object->handles - 1);
    if (!unseen) ga_unlock(&object->lock);
    return object;
}

// 0 on failure.
static uint32_t take_slot(void) {
    free_list *list = own_list ? own_list : (own_list = ga_take_record(&lists));
    if (list && !list->first && list->returned) list->first = atomic_exchange(&list->returned, 0);
    if (list && !list->first) grow(list);
    uint32_t number = list ? list->first : 0;
    if (number) list->first = slot_at(number - 1)->next;
    return number;
}

static void return_slot(uint32_t number) {
    slot *place = slot_at(number - 1);
    free_list *list = place->list;
    if (list == own_list) {
        place->next = list->first;
        list->first = number;
        return;
    }
    uint32_t next = list->returned;
    do place->next = next;
    while (!atomic_compare_exchange_weak(&list->returned, &next, number));
}

static void *new_handle(ga_object *object, ga_role role, bool takes_temporary) {
    uint32_t number = ga_failed() ? 0 : take_slot();
    if (!number) return NULL;
    // Nobody else looks further than the generation until that is live.
    slot *place = slot_at(number - 1);
    place->role = role;
    SET(place->scoped, false);
    SET(place->body, ga_this_body);
    SET(place->kind, object->destroy);
    bool taken = takes_temporary && ga_take_temporary(object);
    attach(number, taken ? object : ga_retain(object), taken && ga_is_sole_reference(object));
    atomic_store_explicit(&place->generation, place->generation + 1, memory_order_release);
    return handle_of(number);
}

void *ga_handle_with_role(void *object, ga_role role) { return new_handle(object, role, false); }
void *ga_handle_for_result(void *object, ga_role role) { return new_handle(object, role, true); }

static inline slot *live_slot(const void *handle) {
    size_t index = (uint32_t)(size_t)handle, generation = (size_t)handle >> 32;
    return index < slots && generation % 2 && slot_at(index)->generation == generation ? slot_at(index)
                                                                                       : NULL;
}

bool ga_is_live(const void *handle) { return live_slot(handle) != NULL; }

bool ga_handle_is(const void *handle, destructor *destroy) {
    const slot *place = live_slot(handle);
    return place && place->kind == destroy;
}

// Returns the slot locked, if the handle is live and of that kind. A null `destroy` stands for any.
static inline slot *open_slot(const void *handle, destructor *destroy) {
    slot *place = live_slot(handle);
    if (!place) return NULL;
    ga_lock(&place->lock);
    if (place->generation == (size_t)handle >> 32 && (!destroy || place->kind == destroy)) return place;
    ga_unlock(&place->lock);
    return NULL;
}

void *ga_handle_get(const void *handle, destructor *destroy) {
    slot *place = open_slot(handle, destroy);
    if (!place) return NULL;
    ga_object *object = ga_retain(place->object);
    ga_unlock(&place->lock);
    return ga_defer(object);
}

void ga_handle_set(const void *handle, void *object) {
    slot *place = open_slot(handle, ((ga_object *)object)->destroy);
    if (!place) return;
    ga_object *old = detach(place);
    attach(number_of(handle), ga_retain(object), false);
    ga_unlock(&place->lock);
    ga_release(old);
}

void *ga_handle_take(const void *handle, destructor *destroy) {
    slot *place = open_slot(handle, destroy);
    if (!place) return NULL;
    ga_object *old = detach(place);
    SET(place->generation, place->generation + 1);
    ga_unlock(&place->lock);
    return_slot(number_of(handle));
    return old;
}

ga_role ga_handle_role(const void *handle, ga_role_change *change) {
    slot *place = open_slot(handle, NULL);
    if (!place) return (ga_role){0};
    if (change) change(&place->role, place->object);
    ga_role role = place->role;
    ga_unlock(&place->lock);
    return role;
}

uint64_t ga_new_family(void) {
    static _Atomic uint64_t families;
    return ++families;
}

void ga_set_scoped(const void *handle, bool scoped) {
    slot *place = live_slot(handle);
    if (place) SET(place->scoped, scoped);
}

bool ga_is_scoped(const void *handle) {
    const slot *place = live_slot(handle);
    return place && place->scoped;
}

bool ga_predates(const void *handle, uint64_t body) {
    const slot *place = live_slot(handle);
    return place && place->body < body;
}

// A second handle is all but always the user's own.
bool ga_is_kept(const ga_object *object) {
    uint32_t first = object->first_handle;
    return first && (object->handles > 1 || !slot_at(first - 1)->scoped);
}

void ga_handles_of(ga_handles *handles, ga_object *object) {
    handles->count = 0;
    ga_lock(&object->lock);
    for (uint32_t number = object->first_handle; number && ga_push(*handles, handle_of(number));)
        number = slot_at(number - 1)->next;
    ga_unlock(&object->lock);
}

size_t ga_handle_count(destructor *destroy) {
    size_t count = 0;
    for (size_t index = 0; index < slots; index++)
        count += slot_at(index)->generation % 2 && slot_at(index)->kind == destroy;
    return count;
}
