# Tests, lint, fuzzing and benchmarks. docs/testing.md describes each target.

T = $(wildcard tests/*.bats tests/unit/*_test.c)
PROBES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/probes/*.c))
UNITS = $(patsubst %.c,$(BUILD)/%,$(filter %.c,$(T)))

# Test programs can call every module, and take only those that they do.
$(BUILD)/libprograms.a: $(filter-out %/main.o,$(LAUNCHER_OBJECTS) $(GATEWAY_OBJECTS))
	rm -f $@
	$(AR) qcs $@ $^

TESTED = $(SHIM_OBJECTS) $(BUILD)/libprograms.a $(BUILD)/libnvx.a

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(TESTED)
	@mkdir -p $(@D)
	$(CC) $(NVX_CFLAGS) $(NVX_LDFLAGS) -o $@ $^ $(GATEWAY_LIBS) $(shell pkg-config --libs cmocka)

# Probes run inside sandboxes, where a sanitizer cannot, so they never take CFLAGS.
$(BUILD)/tests/probes/%: tests/probes/%.c
	@mkdir -p $(@D)
	$(CC) $(NVX_CPPFLAGS) -std=gnu11 $(WARNINGS) -O2 -pthread -Wl,--as-needed -o $@ $< \
		$(shell pkg-config --libs libseccomp libcap)

test: $(if $(filter %.bats,$(T)),all $(PROBES)) $(UNITS)
	@BUILD='$(BUILD)' tests/harness/suite $(T)

# `make lint F="FILE..."` checks only those files.
F = $(shell find .ci hooks install launcher lib shims tests -type f)
C_FILES = $(filter %.c %.h,$(F))
SHELL_FILES = $(sort $(filter %.sh %.bash %.bats,$(F)) $(shell grep -lE '^$(HASH)!/bin/(ba)?sh' $(F)))
HASH := \#

lint: lint-format lint-shell lint-tidy

lint-format:
	@echo $(C_FILES) | xargs -r clang-format --dry-run -Werror

lint-shell:
	@echo $(SHELL_FILES) | xargs -r -n 8 -P "$$(nproc)" shellcheck

lint-tidy:
	@printf '%s\n' $(filter %.c,$(F)) | xargs -r -P "$$(nproc)" -I '{}' \
		clang-tidy --quiet '{}' -- $(NVX_CPPFLAGS) -std=gnu11 -fno-caret-diagnostics

.PHONY: test lint lint-format lint-shell lint-tidy
.SECONDARY:

-include $(wildcard $(BUILD)/obj/tests/*/*.d)
