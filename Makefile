PREFIX ?= /usr/local
# The architecture of the engine's machine, if it is not this one's.
GUEST_ARCH ?= $(shell go env GOHOSTARCH)

export CGO_ENABLED := 0
export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin:/sbin
BUILD := go build -trimpath -ldflags='-s -w'

.PHONY: build
build:
	$(BUILD) -o bin/ ./host/cmd/computer-mcp
	GOOS=linux GOARCH=$(GUEST_ARCH) $(BUILD) -o bin/ ./guestagent/cmd/computer-guestagent
