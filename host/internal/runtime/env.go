package runtime

// CallerEnv names the variables that a Caller brings.
var CallerEnv = []string{"PATH", "COMPUTER_MCP_BASE_IMAGE", "DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY"}
