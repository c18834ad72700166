import "./wall.css";
import { useMemo, useRef } from "preact/hooks";
import { routeOf } from "../api/client";
import type { Computer } from "../api/types";
import { pageOf } from "../app/router";
import { Session } from "../screen/session";
import { ScreenView } from "../screen/view";
import { Badge } from "../ui/badge";
import { Button, LinkButton } from "../ui/button";
import { Empty } from "../ui/empty";
import { Page } from "../ui/page";
import { isSelected } from "./focus";
import { power } from "./power";
import { StateDot, stateLabel } from "./state";

/** The selected computers' live screens, side by side. */
export function Wall({ computers }: { computers: Computer[] }) {
  const shown = computers.filter(isSelected);
  const back = (
    <LinkButton href="/computers" icon="back">
      All computers
    </LinkButton>
  );
  return (
    <Page title="Side by side" lead="Open a computer to take control of it." actions={shown.length > 0 && back}>
      {shown.length === 0 && (
        <Empty icon="grid" title="No computer is selected" text="Tick two or more on Computers to watch them together.">
          {back}
        </Empty>
      )}
      <ul class="wall" style={{ "--columns": Math.ceil(Math.sqrt(shown.length)) }}>
        {shown.map((computer) => (
          <li key={computer.computerId} class="card" aria-label={computer.name}>
            <div class="row">
              <StateDot computer={computer} />
              <a class="clip" href={pageOf(computer)}>
                {computer.name}
              </a>
              {computer.copy?.branch && <Badge>{computer.copy.branch}</Badge>}
              <span class="grow" />
              <small class="clip">{computer.lease.held ? `${computer.lease.holder} has control` : stateLabel(computer)}</small>
            </div>
            <div class="wall-screen" style={{ aspectRatio: `${computer.screen.width} / ${computer.screen.height}` }}>
              {computer.state === "running" && <Live computer={computer} />}
              {computer.state === "stopped" && (
                <Button icon="play" onClick={() => power(computer, "start")}>
                  Start
                </Button>
              )}
            </div>
          </li>
        ))}
      </ul>
    </Page>
  );
}

function Live({ computer }: { computer: Computer }) {
  const session = useMemo(() => new Session(routeOf(computer, "/screen"), "lossless"), []);
  return <ScreenView computer={computer} session={session} field={useRef(null)} onLeave={() => {}} />;
}
