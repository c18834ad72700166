import "./page.css";
import { useState } from "preact/hooks";
import { asFault, type Fault } from "../api/fault";
import type { Computer } from "../api/types";
import type { PageProps } from "../app/pages";
import { runSlowly, Warnings } from "../computers/power";
import { Button, IconButton } from "../ui/button";
import { confirmDanger } from "../ui/dialog";
import { Segmented } from "../ui/field";
import { Problem, Prose } from "../ui/notice";
import { Page } from "../ui/page";
import { toastFault } from "../ui/toast";
import { Refusals } from "./refusals";

const modes = [
  { value: "offline", label: "Offline", text: "It reaches only the hosts and ports that are listed below." },
  { value: "internet", label: "Internet", text: "It reaches public addresses. This machine and its LAN stay closed unless listed below." },
  {
    value: "lan",
    label: "Internet and LAN",
    text: "It reaches all that this machine can, its services too. Only the console stays closed.",
  },
];

const change = (computer: Computer, body: object) => runSlowly(computer, "PATCH", "", body);

/** A wider network is asked about first: an arrow key chooses as it moves, and what was sent cannot be taken back. */
function choose(computer: Computer, network: string) {
  const apply = () => change(computer, { network });
  if (network === "lan") {
    const text = "Its programs can then use every service that this machine can, also those on localhost and a cloud's metadata service.";
    confirmDanger(`Let ${computer.name} reach this machine and its LAN?`, text, "Open the LAN", apply);
  } else if (network === "internet" && computer.network === "offline") {
    const text = "Its programs can then send what it holds to any public address, also those that are already running.";
    confirmDanger(`Let ${computer.name} reach the internet?`, text, "Open the internet", apply);
  } else apply().catch(toastFault);
}

export function NetworkPage({ computer }: PageProps) {
  return (
    <Page title="Network" lead="Changes hold at once, and close the connections that they no longer admit.">
      <Warnings computer={computer} />
      <section class="card padded row wrap network-mode">
        <Segmented label="Network" value={computer.network} options={modes} onChange={(network) => choose(computer, network)} />
        <span class="muted">{modes.find((mode) => mode.value === computer.network)?.text}</span>
      </section>
      <div class="network-lists">
        <List
          title="Allowed hosts"
          help="A name, `*.name` or an address, with or without a port."
          label="Host"
          example="github.com"
          items={computer.allowHosts}
          add={(text) => change(computer, { allowHost: [text] })}
          remove={(host) => change(computer, { removeAllowHost: [host] })}
        />
        <List
          title="Host ports"
          help="Makes a port of this machine's `localhost` the computer's too."
          label="Port"
          example="3000"
          items={computer.hostPorts.map(String)}
          add={(text) => change(computer, { hostPort: [text] })}
          remove={(port) => change(computer, { removeHostPort: [port] })}
        />
        <Certificates computer={computer} />
      </div>
      <Refusals computer={computer} admit={(rule) => change(computer, { allowHost: [rule] })} />
    </Page>
  );
}

function Item({ text, title, remove }: { text: string; title?: string; remove(): Promise<unknown> }) {
  return (
    <li class="row">
      <span class="grow clip mono" title={title ?? text}>
        {text}
      </span>
      <IconButton icon="close" label={`Remove ${text}`} onClick={remove} />
    </li>
  );
}

interface ListProps {
  title: string;
  help: string;
  label: string;
  example: string;
  items: string[];
  add(text: string): Promise<unknown>;
  remove(item: string): Promise<unknown>;
}

function List({ title, help, label, example, items, add, remove }: ListProps) {
  const [fault, setFault] = useState<Fault>();
  async function submit(form: HTMLFormElement) {
    try {
      await add(String(new FormData(form).get("text")));
      form.reset();
      setFault(undefined);
    } catch (error) {
      setFault(asFault(error));
    }
  }
  return (
    <section class="card padded stack tight">
      <h2>{title}</h2>
      <Prose text={help} />
      <ul aria-label={title}>
        {items.map((item) => (
          <Item key={item} text={item} remove={() => remove(item)} />
        ))}
      </ul>
      {fault && <Problem fault={fault} />}
      <form
        class="row"
        autocomplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <input class="grow" name="text" aria-label={label} placeholder={example} required spellcheck={false} />
        <Button type="submit">Add {label.toLowerCase()}</Button>
      </form>
    </section>
  );
}

function Certificates({ computer }: { computer: Computer }) {
  return (
    <section class="card padded stack tight">
      <h2>Certificates</h2>
      <Prose text="Trusted besides the public authorities. Add one with `computer-mcp configure --ca-cert FILE`." />
      <ul aria-label="Certificates">
        {computer.caCerts.map(({ name, sha256 }) => (
          <Item key={sha256} text={name} title={`SHA-256 ${sha256}`} remove={() => change(computer, { removeCaCert: [sha256] })} />
        ))}
      </ul>
    </section>
  );
}
