#include "core/records.h"

#include "core/spin.h"

void *ga_take_record(ga_thread_records *records) {
    ga_lock(&records->lock);
    bool has_key = records->has_key =
        records->has_key || !pthread_key_create(&records->thread_end, records->leave);
    ga_unlock(&records->lock);
    ga_thread_record *record = records->first;
    while (record && atomic_exchange(&record->taken, true)) record = record->next;
    if (!record && (record = ga_alloc_apart(records->bytes))) {
        record->taken = true;
        while (!atomic_compare_exchange_weak(&records->first, &record->next, record)) continue;
    }
    if (!record || (has_key && !pthread_setspecific(records->thread_end, record))) return record;
    ga_leave_record(record);
    ga_fail(AF_ERR_NO_MEM, "cannot register this thread");
    return NULL;
}
