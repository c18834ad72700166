import "./page.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { remove, routeOf } from "../api/client";
import { Fault } from "../api/fault";
import { useQuery } from "../api/query";
import type { PageProps } from "../app/pages";
import { parameter, setParameters } from "../app/router";
import { Button, IconButton } from "../ui/button";
import { confirmDanger } from "../ui/dialog";
import { Segmented } from "../ui/field";
import { Notice, Problem } from "../ui/notice";
import { Page } from "../ui/page";
import type { Ending } from "./session";

export function TerminalPage({ computer }: PageProps) {
  const { data: open, reload } = useQuery<string[]>(routeOf(computer, "/terminals"), ["activity"]);
  const id = parameter("shell") || "1";
  const ids = [...new Set(["1", id, ...(open ?? [])])].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const route = routeOf(computer, `/terminals/${encodeURIComponent(id)}`);

  function add() {
    let free = 1;
    while (ids.includes(String(free))) free++;
    setParameters({ shell: free });
  }
  const end = () =>
    confirmDanger(`End shell ${id}?`, "The programs that run in it are ended too.", "End shell", async () => {
      await remove(route);
      reload();
      setParameters({ shell: "" });
    });
  const actions = (
    <>
      {ids.length > 1 && (
        <Segmented
          label="Shell"
          value={id}
          options={ids.map((value) => ({ value, label: `Shell ${value}` }))}
          onChange={(shell) => setParameters({ shell })}
        />
      )}
      <Button icon="plus" onClick={add}>
        New shell
      </Button>
      <IconButton icon="trash" label="End this shell" onClick={end} />
    </>
  );
  return (
    <Page title="Terminal" lead="It keeps running when you leave. Shift+Esc takes the keyboard out of it." actions={actions} fill>
      <Shell key={route} route={route} />
    </Page>
  );
}

const notLoaded = new Fault({ error: "unavailable", message: "the terminal could not be loaded", hint: "Reload the page." });

function Shell({ route }: { route: string }) {
  const element = useRef<HTMLDivElement>(null);
  const [ending, setEnding] = useState<Ending>();
  const [round, setRound] = useState(0);
  useLayoutEffect(() => {
    const leaving = new AbortController();
    setEnding(undefined);
    // xterm.js is larger than all the rest of the console, so only this page loads it.
    import("./session").then(
      ({ attach }) => !leaving.signal.aborted && element.current && attach(element.current, route, leaving.signal, setEnding),
      () => setEnding({ error: notLoaded }),
    );
    return () => leaving.abort();
  }, [route, round]);
  return (
    <>
      <div class="terminal-frame">
        <div ref={element} />
      </div>
      {ending && (
        <div class="row wrap">
          <div class="grow">
            {ending.error ? (
              <Problem fault={ending.error} />
            ) : (
              <Notice tone="neutral" title={`The shell ended with status ${ending.exitCode}.`} />
            )}
          </div>
          <Button kind="primary" icon="refresh" onClick={() => setRound(round + 1)}>
            {ending.error ? "Try again" : "Start again"}
          </Button>
        </div>
      )}
    </>
  );
}
