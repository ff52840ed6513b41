# SPDX-License-Identifier: MIT
include $(BR2_EXTERNAL_RAWPMU_PATH)/rawpmu/rawpmu.mk
