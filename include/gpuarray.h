/** @file Everything: ArrayFire's C API (af_) and this library's additions (afx_). */
#pragma once

#include <af/attention.h>
#include <af/dlpack.h>
#include <af/expr.h>
#include <af/extensions.h>
#include <af/files.h>
#include <af/function.h>
#include <af/gradient.h>
#include <af/kernel.h>
#include <af/keys.h>
#include <af/numpy.h>
#include <arrayfire.h>
