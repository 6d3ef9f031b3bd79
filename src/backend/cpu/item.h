// Template: defines the ga_item that the GA_ITEM_ macros describe, with a host loop for each of its types.
// cmake/items.cmake writes a file that includes it for each item.
#include "core/item.h"
#include "kernels/scalars.h"

// Each loop has a name of its own, because clang 14 exports a symbol for each static function with clones.
#define LOOP(type) GA_JOIN(GA_JOIN(GA_ITEM_NAME, _loop_), type)

// LIST(n)(list, first) spells out n elements of a list, each after a comma.
#define LIST(n) GA_JOIN(LIST_, n)
#define LIST_0(list, first)
#define LIST_1(list, first) , (list)[first] LIST_0(list, first + 1)
#define LIST_2(list, first) , (list)[first] LIST_1(list, first + 1)
#define LIST_3(list, first) , (list)[first] LIST_2(list, first + 1)
#define LIST_4(list, first) , (list)[first] LIST_3(list, first + 1)
#define LIST_5(list, first) , (list)[first] LIST_4(list, first + 1)
#define LIST_6(list, first) , (list)[first] LIST_5(list, first + 1)
#define LIST_7(list, first) , (list)[first] LIST_6(list, first + 1)
#define LIST_8(list, first) , (list)[first] LIST_7(list, first + 1)
#define LIST_9(list, first) , (list)[first] LIST_8(list, first + 1)
#define LIST_10(list, first) , (list)[first] LIST_9(list, first + 1)
#define LIST_11(list, first) , (list)[first] LIST_10(list, first + 1)
#define LIST_12(list, first) , (list)[first] LIST_11(list, first + 1)
#define LIST_13(list, first) , (list)[first] LIST_12(list, first + 1)
#define LIST_14(list, first) , (list)[first] LIST_13(list, first + 1)
#define LIST_15(list, first) , (list)[first] LIST_14(list, first + 1)
#define LIST_16(list, first) , (list)[first] LIST_15(list, first + 1)
#define LIST_17(list, first) , (list)[first] LIST_16(list, first + 1)
#define LIST_18(list, first) , (list)[first] LIST_17(list, first + 1)
#define LIST_19(list, first) , (list)[first] LIST_18(list, first + 1)
#define LIST_20(list, first) , (list)[first] LIST_19(list, first + 1)

// NOLINTBEGIN(readability-duplicate-include)
#if GA_ITEM_TYPES & GA_BY_SIZE
#define GA_TYPE u8
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_BY_SIZE
#define GA_TYPE u16
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & (GA_BY_SIZE | GA_U32)
#define GA_TYPE u32
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & (GA_BY_SIZE | GA_U64)
#define GA_TYPE u64
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_BY_SIZE
#define GA_TYPE u128
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_S8
#define GA_TYPE s8
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_S16
#define GA_TYPE s16
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_S32
#define GA_TYPE s32
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_S64
#define GA_TYPE s64
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_F32
#define GA_TYPE f32
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_F64
#define GA_TYPE f64
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_C32
#define GA_TYPE c32
#include "backend/cpu/item_loop.h"
#endif
#if GA_ITEM_TYPES & GA_C64
#define GA_TYPE c64
#include "backend/cpu/item_loop.h"
#endif
// NOLINTEND(readability-duplicate-include)

#define QUOTE(name) #name
#define NAME_OF(name) QUOTE(name)
// clang-format off
const ga_item GA_JOIN(ga_item_, GA_ITEM_NAME) = {
    NAME_OF(GA_ITEM_NAME), GA_ITEM_FILE, GA_ITEM_TYPES, GA_ITEM_OUTPUTS, GA_ITEM_INPUTS, GA_ITEM_NUMBERS, {
#if GA_ITEM_TYPES & GA_BY_SIZE
    [u8] = LOOP(u8), [u16] = LOOP(u16), [u32] = LOOP(u32), [u64] = LOOP(u64), [c64] = LOOP(u128),
#endif
#if GA_ITEM_TYPES & GA_S8
    [s8] = LOOP(s8),
#endif
#if GA_ITEM_TYPES & GA_S16
    [s16] = LOOP(s16),
#endif
#if GA_ITEM_TYPES & GA_S32
    [s32] = LOOP(s32),
#endif
#if GA_ITEM_TYPES & GA_U32
    [u32] = LOOP(u32),
#endif
#if GA_ITEM_TYPES & GA_S64
    [s64] = LOOP(s64),
#endif
#if GA_ITEM_TYPES & GA_U64
    [u64] = LOOP(u64),
#endif
#if GA_ITEM_TYPES & GA_F32
    [f32] = LOOP(f32),
#endif
#if GA_ITEM_TYPES & GA_F64
    [f64] = LOOP(f64),
#endif
#if GA_ITEM_TYPES & GA_C32
    [c32] = LOOP(c32),
#endif
#if GA_ITEM_TYPES & GA_C64
    [c64] = LOOP(c64),
#endif
}, 0};
// clang-format on
