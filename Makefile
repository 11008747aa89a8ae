VERSION = 0.1.0
PREFIX ?= /usr/local
BUILD ?= build

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)
FORTIFY = -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
CONTROL_FLOW_x86_64 = -fcf-protection
CONTROL_FLOW_aarch64 = -mbranch-protection=standard
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
HARDENING = $(FORTIFY) -fPIE -fstack-protector-strong -fstack-clash-protection \
	$(CONTROL_FLOW_$(MACHINE))
LAUNCHER_PACKAGES = libseccomp libcap inih libcjson yaml-0.1
GATEWAY_PACKAGES = $(LAUNCHER_PACKAGES) libevent libevent_openssl libcurl openssl zlib

NVX_CPPFLAGS := -I. -D_GNU_SOURCE -DNVX_VERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(GATEWAY_PACKAGES))) $(CPPFLAGS)
NVX_CFLAGS = -std=gnu11 $(WARNINGS) $(HARDENING) -ffunction-sections -fdata-sections $(CFLAGS)
NVX_LDFLAGS = -pie -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed,--gc-sections $(LDFLAGS)

# Loading these takes half of what nvx adds to a direct command, so each is linked in where the
# system has its archive. `make LINKED_IN=` keeps them shared.
LINKED_IN ?= seccomp cap inih yaml
archive = $(filter /%,$(shell $(CC) -print-file-name=lib$(1).a))
LAUNCHER_LIBS = $(foreach flag,$(shell pkg-config --libs $(LAUNCHER_PACKAGES)), \
	$(or $(call archive,$(filter $(LINKED_IN),$(flag:-l%=%))),$(flag)))
GATEWAY_LIBS = $(shell pkg-config --libs $(GATEWAY_PACKAGES))

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(shell find $(1) -name '*.c')))
LIB_OBJECTS := $(filter-out %/main.o,$(call objects,lib))
SHIM_OBJECTS := $(call objects,shims)
GATEWAY_OBJECTS := $(call objects,lib/gateway/main.c)
LAUNCHER_OBJECTS := $(filter-out $(GATEWAY_OBJECTS),$(call objects,launcher))

all: $(BUILD)/nvx $(BUILD)/nvx-gateway

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(NVX_CPPFLAGS) $(NVX_CFLAGS) -MD -MP -c -o $@ $<

# An archive, so that each program takes only the modules, and so the libraries, that it uses.
$(BUILD)/libnvx.a: $(LIB_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/nvx: $(LAUNCHER_OBJECTS) $(SHIM_OBJECTS) $(BUILD)/libnvx.a
	$(CC) $(NVX_CFLAGS) $(NVX_LDFLAGS) -o $@ $^ $(LAUNCHER_LIBS)

$(BUILD)/nvx-gateway: $(GATEWAY_OBJECTS) $(BUILD)/libnvx.a
	$(CC) $(NVX_CFLAGS) $(NVX_LDFLAGS) -o $@ $^ $(GATEWAY_LIBS)

SHIM_NAMES = npm npx pnpm pnpx pn pnx yarn yarnpkg bun bunx uv uvx pyx corepack
ROOT = $(DESTDIR)$(PREFIX)
ZSH_COMPLETIONS = site-functions
link_completion = install -d "$(ROOT)/share/$(2)" && \
	ln -sf ../../nvx/hooks/completions/$(1) "$(ROOT)/share/$(2)/$(3)"

install: all
	@$(MAKE) --no-print-directory install-built

# Every link is relative and nvx finds its parts from its own path, so the tree can be moved.
install-built:
	install -D -t "$(ROOT)/bin" $(BUILD)/nvx
	install -D -t "$(ROOT)/libexec/nvx" $(BUILD)/nvx-gateway
	install -m 644 launcher/verify/preload.cjs "$(ROOT)/libexec/nvx/verify-preload.cjs"
	install -m 644 -t "$(ROOT)/libexec/nvx" shims/yarn/yarn-scripts.cjs
	install install/uninstall.sh "$(ROOT)/libexec/nvx/uninstall"
	install -d "$(ROOT)/libexec/nvx/shims"
	for name in $(SHIM_NAMES); do ln -sf ../../../bin/nvx "$(ROOT)/libexec/nvx/shims/$$name"; done
	install -D -m 644 -t "$(ROOT)/share/nvx/hooks" hooks/nvx.*
	install -D -m 644 -t "$(ROOT)/share/nvx/hooks/completions" hooks/completions/*nvx*
	install -t "$(ROOT)/share/nvx/hooks/completions" hooks/completions/words
	$(call link_completion,nvx.bash,bash-completion/completions,nvx)
	$(call link_completion,_nvx,zsh/$(ZSH_COMPLETIONS),_nvx)
	$(call link_completion,nvx.fish,fish/vendor_completions.d,nvx.fish)
	install -D -m 644 -t "$(ROOT)/share/nvx/apparmor" install/apparmor/nvx
	install -D -m 644 -t "$(ROOT)/share/man/man1" docs/man/nvx.1
	install -D -m 644 -t "$(ROOT)/share/man/man5" docs/man/nvx.ini.5

uninstall:
	"$(ROOT)/libexec/nvx/uninstall" $(if $(DESTDIR),--files-only)

clean:
	rm -rf $(BUILD)

.PHONY: all install install-built uninstall clean

include install/shipping.mk tests/tests.mk

-include $(patsubst %.o,%.d,$(LIB_OBJECTS) $(SHIM_OBJECTS) $(GATEWAY_OBJECTS) $(LAUNCHER_OBJECTS))
