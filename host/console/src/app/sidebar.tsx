import "./sidebar.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { signOut } from "../api/session";
import type { Computer } from "../api/types";
import { StateDot, stateLabel } from "../computers/state";
import { AgentInput, StopAgents } from "../consent/consent";
import { IconButton } from "../ui/button";
import { Segmented } from "../ui/field";
import { Icon, type IconName } from "../ui/icon";
import { Menu, MenuItem } from "../ui/menu";
import { type ComputerPage, pagesOf } from "./pages";
import { address, navigate, pageOf } from "./router";
import { theme } from "./theme";

interface Props {
  computers?: Computer[];
  current?: Computer;
  page?: ComputerPage;
}

/** The sidebar. On a narrow screen it is a bar at the top, which unfolds. */
export function Sidebar({ computers, current, page }: Props) {
  const [unfolded, setUnfolded] = useState(false);
  const { pathname } = address.value;
  useLayoutEffect(() => setUnfolded(false), [pathname]);
  return (
    <aside class="sidebar" data-unfolded={unfolded}>
      <header>
        <a class="brand" href="/" aria-label="computer-mcp">
          <img src="/assets/icon.svg" alt="" width={24} height={24} />
          <span>computer-mcp</span>
        </a>
        {computers && current && <Switcher computers={computers} current={current} page={page} />}
        {current && <StopAgents computer={current} label="Stop agents" />}
        <IconButton icon={unfolded ? "close" : "menu"} label="Pages" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)} />
      </header>
      <nav aria-label="Pages">
        {current &&
          pagesOf(current).map((p) => (
            <Item key={p.path} href={pageOf(current, p.path)} icon={p.icon} title={p.title} here={p === page}>
              {p.badge && <p.badge computer={current} />}
            </Item>
          ))}
        {current && <hr />}
        {computers && <Item href="/computers" icon="grid" title="Computers" here={pathname.startsWith("/computers")} />}
      </nav>
      {current && <AgentInput computer={current} />}
      <footer>
        <Segmented
          label="Theme"
          value={theme.value}
          onChange={(chosen) => {
            theme.value = chosen;
          }}
          options={[
            { value: "system", label: "System theme", icon: "contrast" },
            { value: "light", label: "Light theme", icon: "sun" },
            { value: "dark", label: "Dark theme", icon: "moon" },
          ]}
        />
        <IconButton icon="leave" label="Sign out" onClick={signOut} />
      </footer>
    </aside>
  );
}

function Item({
  href,
  icon,
  title,
  here,
  children,
}: {
  href: string;
  icon: IconName;
  title: string;
  here: boolean;
  children?: ComponentChildren;
}) {
  return (
    <a href={href} aria-current={here ? "page" : undefined}>
      <Icon name={icon} />
      {title}
      {children}
    </a>
  );
}

function Switcher({ computers, current, page }: Required<Omit<Props, "page">> & Props) {
  const face = (
    <>
      <StateDot computer={current} />
      <span class="switcher-text">
        <strong class="clip">{current.name}</strong>
        <small class="clip">{stateLabel(current, "An agent")}</small>
      </span>
      <Icon name="updown" />
    </>
  );
  return (
    <Menu label="Switch computer" face={face} class="switcher">
      {computers.map((c) => (
        <MenuItem key={c.computerId} onClick={() => navigate(pageOf(c, page?.path))}>
          <StateDot computer={c} />
          <span class="clip grow">{c.name}</span>
          {c === current && <Icon name="check" />}
        </MenuItem>
      ))}
      <hr />
      <MenuItem icon="grid" onClick={() => navigate("/computers")}>
        All computers
      </MenuItem>
    </Menu>
  );
}
