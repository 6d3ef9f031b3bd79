/** @file Declares nothing, as there is no oneAPI backend. It exists for programs that include it. */
#pragma once

#include <af/defines.h>
