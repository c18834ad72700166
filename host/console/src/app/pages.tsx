import type { ComponentType } from "preact";
import { ActivityPage } from "../activity/page";
import type { Computer } from "../api/types";
import { ConnectPage } from "../connect/page";
import { FilesPage } from "../files/page";
import { NetworkPage } from "../network/page";
import { ScreenPage } from "../screen/page";
import { SecretsPage } from "../secrets/page";
import { SnapshotsPage } from "../snapshots/page";
import { TasksPage } from "../tasks/page";
import { AwaitingCheck } from "../tasks/task";
import { TeachPage } from "../teach/page";
import { TerminalPage } from "../terminal/page";
import type { IconName } from "../ui/icon";

export interface PageProps {
  computer: Computer;
}

export interface ComputerPage {
  /** What follows /c/NAME/ in the address. */
  path: string;
  title: string;
  icon: IconName;
  view: ComponentType<PageProps>;
  /** Whether the page gives way to the computer's state unless that is running. */
  needsRunning?: boolean;
  /** Shown after its title in the sidebar. */
  badge?: ComponentType<PageProps>;
}

/** The owner's own desktop has no network to set and no volume to copy, and files and a terminal only if those tools are on. */
export function pagesOf({ display }: Computer): ComputerPage[] {
  const optional = ["files", "terminal", "network", "snapshots"];
  return pages.filter(({ path }) => !display || !optional.includes(path) || display.tools.includes(path));
}

/** A computer's pages, in the order of the sidebar. */
const pages: ComputerPage[] = [
  { path: "", title: "Screen", icon: "screen", view: ScreenPage },
  { path: "tasks", title: "Tasks", icon: "tasks", view: TasksPage, badge: AwaitingCheck },
  { path: "teach", title: "Teach & skills", icon: "teach", view: TeachPage },
  { path: "files", title: "Files", icon: "folder", view: FilesPage, needsRunning: true },
  { path: "terminal", title: "Terminal", icon: "terminal", view: TerminalPage, needsRunning: true },
  { path: "connect", title: "Connect agent", icon: "plug", view: ConnectPage },
  { path: "network", title: "Network", icon: "globe", view: NetworkPage },
  { path: "secrets", title: "Secrets", icon: "key", view: SecretsPage },
  { path: "snapshots", title: "Snapshots", icon: "copy", view: SnapshotsPage },
  { path: "activity", title: "Activity", icon: "activity", view: ActivityPage },
];
