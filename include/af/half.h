/** @file The host type of half-precision elements. */
#pragma once

/** One element of an f16 array: an IEEE 754 binary16 number, as a whole or field by field. */
__extension__ typedef struct {
    union {
        unsigned short data_;
        struct {
            unsigned short fraction : 10;
            unsigned short exponent : 5;
            unsigned short sign : 1;
        };
    };
} af_half;

#ifdef __cplusplus
namespace af {
typedef af_half half;
}
#endif
