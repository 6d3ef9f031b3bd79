// Checks of positions that are known only on the device. Each has a number, and a kernel that meets a
// position out of range writes that number into the device's fault log. exec/faults.h reports it.
#pragma once

#include "graph/node.h"

// The calls that check, which are the low bits of a check's number. So no number is 0.
typedef enum {
    GA_INDEXING = 1,
    GA_ASSIGNING,
    GA_SCATTERING,
    GA_SLICING_AT,
    GA_ASSIGNING_AT,
    GA_GETTING,
    GA_SETTING,
} ga_checker;
// A power of two, since the numbers wrap round.
enum { GA_CHECKERS = 8 };

// A fault is lost if another follows a multiple of this many checks later, before the first is reported.
enum { GA_FAULT_ENTRIES = 1024 };
static inline int ga_fault_entry(uint32_t number) { return (int)(number / GA_CHECKERS % GA_FAULT_ENTRIES); }

// A number that no recent check has had, to which a checker is yet to be added.
uint32_t ga_new_check(void);
// The checks with that number, whatever their checkers.
ga_checks ga_checks_numbered(uint32_t number);

// The s32 or s64 places, of which a negative one is a fault of that call's.
ga_array *ga_checked(ga_array *places, ga_checker checker);
bool ga_names_check(ga_checks checks, uint32_t number);
