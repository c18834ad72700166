import { signal } from "@preact/signals";
import { useQuery } from "../api/query";
import type { Computer, Connection } from "../api/types";
import { Snippet } from "../ui/copy";
import { Segmented } from "../ui/field";
import { Problem, Prose } from "../ui/notice";

/** What each client is called, and where its entry goes: a project's file, or the user's. */
const clients: Record<string, { label: string; file?: string; install?: string } | undefined> = {
  generic: { label: "Claude Code", file: ".mcp.json" },
  codex: { label: "Codex", file: ".codex/config.toml" },
  vscode: { label: "VS Code", file: ".vscode/mcp.json" },
  cursor: { label: "Cursor", file: ".cursor/mcp.json" },
  gemini: { label: "Gemini CLI", file: ".gemini/settings.json" },
  antigravity: { label: "Antigravity", file: ".agents/mcp_config.json" },
  "claude-desktop": { label: "Claude Desktop", file: "claude_desktop_config.json", install: "--scope user" },
  stdio: { label: "Other" },
};

const client = signal("generic");

export function Configuration({ computer, connection }: { computer: Computer; connection: Connection }) {
  const { data: configs, error } = useQuery<{ client: string; text: string }[]>(`/v1/connections/${connection.connectionId}/configs`);
  const { file, install } = clients[client.value] ?? {};
  const config = configs?.find((c) => c.client === client.value);
  return (
    <section class="stack configuration">
      <h2 class="clip">Configuration for {connection.label}</h2>
      {error && <Problem fault={error} />}
      {configs && config && (
        <>
          <Segmented
            label="Client"
            value={client.value}
            options={configs.map((c) => ({ value: c.client, label: clients[c.client]?.label ?? c.client }))}
            onChange={(chosen) => {
              client.value = chosen;
            }}
          />
          <div class="stack tight">
            <Prose
              text={`${file ? `Add this to \`${file}\`` : "Give your client this command"}, then restart the client. The entry holds no secret.`}
            />
            <Snippet text={config.text} label="configuration" />
          </div>
          <div class="stack tight">
            {file ? (
              <>
                <Prose text={`Or have it added for you${install ? "" : ", from your project's folder"}:`} />
                <Snippet
                  text={`computer-mcp connection show ${connection.connectionId} --name ${computer.name} --client ${client.value} ${install ?? "--install ."}`}
                  label="command"
                />
              </>
            ) : (
              <>
                <Prose text={`Or use streamable HTTP, with the token in \`${connection.file}\` as the bearer token:`} />
                <Snippet text={`${location.origin}/mcp`} label="address" />
              </>
            )}
          </div>
        </>
      )}
    </section>
  );
}
