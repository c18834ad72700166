#!/usr/bin/env bash
# Installs what the given make targets (build, run, test, lint, bench) lack, and nothing else.
# Debian and Ubuntu get it by apt; any other system is told what is missing.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/.tools/bin:$PATH:/usr/sbin:/sbin"

golangci_version=2.15.0
targets=" $* "
packages=()
reasons=()

wants() { [[ $targets == *" $1 "* ]]; }
has() { command -v "$1" >/dev/null; }
say() { printf '%s\n' "$@" >&2; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# need PROGRAM-OR-FILE PACKAGE WHY
need() {
	if [[ $1 == /* && -e $1 ]] || has "$1" || [[ " ${packages[*]-} " == *" $2 "* ]]; then return; fi
	packages+=("$2")
	reasons+=("  $2: $3")
}

need_podman() {
	need podman podman "runs computers, with no daemon and no root"
	if ! has crun || [[ ! -e /sys/fs/cgroup/cgroup.controllers ]]; then
		need runc runc "starts Podman's containers"
	fi
	if ((EUID != 0)); then
		need newuidmap uidmap "lets Podman run without root"
		if [[ -d /run/systemd/system ]]; then
			need /usr/lib/systemd/user/dbus.socket dbus-user-session "lets it enforce CPU and memory limits, from your next login"
		fi
	fi
}

need_bootstrap() {
	need mmdebstrap mmdebstrap "makes the guest's base image where no registry answers"
	need /usr/share/keyrings/debian-archive-keyring.gpg debian-archive-keyring "verifies that image's packages"
}

list_needs() {
	need go golang-go "builds both binaries"
	need node nodejs "runs the console's bundler, Biome and the TypeScript compiler"
	need npm npm "installs them"
	if wants run; then
		if [[ $OSTYPE != linux* ]]; then
			need docker "Docker Desktop" "runs computers"
		elif [[ -z ${DOCKER_HOST-} ]] && ! timeout 10 docker version >/dev/null 2>&1; then
			need_podman
		fi
		if has apt-get; then need_bootstrap; fi
	fi
	if wants test; then
		need_podman
		need_bootstrap
		need dockerd docker.io "the tests also run computers on a private Docker engine"
		need Xvfb xvfb "the X server of the guest packages' tests"
		need openbox openbox "their window manager"
		need setxkbmap x11-xkb-utils "their keyboard layouts"
		need xterm xterm "a window to type into"
		need mousepad mousepad "an editor on a test's own desktop"
		need /usr/libexec/at-spi-bus-launcher at-spi2-core "its accessibility bus"
		need /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf fonts-dejavu-core "its text"
		need dbus-daemon dbus-daemon "that desktop's session bus"
		need chromium chromium "the browser that they drive"
		need python3 python3 "the programs that they run"
		need git git "makes the worktrees that copies show"
		need curl curl "runs the example in docs/api.md"
		need ip iproute2 "gives the network tests their addresses"
	fi
	if wants bench; then
		need ip iproute2 "gives a peer a network of its own, with only loopback"
		need x11vnc x11vnc "the live view's peer"
		need /usr/share/novnc/vnc_lite.html novnc "its viewer"
		need websockify websockify "joins the two"
		need xprop x11-utils "tells when its desktop is ready"
	fi
	if wants lint; then
		need shellcheck shellcheck "lints the shell scripts"
	fi
}

install_packages() {
	if ((${#packages[@]} == 0)); then return; fi
	if ! has apt-get || { ((EUID != 0)) && ! has sudo; }; then
		say "Install these (named as on Debian), then run make again:" "${reasons[@]}"
		exit 1
	fi
	say "Installing with apt:" "${reasons[@]}"
	# One unreachable source fails the update, though the others may have all that is needed.
	as_root apt-get update -qq || true
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
		-o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "${packages[@]}" >/dev/null
}

check_go() {
	# From 1.21 on, Go fetches the version that go.work names.
	if ! go list -m >/dev/null; then
		say "This needs $(grep '^go ' go.work), from https://go.dev/dl."
		exit 1
	fi
}

install_linters() {
	if [[ $(golangci-lint version --short 2>/dev/null) != "$golangci_version" ]]; then
		say "Building golangci-lint $golangci_version into .tools: it lints the Go code"
		GOBIN="$PWD/.tools/bin" go install -trimpath "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_version"
	fi
}

install_node_modules() {
	if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
		say "Installing package-lock.json's packages into node_modules"
		npm ci --no-audit --no-fund --ignore-scripts >&2
	fi
}

list_needs
install_packages
check_go
install_node_modules
if wants lint; then
	install_linters
fi
if wants test && ((EUID != 0)); then
	say "The tests start their private Docker engine with sudo."
	sudo true
fi
