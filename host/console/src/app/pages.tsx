import type { ComponentType } from "preact";
import type { Computer } from "../api/types";
import { ScreenPage } from "../screen/page";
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
}

/** A computer's pages, in the order of the sidebar. */
export const pages: ComputerPage[] = [{ path: "", title: "Screen", icon: "screen", view: ScreenPage }];
