package wire

// RoleSupervise is the container's first process.
const RoleSupervise Role = "supervise"
