package runtime

import "slices"

// ProxyEnv names the variables that lead a build, a pull or a computer's traffic through a proxy.
var ProxyEnv = []string{"http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY"}

// SessionEnv names the variables that only the owner's own desktop needs.
var SessionEnv = []string{"XAUTHORITY", "USER", "LANG", "XDG_DATA_DIRS", "XDG_CURRENT_DESKTOP"}

// CallerEnv names the variables that a Caller brings.
var CallerEnv = slices.Concat([]string{
	"PATH", "HOME", "USERPROFILE", "SSH_AUTH_SOCK", "COMPUTER_MCP_BASE_IMAGE",
	"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY",
	"XDG_RUNTIME_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS",
	"CONTAINERS_CONF", "CONTAINERS_STORAGE_CONF", "CONTAINERS_REGISTRIES_CONF", "REGISTRY_AUTH_FILE",
	"DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE",
}, SessionEnv, ProxyEnv)
