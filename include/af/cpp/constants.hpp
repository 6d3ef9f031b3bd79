/** @file Constants. */
#pragma once

namespace af {
AFAPI extern const double NaN;
AFAPI extern const double Inf;
AFAPI extern const double Pi;
} // namespace af
