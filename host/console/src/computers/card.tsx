import { post, remove, routeOf } from "../api/client";
import { useImage } from "../api/image";
import type { Computer } from "../api/types";
import { pageOf } from "../app/router";
import { Badge } from "../ui/badge";
import { Button, LinkButton } from "../ui/button";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { bytes, count } from "../ui/format";
import { Icon } from "../ui/icon";
import { Menu, MenuItem } from "../ui/menu";
import { Problem } from "../ui/notice";
import { toast } from "../ui/toast";
import { isSelected, select } from "./focus";
import { attempts, power } from "./power";
import { Settings } from "./settings";
import { StateDot, stateLabel } from "./state";

export function Card({ computer }: { computer: Computer }) {
  const { name, state, screen, warnings } = computer;
  const fault = state !== "running" && attempts.value[computer.computerId]?.fault;
  const settings = () => openDialog(<Settings computer={computer} />);
  return (
    <article class="card computer" aria-label={name}>
      <a class="computer-picture" href={pageOf(computer)} aria-label={`Screen of ${name}`}>
        <Icon name={state === "starting" ? "spinner" : state === "running" ? "screen" : "power"} size={26} />
        {state === "running" && <Thumbnail computer={computer} />}
        {state === "starting" && <small class="clip">{computer.progress}</small>}
      </a>
      <div class="stack tight padded">
        <div class="row">
          <input
            type="checkbox"
            class="computer-select"
            aria-label={`Select ${name}`}
            checked={isSelected(computer)}
            onChange={(event) => select([computer], event.currentTarget.checked)}
          />
          <h2 class="clip">{name}</h2>
          {computer.default && <Badge>Default</Badge>}
          <span class="grow" />
          <StateDot computer={computer} />
          <small class="clip">{stateLabel(computer)}</small>
        </div>
        <small>
          {computer.display
            ? `Your own desktop, on ${computer.display.name}`
            : `${screen.width} × ${screen.height} · ${count(computer.cpus, "CPU")} · ${bytes(computer.memoryBytes)} · ${reach(computer)}`}
        </small>
        {computer.copy && (
          <small class="clip" title={computer.copy.id}>
            {computer.copy.id}
          </small>
        )}
        {state === "running" &&
          computer.copy?.ports.map(({ port, url }) => (
            <small key={port}>
              Port {port} is at{" "}
              <a href={url} target="_blank" rel="noreferrer">
                {url}
              </a>
            </small>
          ))}
        {fault && <Problem fault={fault} />}
        <div class="row computer-actions">
          <LinkButton href={pageOf(computer)}>Open</LinkButton>
          {state === "stopped" ? (
            <Button key="start" icon="play" onClick={() => power(computer, "start")}>
              Start
            </Button>
          ) : (
            <Button key="stop" icon="stop" onClick={() => post(routeOf(computer, "/stop"))}>
              Stop
            </Button>
          )}
          <span class="grow" />
          {warnings.length > 0 && (
            <Button kind="quiet" icon="alert" aria-label={count(warnings.length, "warning")} title={warnings.join("\n")} onClick={settings}>
              {warnings.length}
            </Button>
          )}
          <Menu label={`More for ${name}`}>
            <MenuItem icon="settings" onClick={settings}>
              Settings
            </MenuItem>
            {state !== "stopped" && (
              <MenuItem icon="refresh" onClick={() => power(computer, "restart")}>
                Restart
              </MenuItem>
            )}
            {!computer.default && (
              <MenuItem icon="star" onClick={() => post(routeOf(computer, "/use"))}>
                Make default
              </MenuItem>
            )}
            <hr />
            <MenuItem icon="trash" danger onClick={() => openDialog(<Delete computer={computer} />)}>
              Delete
            </MenuItem>
          </Menu>
        </div>
      </div>
    </article>
  );
}

/** An offline computer that is allowed some hosts or ports must not be called offline. */
function reach({ network, allowHosts, hostPorts }: Computer): string {
  const allowed = allowHosts.length + hostPorts.length;
  return network === "offline" && allowed > 0 ? `only ${count(allowed, "destination")}` : network;
}

function Thumbnail({ computer }: { computer: Computer }) {
  const { url } = useImage(routeOf(computer, "/thumbnail", { width: 640 }), 1000);
  return url ? <img src={url} alt="" /> : null;
}

function whatGoes({ display, copy }: Computer): string {
  if (display) return "Its tasks, its connections and its folder in the catalog are deleted, and nothing else of your desktop.";
  return `${copy ? "Its worktree is not touched. Its other files" : "Its files"}, browser logins, tasks and connections are deleted with it.`;
}

function Delete({ computer }: { computer: Computer }) {
  async function submit() {
    await remove(routeOf(computer));
    toast(`Deleted ${computer.name}.`);
  }
  return (
    <FormDialog title={`Delete ${computer.name}?`} submit="Delete computer" kind="danger" onSubmit={submit}>
      <p class="muted">{whatGoes(computer)} This cannot be undone.</p>
      <Field label="Type its name to confirm">
        <input
          required
          pattern={computer.name.replaceAll(".", "\\.")}
          title={computer.name}
          placeholder={computer.name}
          spellcheck={false}
        />
      </Field>
    </FormDialog>
  );
}
