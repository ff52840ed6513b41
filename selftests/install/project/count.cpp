// SPDX-License-Identifier: GPL-2.0-only
#include <rawpmu.hpp>

#include "count.c" // NOLINT(bugprone-suspicious-include)
