// The values of the owner API that several pages use. GET /v1/openapi.json describes them in full.

export interface Size {
  width: number;
  height: number;
}

export interface Lease {
  held: boolean;
  holder?: string;
  owner?: boolean;
  connectionId?: string;
  expiresAt?: string;
}

/** Which agents may act. A window without a connection is for all, and one without an end lasts until it is revoked. */
export interface Permission {
  required: boolean;
  halted: boolean;
  windows: { connectionId?: string; until?: string }[];
}

/** The git worktree that a computer was started for. */
export interface Copy {
  id: string;
  repository: string;
  branch?: string;
  tag?: string;
  ports: { port: number; url: string }[];
}

export interface Computer {
  computerId: string;
  workspaceId: string;
  name: string;
  state: "stopped" | "starting" | "running" | "unknown";
  progress?: string;
  default: boolean;
  consoleUrl: string;
  engine: string;
  createdAt: string;
  network: string;
  allowHosts: string[];
  hostPorts: number[];
  caCerts: { name: string; sha256: string }[];
  screen: Size;
  timezone: string;
  locale: string;
  apt: string[];
  image?: string;
  cpus: number;
  memoryBytes: number;
  /** Set if the computer is the owner's own desktop. */
  display?: { name: string; tools: string[]; guarded: string[]; blocked: string[] };
  consent: "auto" | "always" | "never";
  copy?: Copy;
  lease: Lease;
  permission: Permission;
  warnings: string[];
}

export interface Connection {
  connectionId: string;
  computerId?: string;
  fleet?: { repository?: string; computers?: string[] };
  label: string;
  access: "read" | "work";
  file?: string;
  createdAt: string;
  revokedAt?: string;
  clients: number;
  lastSeenAt?: string;
}

export interface Activity {
  id: number;
  at: string;
  actor: string;
  connectionId?: string;
  tool: string;
  detail: Record<string, unknown> | null;
  acting: boolean;
  outcome: string;
  ms: number;
  effects?: { kind: string; subject?: string }[];
}
