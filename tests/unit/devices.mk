unit_tests_SOURCES += \
	tests/unit/test_devices_hwloc.c \
	tests/unit/test_nic_limits.c
