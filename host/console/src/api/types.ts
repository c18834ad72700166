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
  screen: Size;
  timezone: string;
  locale: string;
  apt: string[];
  image?: string;
  cpus: number;
  memoryBytes: number;
  lease: Lease;
  warnings: string[];
}

export interface Connection {
  connectionId: string;
  computerId: string;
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
}
